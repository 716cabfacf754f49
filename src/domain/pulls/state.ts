// What a pull request's watcher remembers, and how each event changes that.
import { choicesOf, type Gate } from '../gates/gate.js';
import type { Usage } from '../run/turns/usage.js';
import type { Ask } from './reviews.js';
import type { WatchTerms } from './terms.js';

/** What one follow-up is for. */
export type Work = { head: string; keys: string[] } & (
  | { kind: 'reviews'; asks: Ask[] }
  | { kind: 'ci'; jobs: string[] }
  /** `tip` is the base's. */
  | { kind: 'sync'; tip: string }
);

/** What Quintet's own checks and proof have found of a whole pull request, at one head. */
export interface Checked {
  run: string;
  commit: string;
  onto: string;
  failed: boolean;
  verified: boolean;
  doubts: string[];
}

/** Why a person is asked. */
export type Question =
  /** `blind`: the forge refuses to show the pull request. */
  | { about: 'limit' | 'trouble' | 'blind'; text: string }
  /** `run` found them. */
  | { about: 'doubts'; text: string; run: string };

/** What the watcher waits for. */
export interface Rest {
  onto: string;
  text: string;
  /** The run that is at work on the pull request. */
  run?: string;
  question?: Question;
}

interface Amounts {
  followUps: number;
  usd: number;
  tokens: number;
}

export interface WatchState {
  /** A key for each thing that is never to be done again. */
  handled: string[];
  /** The run that it has started, until that is done. One with no `work` only checks. */
  started?: { id: string; work?: Work };
  /** A follow-up whose answers have yet to be written. */
  owed?: { run: string; work: Work };
  checked?: Checked;
  /** A tester's, which no later check can find again. */
  lastingDoubts: string[];
  /** By each follow-up that it has started. */
  spent: Record<string, Omit<Amounts, 'followUps'>>;
  /** What had been spent when a person last said to go on. */
  forgiven: Amounts;
  /** Holds all work until a person answers. */
  trouble?: string;
  /** The forge's last refusal to merge. */
  refusal?: { head: string; text: string; count: number; retryAt: number };
  rest?: Rest;
  gate?: Gate;
  /** When the last gate opened, in milliseconds since 1970. */
  askedAt?: number;
  /** For the ids of gates, and of the runs that check a head. */
  counts: { gates: number; checks: number };
  warnings: string[];
}

export const KEYS = {
  begun: 'begun',
  /** It has been ready once. A person who makes it a draft again means it. */
  ready: 'ready',
  joined: (run: string, endedAt = '') => `joined ${run} ${endedAt}`,
  described: (run: string) => `described ${run}`,
  accepted: (run: string) => `accepted ${run}`,
  reminded: (gate: string) => `reminded ${gate}`,
  rerun: (head: string, job: string) => `rerun ${head} ${job}`,
  /** A result that a rerun is about to replace. */
  superseded: (jobId: string) => `superseded ${jobId}`,
  red: (head: string, job: string) => `red ${head} ${job}`,
  /** The branch that it has aimed at, after `count` others. */
  target: (count: number, onto: string) => `target ${count} ${onto}`,
  /** A review or a job that is about an earlier target. */
  outdated: (kind: 'review' | 'job', id: string | number) => `outdated ${kind} ${id}`,
  sync: (head: string, tip: string) => `sync ${head} ${tip}`,
};

const KEPT_WARNINGS = 10;
const LONGEST_MERGE_PAUSE_MS = 3_600_000;

export const newWatchState = (): WatchState => ({
  handled: [],
  lastingDoubts: [],
  spent: {},
  forgiven: { followUps: 0, usd: 0, tokens: 0 },
  counts: { gates: 0, checks: 0 },
  warnings: [],
});

export function withHandled(state: WatchState, keys: string[]): WatchState {
  return { ...state, handled: [...new Set([...state.handled, ...keys])] };
}

export function withWarning(state: WatchState, text: string): WatchState {
  return { ...state, warnings: [...new Set([...state.warnings, text])].slice(-KEPT_WARNINGS) };
}

/** Whether it has started this run, or has seen it end. */
export const knowsRun = ({ spent, handled }: WatchState, id: string) =>
  Object.hasOwn(spent, id) || handled.some((key) => key.startsWith(KEYS.joined(id)));

/** The branches that it has seen the pull request aim at, in order. */
export const targetsOf = ({ handled }: WatchState) =>
  handled.flatMap((key) => /^target \d+ (.*)$/.exec(key)?.[1] ?? []);

export function totalSpent({ spent }: WatchState): Amounts {
  const all = Object.values(spent);
  const sum = (field: 'usd' | 'tokens') => all.reduce((total, each) => total + each[field], 0);
  return { followUps: all.length, usd: sum('usd'), tokens: sum('tokens') };
}

/** What the next follow-ups may still use. */
export function leftToSpend(state: WatchState, terms: WatchTerms) {
  const [spent, { forgiven }] = [totalSpent(state), state];
  return {
    followUps: terms.followUps + forgiven.followUps - spent.followUps,
    usd: terms.budgetUsd + forgiven.usd - spent.usd,
    tokens: terms.budgetTokens && terms.budgetTokens + forgiven.tokens - spent.tokens,
  };
}

export function afterStart(state: WatchState, id: string, work?: Work): WatchState {
  const spent = work ? { ...state.spent, [id]: { usd: 0, tokens: 0 } } : state.spent;
  return { ...state, started: { id, work }, spent };
}

/** What the watcher needs to know of a run that has ended. */
export interface RunReport {
  id: string;
  /** Why it has not done its part, or null when it has. */
  shortfall: string | null;
  usage: Usage;
  /** Absent when it judged nothing, or less than the whole pull request. */
  checked?: Checked;
  /** Absent when the run cannot know them. */
  lastingDoubts?: string[];
}

export function afterRun(state: WatchState, report: RunReport): WatchState {
  const { id, shortfall, usage, checked, lastingDoubts = state.lastingDoubts } = report;
  const used = { usd: usage.costUsd ?? 0, tokens: usage.inputTokens + usage.outputTokens };
  const spent = Object.hasOwn(state.spent, id) ? { ...state.spent, [id]: used } : state.spent;
  const next = { ...state, spent, lastingDoubts };
  if (checked) {
    next.checked = { ...checked, doubts: [...new Set([...checked.doubts, ...lastingDoubts])] };
  }
  if (state.started?.id !== id) return next;
  // It stays the started run, because a person may resume it.
  if (shortfall) return { ...next, trouble: shortfall };
  const { work } = state.started;
  const owed = work && work.kind !== 'sync' ? { run: id, work } : undefined;
  return withHandled({ ...next, started: undefined, trouble: undefined, owed }, work?.keys ?? []);
}

export function afterRefusal(
  state: WatchState,
  refused: { head: string; text: string },
  { pollMs, now }: { pollMs: number; now: number },
): WatchState {
  const count = state.refusal?.head === refused.head ? state.refusal.count + 1 : 1;
  const pause = Math.min(pollMs * 2 ** count, Math.max(pollMs, LONGEST_MERGE_PAUSE_MS));
  return { ...state, refusal: { ...refused, count, retryAt: now + pause } };
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export const restsAlready = (state: WatchState, rest: Rest) => isSame(state.rest, rest);

/** A gate stays open for as long as its question stands, and closes by itself after that. */
export function afterRest(state: WatchState, rest: Rest, now: number): WatchState {
  const { question } = rest;
  if (!question) return { ...state, rest, gate: undefined };
  const before = state.rest?.question;
  // One bad token is refused in other words by each call.
  const isStillBlind = before?.about === 'blind' && question.about === 'blind';
  if (state.gate && (isStillBlind || isSame(before, question))) return { ...state, rest };
  const kind = question.about === 'doubts' ? 'merge' : 'watch';
  const gates = state.counts.gates + 1;
  const gate: Gate = {
    id: `${kind}-${gates}`,
    kind,
    text: question.text,
    choices: choicesOf(kind),
  };
  return { ...state, rest, gate, askedAt: now, counts: { ...state.counts, gates } };
}

/** An outage changes only what it says: an open question stays open. */
export const restDuring = ({ rest }: WatchState, text: string, onto = ''): Rest => ({
  onto: rest?.onto ?? onto,
  text,
  run: rest?.run,
  question: rest?.question,
});

/** After a person's `continue` or `accept` at the open gate. It grants only what that asked for. */
export function afterYes(state: WatchState): WatchState {
  const { rest } = state;
  if (!rest?.question) return state;
  const { question, onto } = rest;
  const next = { ...state, gate: undefined, rest: { onto, text: 'It goes on.' } };
  switch (question.about) {
    case 'limit':
      return { ...next, forgiven: totalSpent(state) };
    case 'trouble':
      return { ...next, trouble: undefined, started: undefined };
    case 'blind':
      // A move that the same token has failed is tried again. A run that has failed is asked about.
      return state.started ? next : { ...next, trouble: undefined };
    case 'doubts':
      return withHandled(next, [KEYS.accepted(question.run)]);
  }
}
