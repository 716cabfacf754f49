// What a watcher does next, from what it remembers and what it sees.
import type { BranchRun } from '../follow-up/inheritance.js';
import type { Authority } from '../forge/authority.js';
import { lines, oneLine, plural, printable, someOf } from '../text.js';
import { type CiVerdict, judgeCi } from './ci.js';
import type { Job, Review } from './facts.js';
import { consentTo, openAsks, settledBefore } from './reviews.js';
import {
  type Checked,
  KEYS,
  leftToSpend,
  type Question,
  type Rest,
  targetsOf,
  totalSpent,
  type WatchState,
  type Work,
} from './state.js';
import type { WatchTerms } from './terms.js';

/** An open pull request, at one moment. */
export interface PullSnapshot {
  now: number;
  head: string;
  onto: string;
  draft: boolean;
  /** With the base's tip, when that has to be merged in. */
  misfit: { why: 'conflicts' | 'behind'; tip: string } | null;
  /** Of `head` alone, so a result for an older head is never seen. */
  jobs: Job[];
  baseJobs: Job[];
  /** Only those that are trusted. */
  reviews: Review[];
  /** Quintet's runs on it. */
  runs: BranchRun[];
}

export type Move =
  | { kind: 'rest'; rest: Rest }
  /** Takes in what an ended run has done. */
  | { kind: 'join'; run: string; keys: string[] }
  | { kind: 'note' | 'markReady' | 'remind'; keys: string[] }
  | { kind: 'answer'; run: string; work: Work }
  /** `lastingDoubts` hold whatever that run has found. */
  | { kind: 'describe'; run: string; lastingDoubts: string[]; keys: string[] }
  | { kind: 'rerun'; head: string; job: Pick<Job, 'id' | 'name'> }
  | { kind: 'followUp'; work: Work }
  | { kind: 'check' | 'merge'; head: string }
  | { kind: 'end'; onto: string; mergedAs: string | null };

export interface WatchSettings {
  terms: WatchTerms;
  allow: Authority[];
}

interface Situation extends WatchSettings {
  state: WatchState;
  snapshot: PullSnapshot;
  ci: CiVerdict;
  isHandled: (key: string) => boolean;
}

const short = (commit: string) => commit.slice(0, 7);
const names = (all: string[]) => someOf(all.map((name) => oneLine(printable(name), 80)));
const jobNames = (jobs: Job[]) => names(jobs.map(({ name }) => name));

function rest({ snapshot }: Situation, text: string, more: Partial<Rest> = {}): Move {
  return { kind: 'rest', rest: { onto: snapshot.onto, text, ...more } };
}

const ask = (now: Situation, question: Question) =>
  rest(now, question.text.split('\n', 1).join(), { question });

function purposeOf(work: Work, onto: string): string {
  if (work.kind === 'sync') return `merge ${onto} into it`;
  return work.kind === 'ci' ? `mend ${names(work.jobs)}` : 'address a review';
}

/** A forge keeps approvals and CI's results when the target changes, though the change is now another. */
function aboutTarget({ state, snapshot }: Situation): Move | undefined {
  const known = targetsOf(state);
  const before = known.at(-1) ?? state.checked?.onto;
  if (before === snapshot.onto) return undefined;
  const outdated = [
    ...snapshot.reviews.map(({ id }) => KEYS.outdated('review', id)),
    ...snapshot.jobs.map(({ id }) => KEYS.outdated('job', id)),
  ];
  const keys = [KEYS.target(known.length, snapshot.onto), ...(before ? outdated : [])];
  return { kind: 'note', keys };
}

/** Runs take turns, and what one has done is taken in before anything is decided. */
function aboutRuns(now: Situation): Move | undefined {
  const { state, snapshot, isHandled } = now;
  const [ended] = snapshot.runs
    .filter((run) => run.state !== 'open' && !isHandled(KEYS.joined(run.id, run.endedAt)))
    .sort((a, b) => (a.endedAt ?? '').localeCompare(b.endedAt ?? ''));
  if (state.owed) return { kind: 'answer', ...state.owed };
  if (ended) return { kind: 'join', run: ended.id, keys: [KEYS.joined(ended.id, ended.endedAt)] };
  const run = snapshot.runs.find((each) => each.state === 'open')?.id;
  if (!run) return undefined;
  const own = state.started?.id === run ? state.started : undefined;
  const purpose = own?.work ? purposeOf(own.work, snapshot.onto) : own && 'check its head';
  return rest(now, `${run} is at work${purpose ? `, to ${purpose}` : ''}.`, { run });
}

function bookkeeping(now: Situation): Move | undefined {
  const { state, snapshot, allow, isHandled } = now;
  if (!isHandled(KEYS.begun)) {
    return { kind: 'note', keys: [KEYS.begun, ...settledBefore(snapshot.head, snapshot.reviews)] };
  }
  if (!snapshot.draft && !isHandled(KEYS.ready)) return { kind: 'note', keys: [KEYS.ready] };
  const run = state.checked?.run;
  if (!run || !allow.includes('pr') || isHandled(KEYS.described(run))) return undefined;
  return { kind: 'describe', run, lastingDoubts: state.lastingDoubts, keys: [KEYS.described(run)] };
}

function followUp(now: Situation, work: Work): Move {
  const { state, terms, snapshot } = now;
  const [left, spent] = [leftToSpend(state, terms), totalSpent(state)];
  const used =
    (left.followUps <= 0 && `It has had ${plural(spent.followUps, 'follow-up')}`) ||
    (left.usd <= 0 && `Its follow-ups have cost $${spent.usd.toFixed(2)}`) ||
    (left.tokens !== null && left.tokens <= 0 && `Its follow-ups have used ${spent.tokens} tokens`);
  if (!used) return { kind: 'followUp', work };
  const text = `${used}, which is the limit. The next would ${purposeOf(work, snapshot.onto)}.`;
  return ask(now, { about: 'limit', text });
}

function sync(now: Situation, why: 'conflicts' | 'behind'): Move | undefined {
  const { head, misfit } = now.snapshot;
  if (misfit?.why !== why || now.isHandled(KEYS.sync(head, misfit.tip))) return undefined;
  return followUp(now, {
    kind: 'sync',
    head,
    tip: misfit.tip,
    keys: [KEYS.sync(head, misfit.tip)],
  });
}

function aboutReviews(now: Situation): Move | undefined {
  const asks = openAsks(now.snapshot.reviews, now.isHandled);
  if (asks.length === 0) return undefined;
  const keys = asks.flatMap((each) => each.keys);
  return followUp(now, { kind: 'reviews', head: now.snapshot.head, asks, keys });
}

function aboutRedCi(now: Situation): Move | undefined {
  const { snapshot, ci, isHandled } = now;
  const { head } = snapshot;
  const red = ci.failed.filter(({ name }) => !isHandled(KEYS.red(head, name)));
  if (red.length === 0) return undefined;
  // A forge reruns nothing while its other jobs run, and one follow-up can mend them all.
  const isRunning = (job: Job) =>
    job.rerunnable && (job.state === 'pending' || isHandled(KEYS.superseded(job.id)));
  if (snapshot.jobs.some(isRunning)) {
    return rest(now, `${jobNames(red)} failed. It waits for the rest of CI.`);
  }
  const job = red.find(({ rerunnable, name }) => rerunnable && !isHandled(KEYS.rerun(head, name)));
  if (job) return { kind: 'rerun', head, job: { id: job.id, name: job.name } };
  const jobs = red.map(({ name }) => name);
  return followUp(now, { kind: 'ci', head, jobs, keys: jobs.map((name) => KEYS.red(head, name)) });
}

function whyNotGreen({ failed, inherited, awaited }: CiVerdict, onto: string): string {
  if (failed.length > 0) return `${jobNames(failed)} is red, and the follow-up changed nothing.`;
  if (awaited.length > 0) return `It waits for CI: ${names(awaited)}.`;
  if (inherited.length > 0) return `${jobNames(inherited)} is red, as it is on ${onto}.`;
  return 'It waits for CI to report.';
}

function reservations({ verified, doubts }: Checked): string | null {
  if (doubts.length > 0) return `has ${plural(doubts.length, 'doubt')}`;
  return verified ? null : 'is unverified';
}

function towardsMerge(now: Situation, checked: Checked): Move {
  const { state, snapshot, allow, ci, isHandled } = now;
  const { head, onto, misfit } = snapshot;
  if (checked.failed) return rest(now, `Quintet's checks fail on ${short(head)}.`);
  if (misfit) return rest(now, `It does not fit ${onto}, and a merge of that has not helped.`);
  if (!ci.isGreen) return rest(now, whyNotGreen(ci, onto));
  const outdated = snapshot.jobs.filter(({ id }) => isHandled(KEYS.outdated('job', id)));
  if (outdated.length > 0) {
    return rest(
      now,
      `Its target is now ${onto}, so it waits for ${jobNames(outdated)} to run again.`,
    );
  }
  const reserved = reservations(checked);
  if (snapshot.draft) {
    if (reserved) return rest(now, `It stays a draft, because ${short(head)} ${reserved}.`);
    const marks = allow.includes('pr') && !isHandled(KEYS.ready);
    return marks
      ? { kind: 'markReady', keys: [KEYS.ready] }
      : rest(now, 'CI is green. It is a draft until a person marks it ready.');
  }

  const reviews = snapshot.reviews.map((review) =>
    isHandled(KEYS.outdated('review', review.id)) ? { ...review, commit: null } : review,
  );
  const { objectors, isApproved } = consentTo(head, reviews);
  if (objectors.length > 0) return rest(now, `It waits for ${names(objectors)} to review again.`);
  if (!isApproved) return rest(now, `CI is green. It waits for an approval of ${short(head)}.`);
  if (!allow.includes('merge')) return rest(now, 'It is green and approved, and yours to merge.');
  if (reserved && !isHandled(KEYS.accepted(checked.run))) {
    const text = lines(
      `It is green and approved, but ${short(head)} ${reserved}.`,
      ...checked.doubts,
    );
    return ask(now, { about: 'doubts', text, run: checked.run });
  }
  const { refusal } = state;
  if (refusal?.head === head && snapshot.now < refusal.retryAt) return rest(now, refusal.text);
  return { kind: 'merge', head };
}

function aboutHead(now: Situation): Move {
  const { checked } = now.state;
  const { head, onto } = now.snapshot;
  const isChecked = checked?.commit === head && checked.onto === onto;
  return isChecked ? towardsMerge(now, checked) : { kind: 'check', head };
}

/** One for each gate that has been open for `remindMs`. */
export function dueReminder(state: WatchState, remindMs: number | null, now: number) {
  const { gate, askedAt = now, handled } = state;
  if (!gate || remindMs === null || now < askedAt + remindMs) return undefined;
  const key = KEYS.reminded(gate.id);
  return handled.includes(key) ? undefined : ({ kind: 'remind', keys: [key] } satisfies Move);
}

export function nextMove(state: WatchState, snapshot: PullSnapshot, settings: WatchSettings): Move {
  const handled = new Set(state.handled);
  const ci = judgeCi(snapshot.jobs, snapshot.baseJobs, settings.terms.jobs);
  const now = { ...settings, state, snapshot, ci, isHandled: (key: string) => handled.has(key) };
  return (
    aboutTarget(now) ??
    aboutRuns(now) ??
    bookkeeping(now) ??
    (state.trouble ? ask(now, { about: 'trouble', text: state.trouble }) : undefined) ??
    sync(now, 'conflicts') ??
    aboutReviews(now) ??
    sync(now, 'behind') ??
    aboutRedCi(now) ??
    aboutHead(now)
  );
}
