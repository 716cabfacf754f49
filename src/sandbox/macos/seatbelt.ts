// macOS: a Seatbelt profile. There is one loopback for all, so the ports that other processes listen
// on are closed one by one.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { lastLine } from '../../domain/text.js';
import { execProgram } from '../../processes/programs.js';
import { realPath } from '../../store/files.js';
import { listeningPorts } from '../network/listening.js';
import { proxyVariables } from '../network/proxy-variables.js';
import { reachesHosts, rulesOf } from '../policy.js';
import { type Sandbox, STARTED } from '../sandbox.js';
import { profileFor } from './profile.js';

const PROGRAM = '/usr/bin/sandbox-exec';
const TRIAL_TIMEOUT_MS = 10_000;

function commandFor(profileRules: Parameters<typeof profileFor>[0], command: string[]): string[] {
  const { profile, paths } = profileFor(profileRules);
  const parameters = paths.flatMap((file, index) => ['-D', `P${index}=${file}`]);
  return ['-p', profile, ...parameters, ...command];
}

export const seatbelt: Sandbox = {
  name: 'seatbelt',
  ownLoopback: false,
  async wrap({ command, cwd, env }, policy, links) {
    const temporary = path.join(links.dir, 'tmp');
    mkdirSync(temporary);
    const proxy = reachesHosts(policy) ? await links.proxy({ host: '127.0.0.1', port: 0 }) : null;
    const others = listeningPorts().filter(
      (port) => port !== proxy && !policy.ports.includes(port),
    );
    const profileRules = {
      rules: rulesOf({ ...policy, write: [...policy.write, links.dir] }),
      sockets: policy.sockets.map(realPath),
      closedPorts: [...new Set([...others, ...policy.closed.map(({ port }) => port)])],
    };
    const start = ['/bin/sh', '-c', 'echo >"$0" && exec "$@"', path.join(links.dir, STARTED)];
    return {
      command: [PROGRAM, ...commandFor(profileRules, [...start, ...command])],
      cwd,
      env: { ...env, TMPDIR: temporary, ...(proxy !== null && proxyVariables(proxy)) },
    };
  },
};

/** The sandbox, or why this machine has none. The trial has a rule of each kind. */
export async function findSeatbelt(env: Environment): Promise<Sandbox | string> {
  const rules = rulesOf({ hide: ['/var/empty'], read: ['/bin'], write: ['/var/empty/none'] });
  const profileRules = { rules, sockets: ['/var/empty/none'], closedPorts: [1] };
  try {
    const options = { env, timeout: TRIAL_TIMEOUT_MS };
    await execProgram(PROGRAM, commandFor(profileRules, ['/bin/sh', '-c', ':']), options);
    return seatbelt;
  } catch (error) {
    return `sandbox-exec does not work here: ${lastLine(messageOf(error))}`;
  }
}
