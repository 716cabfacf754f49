import type { Card } from '../../protocol.js';
import { setQuery } from '../route.js';

/** The states by which runs are filtered. A lead that works on may need a person too. */
export const GROUPS = {
  All: () => true,
  'Needs you': ({ asks, paused, state }: Card) => asks + paused > 0 || state === 'paused',
  Running: ({ state }: Card) => state === 'running',
  Done: ({ state }: Card) => state === 'done',
  Failed: ({ state }: Card) => state === 'failed',
  Stopped: ({ state }: Card) => state === 'cancelled' || state === 'rejected',
};

export type Group = keyof typeof GROUPS;

export interface Filter {
  group: Group;
  /** Empty for every repository. */
  repo: string;
  search: string;
  /** How many pages of cards are shown. */
  pages: number;
}

export const NO_FILTER: Filter = { group: 'All', repo: '', search: '', pages: 1 };

/** Whether the latest runs are all that it can show. */
export const isUsual = ({ group, repo, search, pages }: Filter) =>
  group === 'All' && !repo && !search && pages === 1;

const nameOf = (group: string) => group.toLowerCase().replace(' ', '-');

export function filterIn(query: URLSearchParams): Filter {
  const groups = Object.keys(GROUPS) as Group[];
  return {
    group: groups.find((group) => nameOf(group) === query.get('state')) ?? 'All',
    repo: query.get('repo') ?? '',
    search: query.get('q') ?? '',
    pages: Math.max(Number(query.get('pages')) || 1, 1),
  };
}

export function setFilter({ group, repo, search, pages }: Filter): void {
  setQuery({ state: group !== 'All' && nameOf(group), repo, q: search, pages: pages > 1 && pages });
}

export const matching = <Run extends Card>(runs: Run[], { group, repo }: Filter) =>
  runs.filter((run) => GROUPS[group](run) && (!repo || run.repo === repo));

export const reposOf = (runs: Card[]) => [...new Set(runs.map(({ repo }) => repo))];
