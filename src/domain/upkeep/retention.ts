// What `gc` and retention remove, of all that is on the disk.

export const REMOVABLE_KINDS = [
  'checkouts',
  'logs',
  'checkpoints',
  'caches',
  'baselines',
  'setups',
  'mirrors',
  'histories',
  'records',
] as const;
export type RemovableKind = (typeof REMOVABLE_KINDS)[number];

/** Why something stays, however old it is. */
export const HOLDS = {
  unfinished: 'an unfinished run, a landing or a watcher uses it',
  unknown: 'the server does not know its run',
  edited: 'it was changed after the run ended; `quintet close` saves the edits and removes it',
  repositoryGone: 'its repository is gone, so it may be the only copy',
  notLanded: 'its branch has not landed',
  onlyCopy: 'it is the only copy of work that was not finished',
  personsWork: 'it holds edits or commits that a person may have made',
  unpushed: 'it holds a branch that has not been pushed',
} as const;
export type Hold = keyof typeof HOLDS;

/** What is removed whole, or not at all. */
export interface DiskItem {
  kind: RemovableKind;
  /** A run's id, an entry of its kind's folder in the home, or the day of `histories`. */
  name: string;
  /** Checkpoints count as 0: their objects are the repository's, until git prunes them. */
  bytes: number;
  /** In milliseconds since the epoch. */
  usedAt: number;
  hold?: Hold;
  /** What would break without it, and so must go first. */
  usedBy?: DiskItem[];
  /** A release that removed nothing by itself has left it, so only a person may remove it. */
  fromEarlierRelease?: boolean;
}

export interface Policy {
  now: number;
  olderThanMs: number;
  /** Without this, every record stays. */
  recordsOlderThanMs?: number;
  /** Past this, younger items go too, but no record. */
  maxBytes?: number;
  byPerson: boolean;
}

/** The limit on size removes nothing younger than this. */
export const MIN_AGE_MS = 24 * 3_600_000;

export const bytesOf = (items: { bytes: number }[]) =>
  items.reduce((sum, { bytes }) => sum + bytes, 0);

const ageOf = ({ usedAt }: DiskItem, now: number) => Math.max(now - usedAt, 0);

export function isOldEnough(item: DiskItem, policy: Policy): boolean {
  const { now, olderThanMs, recordsOlderThanMs = Infinity } = policy;
  return ageOf(item, now) >= (item.kind === 'records' ? recordsOlderThanMs : olderThanMs);
}

/** In the order in which to remove them. */
export function itemsToRemove<Item extends DiskItem>(items: Item[], policy: Policy): Item[] {
  const { now, maxBytes = Infinity, byPerson } = policy;
  const chosen = new Set<DiskItem>();
  const sizeOf = ({ kind, bytes }: Item) => (kind === 'records' ? 0 : bytes);
  let total = items.reduce((sum, item) => sum + sizeOf(item), 0);
  // What others use comes after them, and a mirror after the checkpoints that are in it.
  const last: RemovableKind[] = ['mirrors', 'logs', 'records'];
  const rank = ({ kind, usedBy }: Item) =>
    last.includes(kind) ? 2 + last.indexOf(kind) : Number(Boolean(usedBy?.length));
  const free = items
    .filter(({ hold, fromEarlierRelease }) => !hold && (byPerson || !fromEarlierRelease))
    .sort((a, b) => rank(a) - rank(b) || a.usedAt - b.usedAt);

  const order: Item[] = [];
  function choose(isDue: (item: Item) => boolean): void {
    for (const item of free) {
      if (chosen.has(item) || !isDue(item) || item.usedBy?.some((it) => !chosen.has(it))) continue;
      chosen.add(item);
      order.push(item);
      total -= sizeOf(item);
    }
  }
  choose((item) => isOldEnough(item, policy));
  const makesRoom = (item: Item) => sizeOf(item) > 0 && ageOf(item, now) >= MIN_AGE_MS;
  choose((item) => total > maxBytes && makesRoom(item) && item.kind !== 'logs');
  // Logs cannot be made again. If the rest is too large without them, they have a limit of their own.
  const logs = free.filter((item) => !chosen.has(item) && makesRoom(item) && item.kind === 'logs');
  const rest = total - bytesOf(logs);
  const limit = rest > maxBytes ? rest + maxBytes : maxBytes;
  choose((item) => total > limit && logs.includes(item));
  // It may have been waiting for something that has gone to make room.
  choose((item) => isOldEnough(item, policy));
  return order;
}

/** When each part of a run was removed. */
export type Removed = Partial<Record<'checkouts' | 'logs' | 'checkpoints' | 'mirror', string>>;

export const mirrorGoneText = (id: string, url: string) =>
  `gc has removed the mirror in which ${id} worked, once all its work was in ${url}.`;

/** A run that was resumed has made its checkouts again, but its earlier log stays gone. */
export function removedSince(removed: Removed, endedAt = ''): Removed {
  return Object.fromEntries(
    Object.entries(removed).filter(([kind, at]) => kind === 'logs' || at >= endedAt),
  );
}

/** Such as `its checkouts and logs, on 2026-03-01`. */
export function removedText(removed: Removed = {}): string {
  const kinds = Object.keys(removed);
  const last = Object.values(removed).sort().at(-1);
  const listed = [kinds.slice(0, -1).join(', '), kinds.at(-1)].filter(Boolean).join(' and ');
  return last ? `its ${listed}, by gc on ${last.slice(0, 10)}` : '';
}
