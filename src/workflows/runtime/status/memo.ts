// The one place where a run writes its status and records. Each workflow task ends with exactly one
// update of the memo, whatever has changed, so a new field, note or record needs no `patched`.
import { mapToPayloads } from '@temporalio/common';
import { upsertMemo, type WorkflowInterceptorsFactory } from '@temporalio/workflow';
import type { HistoryRecord } from '../../../domain/run/records.js';
import type { RunStatus } from '../../../domain/run/status.js';
import { type Spending, SPENDING_MEMO } from '../../../domain/upkeep/cost.js';
import { format1StatusKey, isCurrent } from '../../format-1.js';
import { payloadConverter } from '../../payload-converter.js';

export class Memo {
  /** Read at the end of each task. */
  status: (() => RunStatus) | undefined;
  spending: (() => Spending) | undefined;
  private writtenSpending = '';
  private batching = false;
  private fields: Record<string, unknown> = {};
  private records: HistoryRecord[] = [];
  private written = '';

  add(record: HistoryRecord): void {
    if (this.batches()) this.records.push(record);
    else if (record.type === 'event') upsertMemo({ event: record.event });
  }

  set(fields: Record<string, unknown>): void {
    if (this.batches()) Object.assign(this.fields, fields);
    else upsertMemo(fields);
  }

  /** The first release wrote each change at once. */
  replayStatus(status: RunStatus): void {
    if (this.batches() || this.written === format1StatusKey(status)) return;
    this.written = format1StatusKey(status);
    upsertMemo({ status });
  }

  /** What this task has to write. */
  take(): Record<string, unknown> | undefined {
    if (!this.batching) return undefined;
    const { fields, records, written } = this;
    const status = this.status?.();
    [this.fields, this.records, this.written] = [{}, [], JSON.stringify(status)];
    const spending = this.spending?.();
    const { writtenSpending } = this;
    this.writtenSpending = `${spending?.turns.length} ${spending?.unfinished}`;
    // The first release's client learns from `event` that its decision was taken.
    const events = records.flatMap((record) => (record.type === 'event' ? record.event : []));
    const event = events.findLast(({ request }) => request) ?? events.at(-1);
    return {
      ...fields,
      records,
      ...(event && { event }),
      ...(this.written !== written && { status }),
      ...(this.writtenSpending !== writtenSpending && { [SPENDING_MEMO]: spending }),
    };
  }

  private batches(): boolean {
    return (this.batching = isCurrent());
  }
}

/** Gives each workflow a `Memo` as its second argument, and writes it when a task ends. */
export const interceptors: WorkflowInterceptorsFactory = () => {
  const memo = new Memo();
  let recorded = false;
  let ended = false;
  return {
    inbound: [{ execute: (input, next) => next({ ...input, args: [input.args[0], memo] }) }],
    internals: [
      {
        activate(input, next) {
          // A query, or an update that is rejected, leaves no task in the history to replay.
          recorded =
            input.activation.jobs?.some((job) => !job.queryWorkflow && !job.doUpdate) ?? false;
          next(input);
        },
        concludeActivation({ commands }, next) {
          const update = recorded && !ended && memo.take();
          ended ||= commands.some(
            (command) =>
              command.completeWorkflowExecution ??
              command.failWorkflowExecution ??
              command.cancelWorkflowExecution ??
              command.continueAsNewWorkflowExecution,
          );
          if (!update) return next({ commands });
          const upsertedMemo = { fields: mapToPayloads(payloadConverter, update) };
          return next({ commands: [{ modifyWorkflowProperties: { upsertedMemo } }, ...commands] });
        },
      },
    ],
  };
};
