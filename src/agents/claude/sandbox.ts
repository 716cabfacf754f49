import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { execProgram, findOnPath } from '../../processes/programs.js';

/** What Claude Code can confine its shell with on this system. */
export type Sandbox = { kind: 'seatbelt' | 'bubblewrap' } | { kind: 'none'; reason: string };

const TRIAL_TIMEOUT_MS = 10_000;
// Containers, WSL 1 and AppArmor profiles each refuse one of these to an installed bubblewrap.
const TRIAL = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --dev /dev --proc /proc';

export async function findSandbox(env: Environment): Promise<Sandbox> {
  if (process.platform === 'darwin') return { kind: 'seatbelt' };
  const bwrap = findOnPath('bwrap', env);
  if (!bwrap || !findOnPath('socat', env)) {
    return { kind: 'none', reason: 'install bubblewrap and socat to get one' };
  }
  try {
    await execProgram(bwrap, [...TRIAL.split(' '), '/bin/sh', '-c', ':'], {
      env,
      timeout: TRIAL_TIMEOUT_MS,
    });
    return { kind: 'bubblewrap' };
  } catch (error) {
    const lastLine = messageOf(error).trim().split('\n').at(-1);
    return { kind: 'none', reason: `bubblewrap does not work here: ${lastLine}` };
  }
}

export function noSandboxNotice(reason: string): string {
  return (
    `Claude Code has no sandbox (${reason}). The implementer's commands can do whatever you can, ` +
    'and the other roles can run only git log, show, diff and blame.'
  );
}
