// Small signs of how things stand. Each has a shape or a word as well as a colour.
import { Check, Clock, X } from 'lucide-preact';
import type { RunStatus } from '../../../client/index.js';
import { hasEnded } from '../../../domain/run/status.js';
import { duration, plural } from '../../../domain/text.js';
import { dateOf, labelOf } from '../format.js';
import { useNow } from '../hooks.js';

export type Tone = 'busy' | 'warn' | 'good' | 'bad' | 'plain';

const TONES: Record<string, Tone> = {
  running: 'busy',
  ready: 'busy',
  queued: 'busy',
  watching: 'busy',
  conflicts: 'warn',
  waiting: 'warn',
  paused: 'warn',
  unverified: 'warn',
  needs_changes: 'warn',
  disputed: 'warn',
  doubtful: 'warn',
  unchecked: 'warn',
  done: 'good',
  integrated: 'good',
  landed: 'good',
  merged: 'good',
  approved: 'good',
  passed: 'good',
  fixed: 'good',
  proved: 'good',
  resolved: 'good',
  unresolved: 'bad',
  failed: 'bad',
  blocked: 'bad',
};

export const toneOf = (state: string): Tone => TONES[state] ?? 'plain';

/** The tone of a stage on a run's track. */
export const stageTone = (state: string, doubts: number): Tone =>
  state === 'done' && doubts > 0 ? 'warn' : toneOf(state);

/** The state of a run, a sub-issue, a review, a check or a proof. */
export function Pill({ state, label = labelOf(state) }: { state: string; label?: string }) {
  return <span class={`pill ${toneOf(state)}`}>{label}</span>;
}

/** A run's state. One that is done with a doubt does not look like a plain success. */
export function StatePill({ state, doubts }: { state: RunStatus['state']; doubts: number }) {
  if (state !== 'done' || doubts === 0) return <Pill state={state} />;
  return <Pill state="doubtful" label={`Done, with ${plural(doubts, 'doubt')}`} />;
}

export function Tick({ pass }: { pass: boolean }) {
  return (
    <span class={`tick ${pass ? 'good' : 'bad'}`} role="img" aria-label={pass ? 'Yes' : 'No'}>
      {pass ? <Check /> : <X />}
    </span>
  );
}

function Since({ at }: { at: string }) {
  return <>{duration(useNow() - Date.parse(at))}</>;
}

export function Elapsed({ run }: { run: Pick<RunStatus, 'state' | 'startedAt' | 'endedAt'> }) {
  const { startedAt, endedAt } = run;
  if (hasEnded(run) && !endedAt) return null;
  return (
    <span
      class="fact"
      // Only when it is wanted, since a page has hundreds of these.
      onPointerEnter={({ currentTarget }) => (currentTarget.title = `Started ${dateOf(startedAt)}`)}
    >
      <Clock />
      {endedAt ? duration(Date.parse(endedAt) - Date.parse(startedAt)) : <Since at={startedAt} />}
    </span>
  );
}
