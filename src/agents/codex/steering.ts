// Codex takes a message at any time, but one that arrives during its last reply makes it answer
// again. So messages wait for a tool call, after which the model is asked anyway.
import { randomUUID } from 'node:crypto';
import { type QueuedMessage, MessageQueue } from '../shared/message-queue.js';
import { actionOf } from './progress.js';
import type { Notification } from './protocol.js';

export function steering(send: (text: string, id: string) => Promise<unknown>) {
  const sent = new Map<string | null, QueuedMessage>();
  /** In the conversation, and delivered once the model replies. */
  const recorded: QueuedMessage[] = [];
  const running = new Set<string>();
  const requests: Promise<unknown>[] = [];

  function sendWaiting(): void {
    if (running.size === 0) return;
    for (const queued of queue.take()) {
      const id = randomUUID();
      sent.set(id, queued);
      requests.push(send(queued.text, id).catch(() => queued.settle(false)));
    }
  }
  const queue = new MessageQueue(sendWaiting);

  function observe(said: Notification): void {
    if (said.method === 'item/completed') running.delete(said.params.item.id);
    if (said.method !== 'item/started') return;
    const { item } = said.params;
    if (item.type === 'userMessage') {
      const queued = sent.get(item.clientId);
      if (queued) recorded.push(queued);
      return;
    }
    for (const queued of recorded.splice(0)) queued.settle(true);
    if (actionOf(item, '/') === undefined) {
      // The model is speaking, so whatever still runs is in the background.
      running.clear();
    } else {
      running.add(item.id);
      sendWaiting();
    }
  }

  /** Settles when Codex has answered for every message sent so far. */
  const allSent = () => Promise.all(requests);

  return { queue, observe, allSent };
}
