import { forgeOf } from '../../domain/forge/forge.js';
import { finalMessage } from '../../domain/handoffs/commit-style.js';
import { citing } from '../../domain/render/inert-text.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Committed } from '../../domain/run/checkout.js';
import type { Round } from '../../domain/run/rounds.js';
import { oneLine } from '../../domain/text.js';
import { branchProblem, branchRef, moveBranch } from '../../git/branches.js';
import { type Repository, runRef } from '../../git/repository.js';
import { readJson, writeJson } from '../../store/files.js';
import { type CheckoutDeps, openWork } from '../checkouts/open.js';
import { commitInVerify, type CommitRequest, type NotCommitted } from './hooks.js';
import { runFile, type RunFiles } from '../run/files.js';

export interface CommitInput extends CommitRequest {
  /** Where this run has left its branch, if it has made it. */
  branchAt: string | null;
}

export type CommitOutcome =
  | { kind: 'committed'; committed: Committed }
  /** The tree is no longer the one that was judged. `passed`: the hooks need not run on it again. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint; passed?: true }
  | NotCommitted;

/** The commit that hooks made of an earlier candidate, with edits of their own, and the message that they were given. */
interface Hooked {
  commit: string;
  message: string;
}

function byHook(candidate: Checkpoint): CommitOutcome {
  return { kind: 'edited', by: 'hook', candidate, passed: true };
}

const hookedFile = (deps: RunFiles) => runFile(deps, 'hooked.json');

async function hookedCommit(deps: RunFiles & { repo: Repository }, message: string) {
  const { repo, spec } = deps;
  const hooked = readJson<Hooked>(hookedFile(deps));
  if (hooked?.message !== message) return undefined;
  const made = await repo.commitAt(runRef(spec.id, 'commit'));
  return made?.commit === hooked.commit && made.parents === spec.base.commit ? made : undefined;
}

export async function commit(deps: CheckoutDeps, input: CommitInput): Promise<CommitOutcome> {
  const { spec, repo, work } = deps;
  const { project, candidate } = input;
  const message = citing(finalMessage(input.message, project.commitStyle), forgeOf(spec));

  // A lead's candidate is the tip of its branch already; and an earlier attempt may have got this far.
  const [tip, stat] = await Promise.all([
    repo.commitAt(branchRef(spec)),
    repo.diffStat(spec.base.tree, candidate.tree),
  ]);
  const committed = (made: { commit: string; subject: string }): CommitOutcome => ({
    kind: 'committed',
    committed: { commit: made.commit, subject: oneLine(made.subject), message, stat },
  });
  if (tip?.commit === candidate.commit) {
    return committed({ ...tip, subject: input.message.split('\n')[0] ?? '' });
  }
  if (tip?.tree === candidate.tree && tip.parents === spec.base.commit) return committed(tip);

  // This activity has both checkouts to itself.
  work.clearStaleLock();
  await openWork(deps);
  const now = await work.checkpoint('Edits made before the commit');
  const hooked = await hookedCommit(deps, message);
  if (now.tree !== candidate.tree) {
    if (now.tree === hooked?.tree) return byHook(now);
    return { kind: 'edited', by: 'person', candidate: now };
  }

  // Run on their own result, hooks that raise a build number would never be done.
  const made =
    hooked?.tree === candidate.tree
      ? ({ kind: 'made', head: hooked } as const)
      : await commitInVerify(deps, { ...input, message });
  if (made.kind !== 'made') return made;
  const { head } = made;
  if (head.tree !== candidate.tree) {
    const later = await work.checkpoint('Edits made while the hooks ran');
    if (later.tree !== candidate.tree) return { kind: 'edited', by: 'person', candidate: later };
    writeJson(hookedFile(deps), { commit: head.commit, message } satisfies Hooked);
    return byHook(await work.adopt(head.tree, 'Edits by a hook'));
  }
  await moveBranch(repo, spec, head.commit, input.branchAt);
  return committed(head);
}

/** Why the run's branch cannot take the name that a person has given, or null when it can. */
export async function checkBranchName({ repo }: { repo: Repository }, { name }: { name: string }) {
  return (await branchProblem(repo.git, name))?.text ?? null;
}
