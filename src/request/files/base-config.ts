// Keeps a change from supplying the quintet.yaml by which it is judged.
import { entries, type Git } from '../../git/git.js';
import type { ReviewTarget } from '../repository/review-target.js';
import type { Source } from '../repository/source.js';
import { onlyVerifies, type RunRequest } from '../request.js';
import { CONFIG_FILE } from './config-names.js';

const EDITS = `The change edits ${CONFIG_FILE}.`;

/** Equal for two commits only if a checkout of either reads the same, through links and on any disk. */
async function versionAt(git: Git, commit: string): Promise<string> {
  const [listed, found] = await Promise.all([
    git(['ls-tree', '-z', commit]),
    git(['cat-file', '--batch-check', '--follow-symlinks'], {
      input: `${commit}:${CONFIG_FILE}\n`,
    }),
  ]);
  const named = entries(listed).filter((entry) => entry.toLowerCase().endsWith(`\t${CONFIG_FILE}`));
  return found.endsWith(' missing') && named.length === 0 ? '' : [...named, found].join('\n');
}

/** `commit` is present when its file must take the place of the checkout's. */
export async function configToJudgeBy(
  request: RunRequest,
  { git, repo }: Source,
  { from, to, baseTip = from }: ReviewTarget,
): Promise<{ commit?: string; notices: string[] }> {
  const [before, after] = await Promise.all([versionAt(git, from), versionAt(git, to.commit)]);
  const edits = before !== after;
  // What CI has checked out may be an earlier push to the pull request, which did edit it.
  const mayBeTheirs = edits || (onlyVerifies(request) && request.pr !== undefined);
  const isCheckouts = request.config === undefined && !repo.remote;
  if (mayBeTheirs && isCheckouts) {
    // The tip's, because a change chooses where it forks.
    const [here, atBase] = await Promise.all([versionAt(git, 'HEAD'), versionAt(git, baseTip)]);
    if (here !== atBase) {
      const why = edits ? EDITS : `This checkout's ${CONFIG_FILE} is not the base's.`;
      const notice = `${why} Quintet uses the base's, from ${baseTip.slice(0, 7)}. To use this checkout's: --config ${CONFIG_FILE}`;
      return { commit: baseTip, notices: [notice] };
    }
  }
  const used = isCheckouts ? ' Quintet uses the one in your checkout.' : '';
  return { notices: edits ? [EDITS + used] : [] };
}
