import { ChildWorkflowCancellationType, ParentClosePolicy, startChild } from '@temporalio/workflow';
import { summaryOf } from '../../domain/render/details.js';
import { searchAttributesOf } from '../../domain/render/search-attributes.js';
import { workflowTaskSeconds } from '../../domain/run/fleet.js';
import type { Lease } from '../../domain/run/spec.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import { AT_THE_START, type RunStatus, statusOf } from '../../domain/run/status.js';
import { isSearchable } from '../runtime/status/visibility.js';
import { RUN_WORKFLOW } from '../signals.js';

/** Starts a sub-issue or an attempt on its parent's host. It ends when its parent does. */
export function startChildRun(input: RunInput, lease: Lease | null, title: string) {
  const { spec } = input;
  const status = statusOf(spec, initialState(input), AT_THE_START);
  return startChild<(input: RunInput) => Promise<RunStatus>>(RUN_WORKFLOW, {
    workflowId: spec.id,
    args: [{ ...input, lease: lease ?? undefined }],
    memo: { status },
    typedSearchAttributes: isSearchable() ? searchAttributesOf(status) : undefined,
    workflowTaskTimeout: workflowTaskSeconds(spec) * 1000,
    staticSummary: summaryOf(title),
    cancellationType: ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED,
    parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
  });
}
