// When a paused run's checkouts are the person's to edit.
import { hasEnded, type RunStatus, treeOf, waitsForAttempts } from '../run/status.js';
import { someOf } from '../text.js';

const isOpen = (run: RunStatus) => !hasEnded(run) && !run.result;

/** Whether something under way, in the run or a sub-issue, has yet to finish. */
export function isStillWorking(run: RunStatus): boolean {
  if (!isOpen(run)) return false;
  // Such a sub-issue is its lead's until the gate is answered, however long that takes.
  const heldByGate = ({ stage }: RunStatus) => stage === 'integrate' && run.gates.length > 0;
  return (
    run.state === 'running' ||
    run.pausing === true ||
    run.children.some((child) => !heldByGate(child) && isStillWorking(child))
  );
}

/** What a person who has paused a run needs to know before they edit anything. */
export function pauseAdvice(run: RunStatus): string {
  if (hasEnded(run)) return `The run ended first (${run.state}).`;
  if (run.result) return 'The change is committed, so edits are no longer part of it.';
  if (isStillWorking(run)) {
    return `Not paused yet: it first finishes what is under way, at ${run.stage}. Do not edit the work checkout until it is paused.`;
  }
  if (run.verifies) return 'Paused. It takes no edits: it judges the change as it was.';
  if (run.template) return 'Paused. A panel takes no edits: any in its checkout are set aside.';

  const editable = treeOf(run).flatMap((each) =>
    each.state === 'paused' &&
    each.subIssues.length === 0 &&
    !waitsForAttempts(each) &&
    each.worktree
      ? `${each.worktree}${each.host ? ` on ${each.host}` : ''}`
      : [],
  );
  return [
    'Paused.',
    ...(run.subIssues.length > 0 ? ['A lead takes no edits of its own.'] : []),
    ...(editable.length > 0
      ? [`You may edit ${someOf(editable, 20)}: your edits are kept, and judged like the rest.`]
      : []),
  ].join(' ');
}
