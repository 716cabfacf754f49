// Codex's own sandbox, given Quintet's policy as a permission profile.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { splitHost } from '../../sandbox/network/reach.js';
import { rulesOf } from '../../sandbox/policy.js';
import { makePrivateDir } from '../../store/files.js';
import type { TurnContext, TurnRequest } from '../agent.js';
import { NO_FOLDERS, otherHosts } from '../shared/own-sandbox.js';
import type { UserConfig } from './protocol.js';
import { asAllowList } from './readable.js';

export const PROFILE = 'quintet';

const ACCESS = { write: 'write', read: 'read', hide: 'deny' };

export function permissionsFor(
  { cwd, access }: TurnRequest,
  user: UserConfig,
  context: TurnContext,
) {
  const writes = access === 'write';
  const { writable_roots: roots = [], network_access: anyHost } =
    (writes && user.sandbox_workspace_write) || {};
  // The system's temporary folder may hold the user's checkout, and other runs' files.
  const temporary = path.join(context.stateDir, 'codex-tmp');
  makePrivateDir(temporary);
  const { write, read, hide } = context.folders ?? NO_FOLDERS;
  const rules = rulesOf({
    write: [...write.filter((dir) => dir !== cwd), ...roots, temporary, ...(writes ? [cwd] : [])],
    read: [...read, cwd, path.join(cwd, '.git')],
    hide,
  }).filter((rule) => existsSync(rule.path));
  const hosts = [
    ...otherHosts(context).map((entry) => splitHost(entry).host),
    ...(anyHost ? ['*'] : []),
  ];
  const profile = {
    filesystem: {
      ':minimal': 'read',
      ...Object.fromEntries(
        asAllowList(rules, context.env).map((rule) => [rule.path, ACCESS[rule.access]]),
      ),
    },
    network: {
      enabled: true,
      domains: Object.fromEntries(hosts.map((host) => [host, 'allow'])),
      // It lets a named host have a private address, as a company's mirror does. On macOS it would
      // open the loopback too, and so might a pattern anywhere.
      allow_local_binding: process.platform === 'linux' && !hosts.some((it) => it.includes('*')),
    },
  };
  return { profile, temporary };
}
