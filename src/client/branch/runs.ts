// The runs that share a branch: the one that made it, and its follow-ups.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { type Explanation, InputError, QuintetError } from '../../domain/errors.js';
import { lastToFinish, runsOnBranch } from '../../domain/follow-up/follows.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { hasBranch, hasEnded, type RunStatus, takingCommand } from '../../domain/run/status.js';
import { mirrorGoneText } from '../../domain/upkeep/retention.js';
import { whyGone } from '../../git/missing-repository.js';
import { Repository } from '../../git/repository.js';
import type { Branch } from '../../request/follow-up.js';
import type { Backend } from '../backend.js';
import { specOf } from '../history/history.js';
import { findRun, requireRun } from '../reading/find-run.js';
import { liveWatchOf } from './watchers.js';
import { watchedIn } from '../../domain/pulls/watch.js';
import { isOfEval } from '../../domain/eval/eval.js';

function whyNoBranch(status: RunStatus): Explanation {
  const { id, state, parent, template, verifies } = status;
  if (isOfEval(status)) {
    return [
      `${id} only measures, so it has no branch in your repository.`,
      'To change code, use `quintet run`.',
    ];
  }
  if (status.attempt) {
    return [
      `${id} is an attempt, and has no branch.`,
      `To go on with it: quintet take ${parent} ${status.attempt}`,
    ];
  }
  if (parent) {
    return [`${id} is a sub-issue, and its work is on the branch of its lead.`, `Name ${parent}.`];
  }
  if (template ?? verifies) {
    return [`${id} makes no commit, so it has no branch.`, 'To change code, use `quintet run`.'];
  }
  if (!hasEnded(status)) return [`${id} has not finished.`, `Wait for it: quintet wait ${id}`];
  const mend = state === 'rejected' ? 'Start a new run.' : `Finish it first: quintet resume ${id}`;
  return [`${id} has ended with no commit (${state}).`, mend];
}

function whyNotHere(id: string, latest: RunStatus): Explanation | undefined {
  if (latest.checkpoints) {
    return [
      `The branch of ${id} is on its checkpoint remote.`,
      `Fetch it (${takingCommand(latest)}), and start a run with --base ${latest.branch}.`,
    ];
  }
  if (!latest.removed?.mirror) return undefined;
  return [mirrorGoneText(id, latest.repo), 'Start a new run there, with --base.'];
}

/** Also finds a branch that is not on this machine. Its `repo` may then not exist. */
export async function findBranch(backend: Backend, id: string): Promise<Branch> {
  const { home, env } = backend.options;
  const { status } = await requireRun(backend, id);
  const first = status.first ?? id;
  const { runs, nextId } = await runsOnBranch<RunStatus>(first, async (each) => {
    const found = each === id ? status : (await findRun(backend, each))?.status;
    return found ?? (existsSync(home.run(each, 'turns')) ? 'used' : undefined);
  });
  const watch = await liveWatchOf(backend, status);
  if (watch) {
    const spec = await specOf(await backend.connect('server'), watch.workflowId);
    const repo = new Repository(home.locate(spec.repo), runEnvironment(env));
    const latest = lastToFinish(runs) ?? status;
    return { repo, runs, latest, spec, first, nextId, watched: watchedIn(spec).pull.url };
  }
  const latest = lastToFinish(runs.filter(hasBranch));
  if (!latest) throw new InputError(...whyNoBranch(status));
  const spec = await specOf(await backend.connect('server'), latest.id);
  const repo = new Repository(home.locate(spec.repo), runEnvironment(env));
  const gone = !whyNotHere(id, latest) && whyGone(repo.spec);
  if (gone) throw new QuintetError(...gone);
  const pushed = (forgeOf(latest)?.pushedTo && latest.commit) || spec.follows?.pushed;
  return { repo, runs, latest, spec, first, pushed, nextId };
}

/** The branch, for a follow-up to add to. */
export async function branchOfRun(backend: Backend, id: string): Promise<Branch> {
  const branch = await findBranch(backend, id);
  const problem = !branch.watched && whyNotHere(id, branch.latest);
  if (problem) throw new InputError(...problem);
  return branch;
}
