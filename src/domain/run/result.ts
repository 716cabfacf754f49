// The summary of a finished run.
import type { DiffStat } from './checkout.js';
import type { RunState } from './state.js';
import { leads } from '../team/team.js';
import { firstOf, oneLine, someOf } from '../text.js';
import { checksThat } from '../verdicts/verification.js';
import { undeliveredIn } from './progress/steering.js';

export interface RunResult {
  subject: string;
  stat: DiffStat;
  /** False when no check, or not every check, vouches for the commit. */
  verified: boolean;
  unresolved: string[];
  /** What a person wrote in clearing a stop condition, when no agent had a turn after that. */
  unreadDecisions?: string[];
  /** A lead's account of every sub-issue, by key. */
  subIssues?: Record<'completed' | 'dropped' | 'blocked' | 'reassigned', string[]>;
  /** The combined review's decision on the documentation. */
  docs?: string;
}

const LISTED = 40;

export function accountOf({ team }: RunState): RunResult['subIssues'] {
  if (!team) return undefined;
  const those = (...states: string[]) =>
    team.members.filter(({ state }) => states.includes(state)).map(({ key }) => key);
  const below = (kind: 'dropped' | 'blocked') =>
    team.members.flatMap(({ key, offer, commit }) =>
      (commit ? (offer?.missing[kind] ?? []) : []).map((inner) => `${key}.${inner}`),
    );
  return {
    completed: those('integrated'),
    dropped: [...those('dropped'), ...below('dropped')],
    blocked: [...those('blocked', 'pending', 'failed'), ...below('blocked')],
    reassigned: team.members.flatMap(({ key, reassigned }) =>
      reassigned.length > 0 ? `${someOf(reassigned)} to ${key}` : [],
    ),
  };
}

/** `own` leaves out what a lead finds for itself, or is told in another way. */
export function unresolvedIn(state: RunState, extent: 'own' | 'all'): string[] {
  const { verification, implementation, review } = state.current;
  const named = (label: string, ids: string[] = []) =>
    ids.length > 0 ? [`${label}: ${someOf(ids, 10)}`] : [];
  const account = accountOf(state);
  const forTheTop = [
    ...named('Dropped', account?.dropped),
    ...named('Blocked, and never done', account?.blocked),
    ...(verification?.checks.length ? [] : ['Unverified: no check was run.']),
    ...checksThat('unverified', verification).map(
      ({ name, detail }) => `Unverified: ${name} (${detail})`,
    ),
    ...named('Red, as at the base', verification?.knownFailures),
    ...named('Flaky', verification?.flaky),
    ...named("Vanished, with the reviewer's consent", verification?.vanished),
    ...named("Red and then removed, with the reviewer's consent", verification?.dropped),
  ];
  return [
    ...undeliveredIn(state, state.team),
    ...(extent === 'all' ? forTheTop : []),
    ...(implementation?.steps ?? [])
      .filter((step) => step.status !== 'done')
      .map(({ id, status, note }) => `Step ${id} was ${status}${note ? `: ${note}` : '.'}`),
    ...(state.approval?.answers ?? [])
      .filter(({ assumed }) => assumed)
      .map(
        ({ question, answer }) => `No person answered "${question}", so it was taken as: ${answer}`,
      ),
    ...(leads(state, state.team) && !review?.docs
      ? ['The combined review did not say whether the docs need to change.']
      : []),
    ...(state.team?.members ?? []).flatMap(({ key, offer, commit }) =>
      commit ? (offer?.unresolved.map((line) => `${key}: ${line}`) ?? []) : [],
    ),
    ...(review?.nits ?? []).map((nit) => `Nit: ${nit}`),
  ];
}

function unreadDecisionsIn({ conditions, unreadDecisions }: RunState): string[] | undefined {
  return (
    unreadDecisions &&
    conditions.flatMap(({ id, cleared }) =>
      cleared && unreadDecisions.includes(id) ? `${id}: ${oneLine(cleared.decision, 300)}` : [],
    )
  );
}

export function resultOf(state: RunState): RunResult | null {
  if (!state.result) return null;
  const { verification, review } = state.current;
  return {
    subject: state.result.subject,
    stat: state.result.stat,
    verified:
      Boolean(verification?.checks.length) && checksThat('unverified', verification).length === 0,
    unresolved: firstOf(unresolvedIn(state, 'all'), LISTED).map((line) => oneLine(line, 1000)),
    unreadDecisions: unreadDecisionsIn(state),
    subIssues: accountOf(state),
    docs: review?.docs ? oneLine(review.docs.why, 1000) : undefined,
  };
}
