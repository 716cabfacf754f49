// Codex takes a message at any time, but one that arrives during its last reply makes it answer
// again. So messages wait for a tool call, after which the model is asked anyway.
import { randomUUID } from 'node:crypto';
import { type Letter, Mailbox } from '../mailbox.js';
import { actionOf } from './progress.js';
import type { Notification } from './protocol.js';

export function steering(send: (text: string, id: string) => Promise<unknown>) {
  const sent = new Map<string | null, Letter>();
  /** In the conversation, and delivered once the model replies. */
  const recorded: Letter[] = [];
  const running = new Set<string>();
  const requests: Promise<unknown>[] = [];

  function post(): void {
    if (running.size === 0) return;
    for (const letter of mailbox.take()) {
      const id = randomUUID();
      sent.set(id, letter);
      requests.push(send(letter.text, id).catch(() => letter.settle(false)));
    }
  }
  const mailbox = new Mailbox(post);

  function observe(said: Notification): void {
    if (said.method === 'item/completed') running.delete(said.params.item.id);
    if (said.method !== 'item/started') return;
    const { item } = said.params;
    if (item.type === 'userMessage') {
      const letter = sent.get(item.clientId);
      if (letter) recorded.push(letter);
      return;
    }
    for (const letter of recorded.splice(0)) letter.settle(true);
    if (actionOf(item, '/') === undefined) {
      // The model is speaking, so whatever still runs is in the background.
      running.clear();
    } else {
      running.add(item.id);
      post();
    }
  }

  /** Settles when Codex has answered for every message sent so far. */
  const posted = () => Promise.all(requests);

  return { mailbox, observe, posted };
}
