import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { findOnPath } from '../processes/programs.js';
import { gitIn } from './git.js';

/** The first with `merge-tree --write-tree`. */
const OLDEST = { major: 2, minor: 38 };
const MEND = `Install git ${OLDEST.major}.${OLDEST.minor} or later, and put it first on PATH.`;

/** Returns what `git version` says. */
export async function requireRecentGit(env: Environment): Promise<string> {
  const program = findOnPath('git', env);
  if (!program) throw new InputError(`git is not on PATH. ${MEND}`);
  const said = await gitIn('/', { env })(['version']);
  const [, major, minor] = (/(\d+)\.(\d+)/.exec(said) ?? []).map(Number);
  if (major === undefined || minor === undefined) {
    throw new InputError(`${program} does not give its version. ${MEND}`);
  }
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return said;
  throw new InputError(`${program} is ${said}, which is too old. ${MEND}`);
}
