// Finds a branch's landing queue, and reads what that has published.
import { hash } from 'node:crypto';
import { codeOf, NOT_FOUND } from '../../domain/errors.js';
import { DELIVERY_MEMO, type PublishedDelivery } from '../../domain/landing/delivery.js';
import { readJson, writeJson } from '../../store/files.js';
import type { Backend } from '../backend.js';
import { decode } from '../transport/transport.js';

export interface QueueName {
  onto: string;
  /** No run's id begins so. */
  workflowId: string;
}

export function queueName(gitDir: string, onto: string): QueueName {
  const digest = hash('sha256', `${gitDir}\0${onto}`);
  return { onto, workflowId: `_landing-${digest.slice(0, 20)}` };
}

const noteFile = ({ options }: Backend, first: string) => options.home.run(first, 'queue.json');

/** The queue that a branch was last given to. */
export const lastQueue = (backend: Backend, first: string) =>
  readJson<QueueName>(noteFile(backend, first));

export const noteQueue = (backend: Backend, first: string, queue: QueueName) =>
  writeJson(noteFile(backend, first), queue);

/** Gives each branch's entry by the id of its first run. */
export async function readQueue(backend: Backend, { workflowId }: QueueName) {
  const temporal = await backend.connect('server');
  const found = await temporal
    .call('describeWorkflowExecution', { execution: { workflowId } })
    .catch((error: unknown) => {
      if (codeOf(error) === NOT_FOUND) return undefined;
      throw error;
    });
  const info = found?.workflowExecutionInfo;
  const isOpen = /RUNNING|CONTINUED/.test(info?.status ?? '');
  function entryOf(first: string): PublishedDelivery | undefined {
    const entry = decode<PublishedDelivery>(info?.memo?.fields?.[DELIVERY_MEMO + first]);
    if (isOpen || entry?.state !== 'queued') return entry;
    return {
      ...entry,
      state: 'waiting',
      run: undefined,
      text: 'Its queue was ended from outside.',
    };
  }
  return { isOpen, entryOf };
}

export type QueueReading = Awaited<ReturnType<typeof readQueue>>;
