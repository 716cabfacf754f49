// A trial's repository, from its making to its removal, and the score of what was done in it.
import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import { EVAL_LIMITS } from '../../domain/eval/eval.js';
import {
  besideCommit,
  hasPassed,
  type Marked,
  missedIn,
  type Score,
  scoreOf,
} from '../../domain/eval/scoring.js';
import type { Laid } from '../../domain/eval/trials.js';
import { lineOf } from '../../domain/team/lineage.js';
import { bareAt, emptyLike, takeCommit, takeRunRefs } from '../../git/past-repository.js';
import { runRef } from '../../git/repository.js';
import { removeAllCheckouts } from '../../store/checkout-place.js';
import { listDir } from '../../store/files.js';
import { cachesOf, OWN_REPOSITORY, removeTree } from '../../store/removal.js';
import type { ToolDeps } from '../checkouts/tools.js';
import { atParent, type CheckingDeps, checksOn } from './checking.js';
import { historyDir, historyOf, loadTask } from './files.js';
import { withHiddenTests } from './hidden-tests.js';

export interface TrialInput {
  trial: string;
  /** The task's. */
  commit: string;
}

export async function layTrial(deps: ToolDeps, { trial, commit }: TrialInput): Promise<Laid> {
  const { parent, text } = loadTask(deps, commit);
  const gitDir = deps.home.run(trial, OWN_REPOSITORY);
  const repo = await emptyLike(historyDir(deps), gitDir, deps.env);
  await takeCommit(repo, historyDir(deps), parent, EVAL_LIMITS.depth);
  const tree = await repo.git.revparse([`${parent}^{tree}`]);
  return { gitDir, base: { commit: parent, tree }, text };
}

/** Frees a trial's disk. Its work moves to the eval's history, where `quintet diff` still finds it. */
export async function retireTrial(deps: ToolDeps, { trial }: Pick<TrialInput, 'trial'>) {
  const { home } = deps;
  for (const id of listDir(home.path('runs'))) {
    if (lineOf(id).includes(trial)) await removeAllCheckouts(home, id);
  }
  const gitDir = home.run(trial, OWN_REPOSITORY);
  await removeTree(cachesOf(home, gitDir));
  const stat = lstatSync(gitDir, { throwIfNoEntry: false });
  if (stat?.isSymbolicLink() || !existsSync(home.run(trial))) return;
  // With no HEAD, its removal had begun.
  if (existsSync(`${gitDir}/HEAD`)) {
    await takeRunRefs(historyOf(deps), bareAt(gitDir, deps.env));
    await removeTree(`${gitDir}/HEAD`);
  }
  await removeTree(gitDir);
  symlinkSync(historyDir(deps), gitDir);
}

/** `made` is the trial's commit. A bare arm makes none, and its last checkpoint is scored. */
export async function scoreTrial(
  deps: CheckingDeps,
  { trial, commit, made }: TrialInput & { made: string | null },
): Promise<Score> {
  const task = loadTask(deps, commit);
  const { parent, setup, checks, marking } = task;
  const history = historyOf(deps);
  const work = made ?? (await history.commitAt(runRef(trial, 'work')))?.commit ?? parent;
  const tree = await withHiddenTests(history, await history.git.revparse([`${work}^{tree}`]), task);
  if (tree === task.redTree) return { outcome: 'unresolved', why: 'It changed no source file.' };

  const marked = async (onTree: string, why: string) => {
    const run = await checksOn(deps, onTree, setup, why);
    return async (): Promise<Marked> => {
      const ran = await run(checks);
      return Array.isArray(ran) ? { missed: missedIn(ran, marking) } : { setup: ran.command };
    };
  };
  return atParent(deps, async () => {
    const onWork = await marked(tree, `scoring ${trial}`);
    const first = await onWork();
    const score = scoreOf(marking, first, hasPassed(first) ? first : await onWork());
    if (score.outcome !== 'unresolved') return score;
    const onCommit = await marked(`${commit}^{tree}`, `${commit.slice(0, 7)}, to compare`);
    return besideCommit(score, await onCommit());
  });
}
