// The rules of the implement, review and verify cycle.
import { isSameFailure } from '../verdicts/baseline.js';
import type { Finding } from '../handoffs/handoffs.js';
import type { RunSpec } from './spec.js';
import type { Round, RunState } from './state.js';
import { oneLine, plural, someOf } from '../text.js';
import { checksThat, type CheckVerdict, describeCheck, namedIn } from '../verdicts/verification.js';

const EXCHANGES_BYTES = 400_000;

/** What the implementer must answer for: everything that the last judged round found. */
export function feedbackOf(round: Round | null): { findings: Finding[]; checks: CheckVerdict[] } {
  return {
    findings: round?.review?.findings ?? [],
    checks: [
      ...checksThat('failed', round?.verification),
      ...(round?.unverified === 'repair' ? checksThat('unverified', round.verification) : []),
      ...(round?.hookFailure ? [round.hookFailure] : []),
    ],
  };
}

/** Whether the reviewer approved, and no check failed on, the very tree of the candidate. */
export function isSound({ candidate, review, verification }: Round): boolean {
  return (
    review?.verdict === 'approved' &&
    review.tree === candidate?.tree &&
    verification?.tree === candidate.tree &&
    checksThat('failed', verification).length === 0
  );
}

/** Tests that no longer run, and on which the reviewer has yet to rule. */
export function unexcusedTests(state: RunState, round: Round | null = state.current): string[] {
  const { vanished = [], dropped = [], unlistedBlob } = round?.verification ?? {};
  // A verification of format 1 has only the count at a list's end to stand for the rest.
  const ids = [vanished, dropped].flatMap((list) => (unlistedBlob ? namedIn(list) : list));
  return ids.filter((id) => !state.excusedTests.includes(id));
}

/** The blob that names those that are too many to list. A ruling holds for exactly that set. */
export function unexcusedBlob({ current, excusedTests }: RunState): string | undefined {
  const blob = current.verification?.unlistedBlob;
  return blob && !excusedTests.includes(blob) ? blob : undefined;
}

/** Whether an agent has said that it takes a person to go on. */
export function isBlocked({ implementation, editedBy, review }: Round): boolean {
  const steps = editedBy ? [] : (implementation?.steps ?? []);
  return review?.verdict === 'blocked' || steps.some((step) => step.status === 'blocked');
}

/** Why a candidate is not worth judging, or null when it is. */
export function whyNotJudge(spec: RunSpec, state: RunState): string | null {
  const { current, previous } = state;
  const work = current.editedBy ? undefined : current.implementation;

  const blocked = work?.steps.filter((step) => step.status === 'blocked') ?? [];
  if (work && blocked.length > 0) {
    const steps = blocked.map(
      ({ id, note }) => `step ${id}: ${oneLine(note || work.summary, 600)}`,
    );
    return `The implementer is blocked at ${someOf(steps)}`;
  }
  if (current.candidate?.tree === spec.base.tree) {
    return `Nothing was changed, so there is nothing to commit.${work ? ` The implementer says: ${oneLine(work.summary, 600)}` : ''}`;
  }

  const unchanged = current.candidate?.tree === previous?.candidate?.tree;
  const disputes = work?.fixes.some((fix) => fix.status === 'disputed');
  const reworded =
    previous?.hookFailure && work?.commitMessage !== previous.implementation?.commitMessage;
  if (unchanged && !disputes && !reworded && !state.requested) {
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
export function whyStuck({ current, previous, round, roundCap }: RunState): string | null {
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
  return round >= roundCap ? `The run has used its ${plural(round, 'round')}.` : null;
}

/** The two-round rule for what has no test to name: a set-up, a hook, a script's exit code. */
export function failsAsBefore({ current, previous }: RunState): string | null {
  const alike = (now: CheckVerdict, then: CheckVerdict) =>
    now.name === 'setup' ||
    (now.failures.length > 0
      ? now.failures.some(({ id }) => then.failures.some((earlier) => earlier.id === id))
      : now.detail === then.detail && isSameFailure(now.output, then.output));
  const failed = (round: Round | null) => [
    ...checksThat('failed', round?.verification),
    ...(round?.hookFailure ? [round.hookFailure] : []),
  ];
  const before = failed(previous);
  const check = failed(current).find((now) =>
    before.some((then) => then.name === now.name && alike(now, then)),
  );
  return check ? `${check.name} has failed in two rounds running.\n${describeCheck(check)}` : null;
}

/** Files the current round away, and opens the next with what is already known of it. */
export function startNextRound(state: RunState, next: Round): void {
  const { review, implementation, editedBy } = state.current;
  if (review) {
    const { verdict, findings, rulings, nits } = review;
    const failed = feedbackOf(state.current).checks.map(
      ({ name, detail }) => `${name} (${detail})`,
    );
    const fixes = editedBy ? [] : (implementation?.fixes ?? []);
    const { exchanges } = state;
    exchanges.push({ round: state.round, fixes, verdict, findings, rulings, nits, failed });
    while (JSON.stringify(exchanges).length > EXCHANGES_BYTES) exchanges.shift();
    state.previous = state.current;
  }
  state.current = next;
  state.round += 1;
}
