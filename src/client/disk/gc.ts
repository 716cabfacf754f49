// Removes what the rule chooses, one item at a time, and looks again just before each.
import { messageOf } from '../../domain/errors.js';
import { requireAge } from '../../domain/upkeep/age.js';
import {
  bytesOf,
  type Hold,
  HOLDS,
  isOldEnough,
  itemsToRemove,
  type Policy,
  type RemovableKind,
} from '../../domain/upkeep/retention.js';
import { collecting, whileRemoving } from '../../local/removing.js';
import type { Backend } from '../backend.js';
import { requirePerson } from '../control/deciding.js';
import type { Found } from './found.js';
import { historyItems } from './histories.js';
import { recordItems } from './records.js';
import { survey } from './survey.js';

/** `name` is a run's id, an entry of the kind's folder in the home, or the day of `histories`. */
interface Entry {
  kind: RemovableKind;
  name: string;
  bytes: number;
}

export interface Collected {
  /** If so, `removed` is what would go. */
  dryRun: boolean;
  freedBytes: number;
  removed: Entry[];
  /** What is old enough to go, and must stay. */
  kept: (Entry & { hold: Hold; why: string })[];
  failed: (Entry & { error: string })[];
  /** Where to find what was saved from a checkout. */
  notices: string[];
}

export interface GcOptions {
  /** A duration, such as `7d`. Default: any age. */
  olderThan?: string;
  /** Also removes the records of runs whose work has landed. Such a run is then unknown. */
  records?: boolean;
  dryRun?: boolean;
  /** Is shown what would go, unless that is nothing. If it throws, nothing goes. */
  confirm?: (planned: Collected) => Promise<void>;
}

const entryOf = ({ kind, name, bytes }: Found): Entry => ({ kind, name, bytes });

/** An item that turns out to be held may leave room to be made elsewhere, so it chooses again. */
async function choose(items: Found[], policy: Policy, failed: Collected['failed']) {
  const inspected = new Set<Found>();
  const unreadable = new Set<Found>();
  for (;;) {
    const readable = items.filter((item) => !unreadable.has(item));
    const chosen = itemsToRemove(readable, policy);
    const unseen = chosen.filter((item) => item.inspect && !inspected.has(item));
    if (unseen.length === 0) return chosen;
    for (const item of unseen) {
      inspected.add(item);
      try {
        item.hold = await item.inspect?.();
      } catch (error) {
        unreadable.add(item);
        failed.push({ ...entryOf(item), error: messageOf(error) });
      }
    }
  }
}

async function removeAll(
  { options }: Backend,
  chosen: Found[],
  result: Collected,
  signal?: AbortSignal,
) {
  const gone = new Set<unknown>();
  async function remove(item: Found): Promise<void> {
    item.hold = (await item.isStillIdle()) ? await item.inspect?.() : 'unfinished';
    if (item.hold) return;
    result.notices.push(...((await item.remove()) ?? []));
    gone.add(item);
  }
  for (const item of chosen) {
    if (signal?.aborted) break;
    if (item.usedBy?.some((user) => !gone.has(user))) continue;
    await whileRemoving(options.home, item.guards, () => remove(item)).catch((error: unknown) =>
      result.failed.push({ ...entryOf(item), error: messageOf(error) }),
    );
  }
  return chosen.filter((item) => gone.has(item));
}

export async function collect(
  backend: Backend,
  asked: Omit<Policy, 'now'>,
  { dryRun = false, confirm, signal }: GcOptions & { signal?: AbortSignal } = {},
): Promise<Collected> {
  const { items, known } = await survey(backend);
  // Any other server keeps its records for as long as its namespace says.
  if (backend.embedded) {
    if (asked.recordsOlderThanMs !== undefined) {
      items.push(...(await recordItems(backend, [...known.values()], items)));
    }
    items.push(...(await historyItems(backend, known)));
  }
  const policy = { ...asked, now: Date.now() };
  const result: Collected = {
    dryRun,
    freedBytes: 0,
    removed: [],
    kept: [],
    failed: [],
    notices: [],
  };
  const reportOf = (removed: Found[]): Collected => ({
    ...result,
    freedBytes: bytesOf(removed),
    removed: removed.map(entryOf),
    kept: items.flatMap((item) => {
      const hold = item.hold ?? item.usedBy?.find((user) => user.hold)?.hold;
      return hold && isOldEnough(item, policy) ? { ...entryOf(item), hold, why: HOLDS[hold] } : [];
    }),
  });
  const chosen = await choose(items, policy, result.failed);
  if (dryRun || chosen.length === 0) return reportOf(chosen);
  await confirm?.({ ...reportOf(chosen), dryRun: true });
  const { home } = backend.options;
  return reportOf(await collecting(home, () => removeAll(backend, chosen, result, signal)));
}

export function gc(backend: Backend, options: GcOptions): Promise<Collected> {
  const olderThanMs = requireAge('--older-than', options.olderThan ?? '0');
  if (!options.dryRun) requirePerson(backend);
  const recordsOlderThanMs = options.records ? olderThanMs : undefined;
  return collect(backend, { olderThanMs, recordsOlderThanMs, byPerson: true }, options);
}
