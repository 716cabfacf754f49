// Claude Code's own sandbox, given Quintet's policy.
import { existsSync } from 'node:fs';
import type { Options } from '@anthropic-ai/claude-agent-sdk';
import { shellWord } from '../../domain/text.js';
import { bridge } from '../../sandbox/linux/bridge.js';
import { type Rule, ruleFor, rulesOf } from '../../sandbox/policy.js';
import type { TurnContext } from '../agent.js';
import { modelCredentials } from '../shared/credentials.js';
import { NO_FOLDERS, otherHosts } from '../shared/own-sandbox.js';
import type { Scope } from './permissions.js';

/**
 * The rules that change something, for paths that exist. Claude Code would create a placeholder
 * file for a missing path.
 */
export function fileRules({ folders = NO_FOLDERS }: Pick<TurnContext, 'folders'>): Rule[] {
  const kept: Rule[] = [];
  for (const rule of rulesOf(folders)) {
    if (existsSync(rule.path) && ruleFor(kept, rule.path).access !== rule.access) kept.push(rule);
  }
  return kept;
}

export function sandboxFor(
  { checkout, access, rules }: Scope,
  context: TurnContext,
): Options['sandbox'] {
  const paths = (wanted: string) => rules.filter((it) => it.access === wanted).map((it) => it.path);
  const ports = context.network?.ports ?? [];
  return {
    enabled: true,
    allowUnsandboxedCommands: false,
    network: {
      allowedDomains: [...otherHosts(context), ...ports.map((port) => `127.0.0.1:${port}`)],
      // On macOS it would open every port of the loopback. On Linux each command has its own.
      allowLocalBinding: false,
      allowLocalPorts: ports,
    },
    filesystem: {
      allowWrite: paths('write'),
      denyWrite: access === 'read' ? [checkout] : [],
      denyRead: paths('hide'),
      allowRead: [...paths('read'), ...paths('write')],
    },
    credentials: { envVars: modelCredentials(context.env).map((name) => ({ name, mode: 'deny' })) },
  };
}

/**
 * Shell text to run before each command. On Linux the only route to this machine is Claude Code's
 * proxy, so each allowed port is forwarded through it.
 */
export function portBridges({ network }: TurnContext): string {
  if (process.platform !== 'linux' || !network?.ports.length) return '';
  const script = [
    'at=${HTTP_PROXY#*//} login=',
    'case $at in *@*) login=,proxyauth=${at%@*} at=${at##*@} ;; esac',
    ...network.ports.map((port) =>
      bridge('socat', port, `"PROXY:\${at%:*}:127.0.0.1:${port},proxyport=\${at##*:}$login"`),
    ),
  ];
  return `/bin/sh -c ${shellWord(script.join('\n'))}\n`;
}

export function noSandboxNotice(reason: string): string {
  return (
    `Claude Code has no sandbox (${reason}). The implementer's commands can do whatever you can, ` +
    'and the other roles can run only git log, show, diff and blame.'
  );
}
