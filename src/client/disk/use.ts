// What the home and the checkouts take on the disk.
import { runEnvironment } from '../../domain/environment.js';
import type { RunStatus } from '../../domain/run/status.js';
import { listDir } from '../../store/files.js';
import type { Backend } from '../backend.js';
import { partsOfRun } from './run-folders.js';
import { SHARED_KINDS } from './shared-folders.js';
import { sizesOf } from './sizes.js';
import { survey, totalOf } from './survey.js';

/** `gc` never removes `setAside` or `other`. `records` has Temporal's database. */
export type DiskKind =
  'checkouts' | 'logs' | (typeof SHARED_KINDS)[number] | 'setAside' | 'records' | 'other';

export interface DiskUse {
  bytes: number;
  byKind: Record<DiskKind, number>;
  /** The largest first. A sub-issue has an entry of its own. `state` is null if the server has none. */
  byRun: {
    id: string;
    state: RunStatus['state'] | null;
    bytes: number;
    byKind: Record<'checkouts' | 'logs' | 'setAside' | 'records', number>;
  }[];
}

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

export async function diskUse(backend: Backend): Promise<DiskUse> {
  const { home, env } = backend.options;
  const { items, ids, known } = await survey(backend);
  const parts = ids.map((id) => ({ id, ...partsOfRun(home, id) }));
  const counted: string[] = ['runs', 'server', ...SHARED_KINDS];
  const others = listDir(home.root).flatMap((it) => (counted.includes(it) ? [] : home.path(it)));
  const kept = parts.flatMap(({ setAside, records }) => [...setAside, ...records]);
  const sizes = await sizesOf([home.path('server'), ...others, ...kept], runEnvironment(env));

  const ofItems = (kind: string, name?: string) =>
    sum(items.flatMap((it) => (it.kind === kind && it.name === (name ?? it.name) ? it.bytes : [])));
  const byRun = parts.map(({ id, setAside, records }) => {
    const byKind = {
      checkouts: ofItems('checkouts', id),
      logs: ofItems('logs', id),
      setAside: totalOf(setAside, sizes),
      records: totalOf(records, sizes),
    };
    const state = known.get(id)?.run.state ?? null;
    return { id, state, bytes: sum(Object.values(byKind)), byKind };
  });
  const byKind = {
    checkouts: ofItems('checkouts'),
    logs: ofItems('logs'),
    setups: ofItems('setups'),
    caches: ofItems('caches'),
    baselines: ofItems('baselines'),
    mirrors: ofItems('mirrors'),
    setAside: sum(byRun.map((run) => run.byKind.setAside)),
    records: sum(byRun.map((run) => run.byKind.records)) + totalOf([home.path('server')], sizes),
    other: totalOf(others, sizes),
  };
  byRun.sort((a, b) => b.bytes - a.bytes);
  return { bytes: sum(Object.values(byKind)), byKind, byRun };
}
