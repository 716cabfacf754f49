// The activities of a landing queue: compare a branch with its target, rebase and check it, and move the two.
import { rmSync } from 'node:fs';
import { QuintetError } from '../../domain/errors.js';
import { type Finished, type Misfit, misfitIn, whyUnverified } from '../../domain/landing/entry.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { HookDeniedError } from '../../domain/sandbox/errors.js';
import { someOf } from '../../domain/text.js';
import { isPushed, listCommits, requireTip, syncedRef, tipOf } from '../../git/history/commits.js';
import { compareBranches, type Comparison, newMarkers } from '../../git/history/compare.js';
import { fastForward, type Forwarded, isAncestor, useOf } from '../../git/history/fast-forward.js';
import { runRef } from '../../git/repository.js';
import { readJson, writeJson } from '../../store/files.js';
import { loadEnvironment, saveEnvironment } from '../../store/run-environment.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openVerify } from '../checkouts/open.js';
import { describeProject } from '../checkouts/prepare.js';
import type { Impossible } from '../judging/hooks.js';
import { verificationFor } from '../judging/verify.js';
import { runFile, type RunFiles } from '../run/files.js';
import { planReplay, replay } from './replay.js';

export interface Subject {
  first: string;
  onto: string;
  finished: Pick<Finished, 'branch' | 'base' | 'commit' | 'verified' | 'excused'>;
  pushed?: string;
}

/** The branch on the target's tip. `unverified` says why not every check vouches for it. */
export interface Checked {
  kind: 'checked';
  head: string;
  unverified: string | null;
}

export interface Compared extends Comparison {
  tip: Checkpoint;
  /** Where the run's branch is. */
  from: Checkpoint;
  /** Its commits follow the tip in one line, so they need not be made again. */
  inLine: boolean;
  /** Why the run's branch must stay where it is. */
  pinned: string | null;
  /** Present when exactly this has been checked before. */
  checked?: Checked;
}

/** The last rebase that passed, so that neither a crash nor a `land` after a `sync` repeats it. */
interface Receipt {
  tip: string;
  from: string;
  head: string;
}

const receiptFile = (deps: RunFiles) => runFile(deps, 'landing.json');
const LISTED_FILES = 200;

async function whyPinned({ repo }: CheckoutDeps, { finished, pushed }: Subject, range: string) {
  const [use, isOut] = await Promise.all([
    useOf(repo, finished.branch),
    isPushed(repo, range, pushed),
  ]);
  if (isOut) return 'it has been pushed';
  return use.dir || use.unfinished ? `it is checked out${use.dir ? ` in ${use.dir}` : ''}` : null;
}

function checkedBefore(deps: RunFiles, { finished }: Subject, found: Compared): string | undefined {
  const [tip, from] = [found.tip.commit, found.from.commit];
  const isRunsOwn = from === finished.commit && tip === finished.base;
  if (isRunsOwn && found.inLine && finished.verified) return from;
  const last = readJson<Receipt>(receiptFile(deps));
  return last?.tip === tip && [last.from, last.head].includes(from) ? last.head : undefined;
}

export async function compareWithTarget(deps: CheckoutDeps, subject: Subject): Promise<Compared> {
  const { repo } = deps;
  const { first, onto, finished } = subject;
  const [tip, at] = await Promise.all([requireTip(repo, onto), tipOf(repo, finished.branch)]);
  // A person who has merged a branch may well have deleted it.
  const [last] = at ? [] : await listCommits(repo, '--ignore-missing', '-1', `${finished.commit}`);
  const from =
    at ??
    (last ? { commit: last.commit, tree: last.tree } : await requireTip(repo, finished.branch));
  const comparison = await compareBranches(repo, { first, base: finished.base }, from, tip);
  const conflicts = comparison.conflicts.slice(0, LISTED_FILES);
  const found: Compared = { ...comparison, conflicts, tip, from, inLine: false, pinned: null };
  if (found.contained) return found;
  if (!at) await requireTip(repo, finished.branch, finished.commit);

  const range = `${found.fork}..${from.commit}`;
  const [marked, pinned, merge] = await Promise.all([
    conflicts.length > 0 ? [] : newMarkers(repo, tip.tree, found.tree),
    whyPinned(deps, subject, range),
    found.fork === tip.commit && repo.git(['rev-list', '-1', '--merges', range]),
  ]);
  if (marked.length > 0) {
    throw new QuintetError(
      `${finished.branch} has conflict markers in ${someOf(marked)}.`,
      'Take them out, by hand or with a follow-up.',
    );
  }
  Object.assign(found, { pinned, inLine: merge === '' });
  const head = checkedBefore(deps, subject, found);
  return { ...found, checked: head ? { kind: 'checked', head, unverified: null } : undefined };
}

function ifDenied(error: unknown): undefined {
  if (!(error instanceof HookDeniedError)) throw error;
}

/** `spec.base` is the target's tip, which also says what the checks are. It moves no branch. */
export async function rebaseAndCheck(
  deps: CheckoutDeps,
  { found, mustPass, excused }: { found: Compared; mustPass: string[]; excused: string[] },
): Promise<Checked | ({ kind: 'misfit' } & Misfit) | Impossible> {
  const { spec, repo, verify } = deps;
  const { tip, from, fork, tree } = found;
  // A red baseline of an earlier try may have been that shell's fault, and would excuse a failure now.
  rmSync(runFile(deps, 'baselines'), { recursive: true, force: true });
  await openVerify(deps, tip.commit);
  const project = await describeProject(deps, verify.dir);
  const candidate = await repo.checkpoint(
    runRef(spec.id, 'merge'),
    tree,
    tip.commit,
    'A rebase to verify',
  );
  // As in a team, a green tree is the baseline of whatever comes next.
  const input = { project, retries: 0, candidate, mustPass, redLastRound: [], forTeam: true };
  const verification = await verificationFor(deps, input);
  const misfit = misfitIn(verification, excused);
  if (misfit) return { kind: 'misfit', ...misfit };

  let head = from.commit;
  if (!found.inLine) {
    const commits = await listCommits(repo, '--first-parent', `${fork}..${from.commit}`);
    const planned = await planReplay(repo, commits, { fork, tip, whole: tree });
    const needsSetup = !verification.checks.some(({ name }) => name === 'setup');
    const made = await replay(deps, planned, { project, checked: candidate, needsSetup }).catch(
      ifDenied,
    );
    // A queue has no gates, and the run that it starts can ask about the sandbox.
    if (!made) return { kind: 'misfit', why: 'a hook fails in the sandbox', checks: [] };
    if (made.kind === 'impossible') return made;
    if (made.kind === 'refused') {
      return { kind: 'misfit', why: 'a hook refuses it', checks: [made.verdict] };
    }
    // A hook's edits need a review.
    if (made.kind === 'edited') return { kind: 'misfit', why: 'a hook edits it', checks: [] };
    if (made.head.tree !== verification.tree) {
      throw new Error('The rebase is not what was checked.');
    }
    head = made.head.commit;
    await repo.setRef(runRef(spec.id, 'rebased'), head);
  }
  const unverified = whyUnverified(verification);
  const receipt: Receipt = { tip: tip.commit, from: from.commit, head };
  if (!unverified) writeJson(receiptFile(deps), receipt);
  return { kind: 'checked', head, unverified };
}

/** Gives the run's branch the rebased commits, unless someone has moved it or begun to use it. */
async function replaceBranch(deps: CheckoutDeps, subject: Subject, found: Compared, head: string) {
  const { spec, repo } = deps;
  const [ref, from] = [`refs/heads/${subject.finished.branch}`, found.from.commit];
  const pinned = from !== head && (await whyPinned(deps, subject, `${found.fork}..${from}`));
  if (from === head || pinned) return !pinned;
  await Promise.all([
    repo.setRef(runRef(spec.id, `found/${from}`), from),
    repo.setRef(syncedRef(subject.first), found.tip.commit),
    repo.unlock(ref),
  ]);
  await repo.git(['update-ref', '-m', 'quintet: rebase', ref, head, from], { allow: [128] });
  return (await tipOf(repo, subject.finished.branch))?.commit === head;
}

/** The target first, so that nothing has changed if that cannot move. */
export async function moveBranches(
  deps: CheckoutDeps,
  input: Subject & { found: Compared; head: string; lands: boolean },
): Promise<Forwarded> {
  const { repo } = deps;
  const { onto, finished, found, head, lands } = input;
  const at = (await tipOf(repo, finished.branch))?.commit;
  if (at !== found.from.commit && at !== head) {
    const isLanded = lands && (await isAncestor(repo, head, `refs/heads/${onto}`));
    return { kind: isLanded ? 'done' : 'moved' };
  }
  if (!lands) return { kind: (await replaceBranch(deps, input, found, head)) ? 'done' : 'moved' };
  const snapshot = deps.spec.uncommitted?.commit;
  const taken = snapshot ? { snapshot, stagedRef: runRef(input.first, 'staged') } : undefined;
  const forwarded = await fastForward(repo, onto, { from: found.tip.commit, to: head, taken });
  if (forwarded.kind === 'done') await replaceBranch(deps, input, found, head);
  return forwarded;
}

/** A run that the queue starts gets the environment of the shell that asked for the landing. */
export async function lendEnvironment({ home, spec }: RunFiles, { to }: { to: string }) {
  const env = loadEnvironment(home, spec.id);
  if (env) saveEnvironment(home, to, env);
}
