// Whether an agent's program is one that Quintet can work with.
import { statSync } from 'node:fs';
import coerce from 'semver/functions/coerce.js';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { oneLine } from '../../domain/text.js';
import { execProgram } from '../../processes/programs.js';

const TIMEOUT_MS = 20_000;

export interface Program {
  path: string;
  /** Null when it was not asked. */
  version: string | null;
  /** Why it is not the one on PATH. */
  notice?: string;
}

/** `fault` is a clause that starts with the program's path. */
export type Inspection = { version: string } | { fault: string };

/**
 * Only accepted versions are cached. A refused shim stays the same file after the program behind it
 * is updated.
 */
const accepted = new Map<string, Inspection>();

/** `printed` finds the version in what `--version` prints, to which a wrapper may add its own. */
export async function inspectProgram(
  program: string,
  { oldest, printed }: { oldest: string; printed: RegExp },
  env: Environment,
): Promise<Inspection> {
  let identity: string;
  let said: string;
  try {
    identity = JSON.stringify([program, statSync(program).ctimeMs, env.PATH]);
    const known = accepted.get(identity);
    if (known) return known;
    const options = { env, cwd: '/', timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    const asking = execProgram(program, ['--version'], options);
    asking.child.stdin?.end();
    said = (await asking).stdout;
  } catch (error) {
    return { fault: `${program} does not start (${oneLine(messageOf(error))})` };
  }

  const found = coerce(printed.exec(said)?.[1]);
  if (!found) return { fault: `${program} does not say which version it is` };
  const { version } = found;
  if (found.compare(oldest) < 0) {
    return { fault: `${program} is version ${version}, and Quintet needs ${oldest} or newer` };
  }
  accepted.set(identity, { version });
  return { version };
}
