import type { Card } from '../../protocol.js';

/** The states by which runs are filtered. A lead that works on may need a person too. */
export const GROUPS = {
  All: () => true,
  'Needs you': ({ asks, state }: Card) => asks > 0 || state === 'paused',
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
}

export const NO_FILTER: Filter = { group: 'All', repo: '', search: '' };

export function matching(runs: Card[], { group, repo, search }: Filter): Card[] {
  const words = search.toLowerCase().split(/\s+/);
  return runs.filter((run) => {
    const text = `${run.description} ${run.id}`.toLowerCase();
    return (
      GROUPS[group](run) &&
      (!repo || run.repo === repo) &&
      words.every((word) => text.includes(word))
    );
  });
}

export const reposOf = (runs: Card[]) => [...new Set(runs.map(({ repo }) => repo))];
