// Picks the best of several attempts. Each criterion drops those that do worse than another.
import { bestAgainstBase } from './disputes.js';
import { breaksOldTests, gamingDoubts, otherDoubts } from './doubts.js';
import type { AttemptFacts, Evidence } from './evidence.js';
import { behaviourOf, bestOnTests, failuresOn } from './objections.js';

/** In the order in which they are applied. */
export type Criterion =
  /** It changes something. */
  | 'change'
  | 'checks'
  /** The tests of the other attempts, of the tester and of the base. */
  | 'tests'
  /** The proof found no sign that it games its tests. */
  | 'gaming'
  /** It has a test that goes from red to green. */
  | 'reproduced'
  /** Of two that fail each other's tests, it neither broke a case nor left one undone. */
  | 'base'
  /** The proof's other doubts. */
  | 'doubts'
  | 'diff'
  /** Another attempt has the very same files. */
  | 'duplicate';

export type Reason =
  /** No attempt has a candidate, or only one. */
  | { kind: 'none' | 'alone' }
  /** The criterion that dropped the last rival. */
  | { kind: 'won'; by: Criterion }
  /** `disagree`: tests tell them apart, but not which is right. `alike`: nothing tells them apart. */
  | { kind: 'tie'; why: 'disagree' | 'alike' };

export interface Choice {
  /** Every attempt, best first. In a tie, the first is the one to take if nobody breaks it. */
  ranking: number[];
  /** Null in a tie, and when there is no attempt. */
  winner: number | null;
  /** Two or more in a tie, in the order of `ranking`. Otherwise empty. */
  tied: number[];
  reason: Reason;
  /** Each of the others, in the order of `ranking`. */
  dropped: { attempt: number; by: Criterion }[];
}

/** A diff counts as larger only past this factor. */
const LARGER = 1.1;

/** Lower is better. */
type Cost = (facts: AttemptFacts) => number;

const unchanged: Cost = ({ diff }) => Number(diff.files === 0);
const failedChecks: Cost = ({ checks }) => checks.failed.length;
const unverifiedChecks: Cost = ({ checks }) => checks.unverified.length;
const gaming: Cost = (facts) => gamingDoubts(facts).length;
const unreproduced: Cost = ({ proof }) => Number(!proof?.reproduced);
const doubts: Cost = (facts) => otherDoubts(facts).length;
const size: Cost = ({ diff }) => diff.sourceLines;

const isLarger = (one: AttemptFacts, other: AttemptFacts) => size(one) > size(other) * LARGER;

function least(all: AttemptFacts[], cost: Cost, factor = 1): AttemptFacts[] {
  const best = Math.min(...all.map(cost));
  return all.filter((each) => cost(each) <= best * factor);
}

const bestChecked = (all: AttemptFacts[]) => least(least(all, failedChecks), unverifiedChecks);

/** The attempts that the checks do not tell apart. Only these need each other's tests. */
export const levelOnChecks = (all: AttemptFacts[]) => bestChecked(least(all, unchanged));

type Keep = (standing: AttemptFacts[]) => AttemptFacts[];

function criteria(evidence: Evidence): [Criterion, Keep][] {
  // Where two attempts behave differently, a smaller diff does not say which one is right.
  const amongAlike =
    (cost: Cost, factor?: number): Keep =>
    (standing) =>
      standing.filter((facts) => {
        const own = behaviourOf(evidence, facts);
        const alike = standing.filter((other) => behaviourOf(evidence, other) === own);
        return least(alike, cost, factor).includes(facts);
      });
  return [
    ['change', (standing) => least(standing, unchanged)],
    ['checks', bestChecked],
    ['tests', (standing) => bestOnTests(evidence, standing)],
    ['gaming', (standing) => least(standing, gaming)],
    ['reproduced', (standing) => least(standing, unreproduced)],
    ['base', (standing) => bestAgainstBase(evidence, standing, isLarger)],
    ['doubts', amongAlike(doubts)],
    ['diff', amongAlike(size, LARGER)],
    [
      'duplicate',
      (standing) => standing.filter((each) => standing.find((o) => o.tree === each.tree) === each),
    ],
  ];
}

/** Orders what the criteria leave level, by evidence too weak to decide. The tree's id is the last resort. */
function byWeakerEvidence(evidence: Evidence) {
  const failures = (facts: AttemptFacts) => failuresOn(evidence, facts);
  const costs: Cost[] = [
    failedChecks,
    (facts) => failures(facts).find(({ author }) => author === 'tester')?.failed ?? 0,
    (facts) => failures(facts).length + Number(breaksOldTests(facts)),
    gaming,
    unreproduced,
    doubts,
    size,
  ];
  return (a: AttemptFacts, b: AttemptFacts) =>
    costs.map((cost) => cost(a) - cost(b)).find(Boolean) ??
    (a.tree === b.tree ? a.attempt - b.attempt : a.tree < b.tree ? -1 : 1);
}

export function choose(evidence: Evidence): Choice {
  let standing = evidence.attempts.toSorted(byWeakerEvidence(evidence));
  const dropped: Choice['dropped'] = [];
  for (const [by, keep] of criteria(evidence)) {
    const kept = keep(standing);
    const losers = standing.filter((each) => !kept.includes(each));
    dropped.unshift(...losers.map(({ attempt }) => ({ attempt, by })));
    standing = kept;
  }

  const best = standing.map(({ attempt }) => attempt);
  const ranking = [...best, ...dropped.map(({ attempt }) => attempt)];
  if (best.length > 1) {
    const behaviours = new Set(standing.map((each) => behaviourOf(evidence, each)));
    const why = behaviours.size > 1 ? 'disagree' : 'alike';
    return { ranking, winner: null, tied: best, reason: { kind: 'tie', why }, dropped };
  }
  const last = dropped.find(({ by }) => by !== 'duplicate') ?? dropped[0];
  const reason: Reason = last
    ? { kind: 'won', by: last.by }
    : { kind: best.length > 0 ? 'alone' : 'none' };
  return { ranking, winner: best[0] ?? null, tied: [], reason, dropped };
}
