// Which run a person means by the start of an id, or by none.
import { hasArrived, isWatched } from '../landing/delivery.js';
import { hasBranch, hasEnded, type RunStatus } from '../run/status.js';
import { familyOf } from './holds.js';

/** A sub-issue is meant only by a prefix that goes on past its lead's id. */
export function idsStartingWith(prefix: string, ids: string[]): string[] {
  if (ids.includes(prefix)) return [prefix];
  return ids.filter((id) => id.startsWith(prefix) && !id.slice(prefix.length).includes('.'));
}

const waitsAt = (run: RunStatus, kind: string) => run.gates.some((gate) => gate.kind === kind);
const isOpen = (run: RunStatus) => !run.parent && !hasEnded(run);

/** The runs that each use of an id can be for, and how to say that. */
export const RUN_USES = {
  read: { fits: (run) => !run.parent, text: 'exists' },
  steer: { fits: isOpen, text: 'is unfinished' },
  cancel: {
    fits: (run) => isOpen(run) || (isWatched(run.delivery) && familyOf(run) === run.id),
    text: 'is unfinished or watched',
  },
  plan: { fits: (run) => waitsAt(run, 'plan'), text: 'has a plan waiting' },
  gate: { fits: (run) => run.gates.length > 0, text: 'has a gate open' },
  condition: {
    fits: (run) =>
      !hasEnded(run) && !run.attempt && run.stopConditions.some(({ cleared }) => !cleared),
    text: 'has a stop condition open',
  },
  resume: {
    fits: ({ parent, state, pausing }) =>
      !parent && (pausing === true || ['paused', 'failed', 'cancelled'].includes(state)),
    text: 'can be resumed',
  },
  close: {
    fits: (run) => waitsAt(run, 'close') || (!run.parent && hasEnded(run) && run.worktree !== null),
    text: 'can be closed',
  },
  followUp: { fits: hasBranch, text: 'has a branch' },
  take: { fits: (run) => run.attempts !== undefined, text: 'has attempts' },
  land: {
    fits: (run) =>
      hasBranch(run) && !hasArrived(run.delivery) && run.delivery?.state !== 'watching',
    text: 'has a branch to land',
  },
} satisfies Record<string, { fits: (run: RunStatus) => boolean; text: string }>;

export type RunUse = keyof typeof RUN_USES;

/** The runs that a command with no id can be for. `runs` has the newest first. */
export function runsFor(use: RunUse, runs: RunStatus[]): RunStatus[] {
  const fitting = runs.filter(RUN_USES[use].fits);
  if (use === 'read' && fitting.some(isOpen)) return fitting.filter(isOpen);
  if (use !== 'land' && use !== 'followUp' && use !== 'take') return fitting;
  // Any run of a branch stands for that branch.
  const families = fitting.map(familyOf);
  return fitting.filter((run, index) => families.indexOf(familyOf(run)) === index);
}
