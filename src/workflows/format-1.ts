// What keeps the histories of the first release replaying.
import { patched } from '@temporalio/workflow';
import { pick } from '../domain/pick.js';
import type { RunStatus } from '../domain/run/status.js';
import type { StepState } from '../domain/run/steps.js';

/** False only while replaying what the first release did. Such a run then goes on as a new one would. */
export const isCurrent = () => patched('format-2');

/** That release itself had two versions of these. */
export const hasPatch = (id: 'pausing' | 'known-green') => isCurrent() || patched(id);

/** That release spent one `await` on each stage that a run did not need, which decides the order of commands. */
export function skippingStages({ checkout, planning }: StepState): object | Promise<object> {
  if (!planning.exploration && !planning.plan) return {};
  const explored = Promise.resolve({});
  return planning.approval && !checkout.result ? explored.then(() => ({})) : explored;
}

const STATUS_FIELDS = [
  ...(['state', 'pausing', 'stage', 'gates', 'waitingUntil', 'error', 'description'] as const),
  ...(['base', 'branch', 'worktree', 'host', 'commit', 'planRevision', 'round'] as const),
  ...(['stopConditions', 'verification', 'usageByRole', 'warnings', 'result', 'github'] as const),
];

/** That release wrote its status whenever this changed. Later fields must not add a write. */
export const format1StatusKey = (status: RunStatus) => JSON.stringify(pick(status, STATUS_FIELDS));
