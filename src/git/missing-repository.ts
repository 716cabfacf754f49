// What a run needs of the user's repository, and may find gone. Each message says how to get it back.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Explanation, withHint } from '../domain/errors.js';
import type { Environment } from '../domain/environment.js';
import { shellWord } from '../domain/text.js';
import { gitIn } from './git.js';

/** A status that an earlier release wrote has no `gitDir`. */
interface Place {
  root: string;
  gitDir?: string;
}

export function whyGone({ root, gitDir = path.join(root, '.git') }: Place): Explanation | null {
  if (existsSync(gitDir)) return null;
  const where = path.basename(gitDir) === '.git' ? path.dirname(gitDir) : gitDir;
  const link = existsSync(where) ? '.' : `, or link it there: ln -s NEW_PLACE ${shellWord(where)}`;
  return [`The run's repository is no longer at ${where}.`, `If it was moved, move it back${link}`];
}

/** Why a run on this base cannot go on, or null when nothing is known to be lost. */
export async function lossIn(place: Place, base: string, env: Environment): Promise<string | null> {
  const gone = whyGone(place);
  if (gone) return withHint(...gone);
  const { root, gitDir } = place;
  const git = gitIn(gitDir ?? root, { env: gitDir ? { ...env, GIT_DIR: gitDir } : env });
  const found = await git(['cat-file', '--batch-check'], { input: `${base}\n` }).catch(() => '');
  return found.endsWith(' missing')
    ? `The commit that the run started from is no longer in ${root}. If another clone has it, bring it back: git fetch CLONE ${base}`
    : null;
}
