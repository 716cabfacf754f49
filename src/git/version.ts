import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { findOnPath } from '../processes/programs.js';
import { gitIn } from './git.js';

/** The first with `merge-tree --write-tree`. */
const OLDEST = { major: 2, minor: 38 };
const MEND = `Install git ${OLDEST.major}.${OLDEST.minor} or later, and put it first on PATH.`;

/** Returns the version, as `git version` words it. */
export async function requireRecentGit(env: Environment): Promise<string> {
  const program = findOnPath('git', env);
  if (!program) throw new InputError('git is not on PATH.', MEND);
  const { major, minor, patch, agent } = await gitIn('/', { env }).version();
  if (major === 0) throw new InputError(`${program} does not give its version.`, MEND);
  const said = `git version ${major}.${minor}.${patch}${agent && ` (${agent})`}`;
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return said;
  throw new InputError(`${program} is ${said}, which is too old.`, MEND);
}
