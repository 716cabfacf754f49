import { forgeOf } from '../../domain/forge/forge.js';
import { finalMessage } from '../../domain/handoffs/commit-style.js';
import { citing } from '../../domain/render/inert-text.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Committed } from '../../domain/run/checkout.js';
import type { Round } from '../../domain/run/progress/rounds.js';
import { lines, oneLine, paragraphs } from '../../domain/text.js';
import { branchProblem, branchRef, moveBranch } from '../../git/branches.js';
import { type Repository, runRef } from '../../git/repository.js';
import { readJson, writeJson } from '../../store/files.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork } from '../checkouts/open.js';
import { commitInVerify, type CommitRequest, type NotCommitted, onParent } from './hooks.js';
import { runFile, type RunFiles } from '../run/files.js';
import { QuintetError, withHint } from '../../domain/errors.js';
import type { OnBranch } from '../../domain/follow-up/follows.js';
import { isPushed, requireTip, whyNotAmend } from '../../git/history/commits.js';

export interface CommitInput extends CommitRequest {
  /** Where this run has left its branch, if it has made it. */
  branchAt: string | null;
  onBranch?: OnBranch;
}

export type CommitOutcome =
  | { kind: 'committed'; committed: Committed }
  /** The tree is no longer the one that was judged. `passed`: the hooks need not run on it again. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint; passed?: true }
  /** A follow-up's branch is no longer as it found it. */
  | { kind: 'moved' }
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

async function hookedCommit(
  deps: RunFiles & { repo: Repository },
  message: string,
  parent: string,
) {
  const { repo, spec } = deps;
  const hooked = readJson<Hooked>(hookedFile(deps));
  if (hooked?.message !== message) return undefined;
  const made = await repo.commitAt(runRef(spec.id, 'commit'));
  return made?.commit === hooked.commit && made.parents === parent ? made : undefined;
}

/** An attempt wrote its message for the whole change, which the commit before this one has made too. */
function asSwap(message: string): string {
  const [subject, ...body] = message.trim().split('\n');
  return paragraphs(
    subject,
    'This replaces an earlier version of the change.',
    body.join('\n').trim(),
  );
}

function messageFor({ spec }: CheckoutDeps, { message, project, onBranch }: CommitInput): string {
  const text = spec.follows?.takes && !onBranch?.amends ? asSwap(message) : message;
  const own = citing(finalMessage(text, project.commitStyle), forgeOf(spec));
  const credits = (onBranch?.coAuthors ?? []).map((author) => `Co-authored-by: ${author}`);
  return paragraphs(own, lines(...credits.filter((line) => !own.includes(line))));
}

/** Whether someone has moved a follow-up's branch, or has pushed a commit that it would replace. */
async function hasMoved({ spec, repo }: CheckoutDeps, { onBranch, branchAt }: CommitInput) {
  if (!onBranch || !branchAt) return false;
  if ((await requireTip(repo, spec.branch, branchAt)).commit !== branchAt) return true;
  if (!onBranch.amends) return false;
  return (await whyNotAmend(repo, spec.branch, branchAt, spec.follows?.pushed)) !== null;
}

/** A person may be at work on a follow-up's branch, so what is in its way opens a gate. */
async function moveFollowedBranch(deps: CheckoutDeps, input: CommitInput, to: string) {
  const { spec, repo } = deps;
  const { branchAt, onBranch } = input;
  try {
    if (await hasMoved(deps, input)) return { kind: 'moved' } as const;
    const replaced = `${onBranch?.parent.commit}..${branchAt}`;
    if (branchAt && (await isPushed(repo, replaced, spec.follows?.pushed))) {
      throw new QuintetError(
        `${spec.branch} has been pushed meanwhile, and Quintet never rewrites what was pushed.`,
        'Abort this run, and ask again.',
      );
    }
    await moveBranch(repo, spec, to, branchAt);
    return undefined;
  } catch (error) {
    if (!(error instanceof QuintetError)) throw error;
    return { kind: 'impossible', output: error.message } as const;
  }
}

export async function commit(deps: CheckoutDeps, input: CommitInput): Promise<CommitOutcome> {
  const { spec, repo, work } = deps;
  const { candidate, onBranch } = input;
  const message = messageFor(deps, input);
  const parent = onBranch?.parent ?? spec.base;
  const parents = [parent.commit, onBranch?.merges ?? []].flat().join(' ');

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
  if (tip?.tree === candidate.tree && tip.parents === parents) return committed(tip);

  // This activity has both checkouts to itself.
  work.clearStaleLock();
  await openWork(deps);
  const now = await work.checkpoint('Edits made before the commit');
  const hooked = await hookedCommit(deps, message, parents);
  if (now.tree !== candidate.tree) {
    if (now.tree === hooked?.tree) return byHook(now);
    return { kind: 'edited', by: 'person', candidate: now };
  }

  // Run on their own result, hooks that raise a build number would never be done.
  const made =
    hooked?.tree === candidate.tree
      ? ({ kind: 'made', head: hooked } as const)
      : await commitInVerify(onBranch ? onParent(deps, parent, onBranch.merges) : deps, {
          ...input,
          message,
        });
  if (made.kind !== 'made') return made;
  const { head } = made;
  if (head.tree !== candidate.tree) {
    const later = await work.checkpoint('Edits made while the hooks ran');
    if (later.tree !== candidate.tree) return { kind: 'edited', by: 'person', candidate: later };
    writeJson(hookedFile(deps), { commit: head.commit, message } satisfies Hooked);
    return byHook(await work.adopt(head.tree, 'Edits by a hook'));
  }
  if (onBranch && !onBranch.ofPull) {
    return (await moveFollowedBranch(deps, input, head.commit)) ?? committed(head);
  }
  await moveBranch(repo, spec, head.commit, input.branchAt);
  return committed(head);
}

/** Why the run's branch cannot take the name that a person has given, or null when it can. */
export async function checkBranchName({ repo }: { repo: Repository }, { name }: { name: string }) {
  const problem = await branchProblem(repo.git, name);
  return problem && withHint(problem.text, problem.hint);
}
