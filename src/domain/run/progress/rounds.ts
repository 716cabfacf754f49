// The rules of the implement, review and verify cycle.
import type { Finding, Implementation, Review } from '../../handoffs/handoffs.js';
import type { SentBack } from '../../team/team.js';
import { firstOf, lines, oneLine, plural, someOf } from '../../text.js';
import { jsonBytes } from '../../json.js';
import { isSameFailure } from '../../verdicts/baseline.js';
import { type Feedback, feedbackIn, type Verdicts } from '../../verdicts/judges.js';
import { type Doubt, doubtKey, secretsVerdict } from '../../verdicts/proof.js';
import {
  checksThat,
  type CheckVerdict,
  describeCheck,
  namedIn,
} from '../../verdicts/verification.js';
import type { Committed } from '../checkout.js';
import { type DoubtsState, newDoubts, openDoubts, wrongTestsIn } from './doubts.js';
import type { Checkpoint } from '../spec.js';

export interface Round extends Partial<Verdicts> {
  /** The stop condition that the implementer has reached. */
  stoppedAt?: { id: string; situation: string };
  implementation?: Implementation;
  candidate?: Checkpoint;
  /** Who made the candidate, when it was not the implementer. */
  editedBy?: 'person' | 'hook' | 'tester';
  /** Why the lead returned the last candidate. */
  sentBack?: SentBack;
  /** Files outside a sub-issue's own, and whether the implementer insists on them. */
  trespass?: { paths: string[]; why: string | null; refused: boolean };
  committed?: Committed;
  /** What a person decided about the checks that could not verify the candidate. */
  unverified?: 'accept' | 'repair';
  /** The doubts of the round before that this round's implementer is given. */
  doubtsGiven?: Doubt[];
  /** What a person decided about the doubts that remained. */
  doubtful?: 'accept' | 'repair';
  hookFailure?: CheckVerdict;
}

/** What a replacement reviewer needs to know of a past round. */
export interface Exchange {
  round: number;
  fixes: Implementation['fixes'];
  verdict: Review['verdict'];
  findings: Finding[];
  rulings: Review['rulings'];
  nits: string[];
  /** The checks and hooks that failed in that round. */
  failed: string[];
}

export interface RoundsState extends DoubtsState {
  round: number;
  roundCap: number;
  current: Round;
  /** The last round that was judged. */
  previous: Round | null;
  exchanges: Exchange[];
  /** Tests that no longer run, with the reviewer's consent. */
  excusedTests: string[];
  /** Whether this round was asked for by a person, who may want the same tree judged again. */
  requested: boolean;
  escalated: boolean;
  /** Whether the tester's sound tests have been added to the work. */
  testsJoined?: boolean;
  /** The implementer's latest answer to each comment of a review, by its id. */
  replies?: Record<string, string>;
}

type Excused = Pick<RoundsState, 'excusedTests'>;

const EXCHANGES_BYTES = 400_000;
const LISTED_OPEN = 8;

export function withCurrent(rounds: RoundsState, change: Round): RoundsState {
  return { ...rounds, current: { ...rounds.current, ...change } };
}

/** What the implementer must answer for: everything that the last judged round found. */
export function feedbackOf(round: Round | null): Feedback {
  const { findings, checks } = feedbackIn(round ?? {});
  if (round?.unverified === 'repair') checks.push(...checksThat('unverified', round.verification));
  if (round?.hookFailure) checks.push(round.hookFailure);
  return { findings, checks };
}

/** Tests that no longer run, and on which the reviewer has yet to rule. */
export function unexcusedTests({ excusedTests }: Excused, round: Round | null): string[] {
  const { vanished = [], dropped = [], unlistedBlob } = round?.verification ?? {};
  // A verification of format 1 has only the count at a list's end to stand for the rest.
  const ids = [vanished, dropped].flatMap((list) => (unlistedBlob ? namedIn(list) : list));
  return ids.filter((id) => !excusedTests.includes(id));
}

/** The blob that names those that are too many to list. A ruling holds for exactly that set. */
export function unexcusedBlob({ excusedTests }: Excused, round: Round): string | undefined {
  const blob = round.verification?.unlistedBlob;
  return blob && !excusedTests.includes(blob) ? blob : undefined;
}

/** Whether an agent has said that it takes a person to go on. */
export function isBlocked({ implementation, editedBy, review }: Round): boolean {
  const steps = editedBy ? [] : (implementation?.steps ?? []);
  return review?.verdict === 'blocked' || steps.some((step) => step.status === 'blocked');
}

/** Whether the implementer had only doubts to answer, and has kept its change as it was. */
export function standsByChange({ current, previous }: Pick<RoundsState, 'current' | 'previous'>) {
  const { findings, checks } = feedbackOf(previous);
  const unchanged = current.candidate?.tree === previous?.candidate?.tree;
  return unchanged && Boolean(current.doubtsGiven) && findings.length + checks.length === 0;
}

/** Why a candidate is not worth judging, or null when it is. */
export function whyNotJudge(
  { current, previous, requested }: RoundsState,
  ...starts: Checkpoint[]
): string | null {
  const work = current.editedBy ? undefined : current.implementation;

  const blocked = work?.steps.filter((step) => step.status === 'blocked') ?? [];
  if (work && blocked.length > 0) {
    const steps = blocked.map(
      ({ id, note }) => `step ${id}: ${oneLine(note || work.summary, 600)}`,
    );
    return `The implementer is blocked at ${someOf(steps)}`;
  }
  if (starts.some(({ tree }) => tree === current.candidate?.tree)) {
    return `Nothing was changed, so there is nothing to commit.${work ? ` The implementer says: ${oneLine(work.summary, 600)}` : ''}`;
  }

  const unchanged = current.candidate?.tree === previous?.candidate?.tree;
  const disputes = work?.fixes.some((fix) => fix.status === 'disputed');
  const reworded =
    previous?.hookFailure && work?.commitMessage !== previous.implementation?.commitMessage;
  const hasReason = disputes || reworded || requested || standsByChange({ current, previous });
  if (unchanged && !hasReason) {
    const { findings, checks } = feedbackOf(previous);
    const open = [
      ...findings.map(({ id }) => `finding ${id}`),
      ...checks.map(({ name, detail }) => `${name} (${detail})`),
    ];
    return `The implementer left the tree unchanged. Still open: ${someOf(open)}.`;
  }
  return null;
}

/** Why another round like the last would not help, or null when it may. */
export function whyStuck({ current, previous, round, roundCap }: RoundsState): string | null {
  if (current.review?.verdict === 'blocked') {
    return `The reviewer says that more rounds cannot mend this: ${oneLine(current.review.summary, 600)}`;
  }
  const repeated = current.review?.findings.find(({ id }) =>
    previous?.review?.findings.some((earlier) => earlier.id === id),
  );
  if (repeated) {
    return `Finding ${repeated.id} is open in two reviews running: ${oneLine(repeated.problem, 600)}`;
  }
  const stillRed = (current.verification?.newFailures ?? []).filter((id) =>
    previous?.verification?.newFailures.includes(id),
  );
  if (stillRed.length > 0) return `Red in two rounds running: ${someOf(stillRed)}.`;
  if (round < roundCap) return null;
  const open = firstOf(openIn(current), LISTED_OPEN).map((each) => `- ${each}`);
  return lines(
    `The run has used its ${plural(round, 'round')}.`,
    open.length > 0 && 'Still open:',
    ...open,
  );
}

/** What keeps a round from its commit, a line for each thing. */
function openIn(round: Round): string[] {
  const { findings, checks } = feedbackOf(round);
  return [
    ...findings.map(
      ({ id, path, line, problem }) =>
        `${id} at ${path}${line ? `:${line}` : ''}: ${oneLine(problem, 300)}`,
    ),
    ...checks.map(
      ({ name, detail, failures: [first] }) =>
        `${name} failed (${detail})${first ? `: ${oneLine(first.id)}` : ''}`,
    ),
  ];
}

/** The two-round rule for what has no test to name: a set-up, a hook, a script's exit code. */
export function failsAsBefore({ current, previous }: RoundsState): string | null {
  const alike = (now: CheckVerdict, then: CheckVerdict) =>
    now.name === 'setup' ||
    (now.failures.length > 0
      ? now.failures.some(({ id }) => then.failures.some((earlier) => earlier.id === id))
      : now.detail === then.detail && isSameFailure(now.output, then.output));
  const failed = (round: Round | null) => [
    ...checksThat('failed', round?.verification),
    ...secretsVerdict(round?.proof),
    ...(round?.hookFailure ? [round.hookFailure] : []),
  ];
  const before = failed(previous);
  const check = failed(current).find((now) =>
    before.some((then) => then.name === now.name && alike(now, then)),
  );
  return check ? `${check.name} has failed in two rounds running.\n${describeCheck(check)}` : null;
}

/** Files the current round away, and opens the next with what is already known of it. */
export function nextRound(rounds: RoundsState, next: Round = {}): RoundsState {
  const { round, current } = rounds;
  const opened = { ...rounds, current: next, round: round + 1 };
  if (!current.review) return opened;

  const { verdict, findings, rulings, nits } = current.review;
  const failed = feedbackOf(current).checks.map(({ name, detail }) => `${name} (${detail})`);
  const fixes = current.editedBy ? [] : (current.implementation?.fixes ?? []);
  const exchanges = [
    ...rounds.exchanges,
    { round, fixes, verdict, findings, rulings, nits, failed },
  ];
  while (jsonBytes(exchanges) > EXCHANGES_BYTES) exchanges.shift();
  const filed = { ...opened, exchanges, previous: current };
  return current.proof ? { ...filed, ...withDoubtsGiven(rounds, next) } : filed;
}

/** For another change than the one judged so far. Only the rulings on the tester's tests still hold. */
export function startOver(rounds: RoundsState, round: number, limit: number): RoundsState {
  return {
    round,
    roundCap: round + limit - 1,
    current: {},
    previous: null,
    exchanges: [],
    excusedTests: [],
    requested: false,
    escalated: false,
    wrongTests: wrongTestsIn(rounds, rounds.current),
  };
}

/** Each doubt goes to the implementer once, unless a person sends it back. */
function withDoubtsGiven(rounds: RoundsState, next: Round): Partial<RoundsState> {
  const { current, raisedDoubts = [] } = rounds;
  const wrongTests = wrongTestsIn(rounds, current);
  const doubts = (current.doubtful === 'repair' ? openDoubts : newDoubts)(rounds, current);
  if (next.editedBy || doubts.length === 0) return { wrongTests };
  return {
    wrongTests,
    current: { ...next, doubtsGiven: doubts },
    raisedDoubts: [...new Set([...raisedDoubts, ...doubts.map(doubtKey)])],
  };
}
