// The branches of a landing queue, in their order. Each is published as a memo entry of its own.
import { upsertMemo } from '@temporalio/workflow';
import { type Delivery, DELIVERY_MEMO } from '../../domain/landing/delivery.js';
import type { Entry, LandingRequest } from '../../domain/landing/entry.js';
import { clip } from '../../domain/text.js';

const KEPT = { ended: 200, requests: 10 };
const TEXT_CHARS = 2000;

export type Standing = Omit<Delivery, 'onto'>;

const IN_LINE: Standing = { state: 'queued', text: 'It waits for its turn.' };
export const WITHDRAWN: Standing = {
  state: 'waiting',
  withdrawn: true,
  text: 'It was taken out of the queue.',
};

/** Anyone can send any JSON from the Temporal UI. */
function isRequest(given?: Partial<LandingRequest> | null): given is LandingRequest {
  const { request, first, finished, spec } = given ?? {};
  const texts = [request, first, finished?.branch, spec?.id];
  return texts.every((text) => typeof text === 'string') && Boolean(spec?.limits);
}

export class Queue {
  private readonly byRun: Map<string, Entry>;

  constructor(
    readonly onto: string,
    entries: Entry[],
  ) {
    this.byRun = new Map(entries.map((entry) => [entry.first, entry]));
  }

  get entries(): Entry[] {
    return [...this.byRun.values()];
  }

  get memo(): Record<string, Delivery> {
    return Object.fromEntries(
      this.entries.map(({ first, delivery }) => [DELIVERY_MEMO + first, delivery]),
    );
  }

  get next(): Entry | undefined {
    return this.entries.find(({ asked, delivery }) => asked && !delivery.run);
  }

  get resolving(): Entry[] {
    return this.entries.filter(({ asked, delivery }) => asked && delivery.run);
  }

  /** A branch that is in the queue already keeps its place, and gains what the new request allows. */
  add(given?: LandingRequest): void {
    if (!isRequest(given)) return;
    const { first, request, goal, accepted, finished } = given;
    const known = this.byRun.get(first);
    const requests = [...(known?.delivery.requests ?? []), request].slice(-KEPT.requests);
    if (known?.asked?.withdrawn) {
      Object.assign(known.asked, { request, goal, accepted, withdrawn: undefined });
      known.delivery.requests = requests;
      return this.show(known, { ...IN_LINE, run: known.delivery.run });
    }
    if (known?.asked) {
      // What was accepted for a sync put nothing on the person's branch.
      if (goal === 'land' && known.asked.goal === 'sync') {
        Object.assign(known.asked, { goal, accepted: undefined });
      }
      if (accepted) known.asked.accepted = [...(known.asked.accepted ?? []), ...accepted];
      known.delivery.requests = requests;
      return this.show(known, known.delivery);
    }
    const delivery = { ...IN_LINE, onto: this.onto, branch: finished.branch, requests, at: '' };
    const entry = {
      first,
      delivery,
      asked: { ...given, resolutions: 0, at: new Date().toISOString() },
    };
    this.byRun.delete(first);
    this.byRun.set(first, entry);
    this.show(entry, IN_LINE);
  }

  /** It shows as withdrawn at once. It still has its turn, in which it is only tidied up. */
  withdraw(first: string): void {
    const entry = this.byRun.get(first);
    if (!entry?.asked) return;
    entry.asked.withdrawn = true;
    this.show(entry, entry.delivery);
  }

  show(entry: Entry, given: Standing): void {
    const isOut = given.state === 'queued' && entry.asked?.withdrawn && !entry.asked.moving;
    const standing = isOut ? { ...WITHDRAWN, run: given.run } : given;
    const { requests, branch } = entry.delivery;
    entry.delivery = {
      ...standing,
      ...(standing.state === 'queued' && { goal: entry.asked?.goal, queuedAt: entry.asked?.at }),
      text: clip(standing.text, TEXT_CHARS),
      onto: this.onto,
      branch: entry.asked?.finished.branch ?? branch,
      requests,
      at: new Date().toISOString(),
    };
    upsertMemo({ [DELIVERY_MEMO + entry.first]: entry.delivery });
  }

  end(entry: Entry, standing: Standing): void {
    this.show(entry, standing);
    entry.asked = undefined;
    const ended = this.entries.filter(({ asked }) => !asked);
    for (const { first } of ended.slice(0, -KEPT.ended)) {
      this.byRun.delete(first);
      upsertMemo({ [DELIVERY_MEMO + first]: null });
    }
  }
}
