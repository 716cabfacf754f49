import { ParentClosePolicy, startChild, WorkflowIdReusePolicy } from '@temporalio/workflow';
import { summaryOf } from '../../domain/render/details.js';
import { searchAttributesOf } from '../../domain/render/search-attributes.js';
import { workflowTaskSeconds } from '../../domain/run/fleet.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import { AT_THE_START, statusOf } from '../../domain/run/status.js';
import { RUN_WORKFLOW, VERIFY_WORKFLOW } from '../signals.js';

export function childOptionsFor(input: RunInput, searchable: boolean) {
  const status = statusOf(input.spec, initialState(input), AT_THE_START);
  return {
    workflowId: status.id,
    args: [input],
    memo: { status },
    typedSearchAttributes: searchable ? searchAttributesOf(status) : undefined,
    workflowTaskTimeout: workflowTaskSeconds(input.spec) * 1000,
    staticSummary: summaryOf(status.description),
    workflowIdReusePolicy: WorkflowIdReusePolicy.REJECT_DUPLICATE,
  };
}

/** Starts a run that outlives the workflow that starts it. */
export async function startRun(input: RunInput, searchable: boolean): Promise<void> {
  await startChild(input.spec.verify ? VERIFY_WORKFLOW : RUN_WORKFLOW, {
    ...childOptionsFor(input, searchable),
    parentClosePolicy: ParentClosePolicy.ABANDON,
  });
}
