import type { Fit } from './facts.js';

/** Whether the base has to be merged in, from what the forge says and from what git has found. */
export function whyItMisfits(
  said: Fit,
  found: { conflicts: boolean; isBehind: boolean },
  forge: { reportsFalseConflicts: boolean },
): 'conflicts' | 'behind' | null {
  if (found.conflicts) return 'conflicts';
  // A merge also ends a conflict that only the forge sees, but it costs a run and the approvals.
  const isAsked = said === 'behind' || (said === 'conflicts' && !forge.reportsFalseConflicts);
  return found.isBehind && isAsked ? 'behind' : null;
}
