// A branch in a landing queue, and the rules by which it goes on.
import { followUpSpec } from '../follow-up/inheritance.js';
import type { Checkpoint, RunSpec } from '../run/spec.js';
import { branchOf } from '../run/spec.js';
import type { RunStatus } from '../run/status.js';
import { oneLine, plural, someOf } from '../text.js';
import { describeDoubt, doubtKey } from '../verdicts/proof.js';
import { checksThat, type CheckVerdict, type Verification } from '../verdicts/verification.js';
import type { PublishedDelivery } from './delivery.js';

/** What the last run on a branch has established. */
export interface Finished extends Pick<RunStatus, 'id' | 'branch' | 'base' | 'host'> {
  commit: string | null;
  description: string;
  verified: boolean;
  doubts: { key: string; text: string }[];
  /** The tests that no longer run, with the reviewer's consent. */
  excused: string[];
  stopConditions: RunStatus['stopConditions'];
}

export interface LandingRequest {
  /** The sender's own id for it. */
  request: string;
  goal: 'land' | 'sync';
  /** Present when the person has accepted an unverified result, and the doubts with these keys. */
  accepted?: string[];
  /** The run that made the branch. */
  first: string;
  finished: Finished;
  /** The run in whose folder, and with whose environment, the checks run. */
  spec: RunSpec;
  mustPass: string[];
  pushed?: string;
}

export interface Entry {
  first: string;
  delivery: PublishedDelivery;
  /** Absent once nothing more will be done for it. */
  asked?: LandingRequest & {
    resolutions: number;
    restarts?: number;
    at?: string;
    withdrawn?: true;
    /** A branch is being moved, which is too late to withdraw. */
    moving?: true;
  };
}

/** Why a rebase cannot go ahead with no agent. */
export interface Misfit {
  why: string;
  checks: CheckVerdict[];
}

export function finishedOf(status: RunStatus): Finished {
  const { id, branch, base, host, commit, description, verification, proof } = status;
  return {
    id,
    branch,
    base,
    host,
    commit,
    description,
    verified: status.result?.verified ?? false,
    doubts: (proof?.doubts ?? []).map((doubt) => ({
      key: doubtKey(doubt),
      text: oneLine(describeDoubt(doubt), 200),
    })),
    excused: [...(verification?.vanished ?? []), ...(verification?.dropped ?? [])],
    stopConditions: status.stopConditions,
  };
}

type Terms = Pick<LandingRequest, 'goal' | 'accepted'> & {
  finished: Pick<Finished, 'id' | 'verified' | 'doubts'>;
};

/** What the person has yet to accept of the run's own result. A sync puts nothing on their branch. */
export function unaccepted({ goal, accepted, finished }: Terms): string | null {
  if (goal === 'sync') return null;
  const doubts = finished.doubts.filter(({ key }) => !accepted?.includes(key));
  const texts = doubts.map(({ text }) => text);
  if (texts.length > 0) {
    return `${finished.id} has ${plural(texts.length, 'doubt')}: ${someOf(texts)}`;
  }
  return finished.verified || accepted ? null : `${finished.id} is unverified.`;
}

/** Whether a rebased tree may go ahead though not every check vouches for it. */
export function mayBeUnverified({ goal, accepted, finished }: Terms): boolean {
  return accepted !== undefined || (goal === 'sync' && !finished.verified);
}

/** Null when every check vouches for the tree. */
export function whyUnverified(verification: Verification): string | null {
  if (verification.checks.length === 0) return 'no check was run';
  if (verification.unlistedBlob) return 'more tests no longer run than can be listed';
  const doubtful = checksThat('unverified', verification);
  return someOf(doubtful.map(({ name, detail }) => `${name}: ${detail}`)) || null;
}

/** A test that no longer runs is a way to look green, so only those that a reviewer has excused may. */
export function misfitIn(verification: Verification, excused: string[]): Misfit | null {
  const checks = checksThat('failed', verification);
  if (checks.length > 0) return { why: `${someOf(checks.map(({ name }) => name))} fails`, checks };
  const { vanished, dropped } = verification;
  const missing = [...vanished, ...dropped].filter((id) => !excused.includes(id));
  return missing.length > 0 ? { why: `tests no longer run: ${someOf(missing)}`, checks } : null;
}

/** The run that makes a branch again on `tip`. One that must not be rewritten is left as it is. */
export function resolverSpec(
  { spec, first, finished, pushed }: LandingRequest,
  { why, checks }: Misfit,
  own: {
    id: string;
    after: string[];
    onto: string;
    tip: Checkpoint;
    rewritable: boolean;
    startedAt: string;
  },
): RunSpec {
  const { id, after, onto, tip, rewritable, startedAt } = own;
  const resolves = { branch: finished.branch, base: finished.base, checks };
  const branch = rewritable ? finished.branch : branchOf(id, spec.branchPattern);
  const task = `Fit onto ${onto}: ${finished.description}\n\nThe work was finished, but on the present tip of ${onto}, ${why}. Make it fit, and keep what both sides meant.`;
  const follows = { id: finished.id, first, after, byPerson: true, pushed, resolves };
  const made = followUpSpec(
    spec,
    { ...finished, branch },
    { id, base: tip, startedAt, task, follows },
  );
  // Nobody has asked for its checkout.
  return { ...made, onto, closeWhenDone: true };
}
