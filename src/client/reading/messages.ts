// What the members of a team have told each other.
import type { Message } from '../../domain/run/records.js';
import { Mailbox } from '../../store/mailbox.js';
import type { Backend } from '../backend.js';
import { statusOfTree } from './status.js';
import { recordOf } from '../history/run-record.js';

export async function messagesOf(backend: Backend, id: string): Promise<Message[]> {
  const status = await statusOfTree(backend, id);
  if (!backend.isElsewhere(status)) {
    const messages = new Mailbox(backend.options.home.run(id, 'mail')).all();
    return messages.map(({ from, to, text, at }) => ({ from, to, text, at }));
  }
  // The mailbox is on another machine, but a sender records the start of each, once its turn ends.
  const temporal = await backend.connect('server');
  const records = await Promise.all(
    [status, ...status.children].map((run) => recordOf(temporal, run.id)),
  );
  const seats = new Set(['lead', ...status.subIssues.map(({ key }) => key)]);
  return records
    .flatMap(({ messages }) => messages)
    .filter(({ from, to }) => seats.has(from) && seats.has(to))
    .toSorted((a, b) => a.at.localeCompare(b.at));
}
