import type { RoundRecord } from '../run/records.js';
import type { Finding, Implementation } from '../handoffs/handoffs.js';

export interface Note extends Finding {
  /** The last round whose review listed it. */
  round: number;
  open: boolean;
  /** The implementer's answer to that review. */
  answer?: Implementation['fixes'][number];
}

/** Every finding of a run, once. It is open while the latest review lists it. */
export function notesOf(rounds: RoundRecord[]): Note[] {
  const latest = rounds.findLast(({ review }) => review);
  const notes = new Map<string, Note>();
  for (const record of rounds) {
    for (const fix of record.implementation?.fixes ?? []) {
      const note = notes.get(fix.finding);
      if (note) note.answer = fix;
    }
    for (const finding of record.review?.findings ?? []) {
      notes.set(finding.id, { ...finding, round: record.round, open: record === latest });
    }
  }
  return [...notes.values()];
}
