import { SearchX } from 'lucide-preact';
import { useRef } from 'preact/hooks';
import type { Found } from '../../../client/index.js';
import { hasEnded } from '../../../domain/run/status.js';
import type { Card, Overview } from '../../protocol.js';
import { useLive } from '../api/live.js';
import { folderName } from '../format.js';
import { moveFocus, useKeys } from '../keyboard/keys.js';
import { Empty, Loading } from '../parts/states.js';
import { queryOf } from '../route.js';
import { LandingQueue } from '../run/branch/queue.js';
import { RunCard } from './card.js';
import {
  type Filter,
  type Group,
  GROUPS,
  isUsual,
  matching,
  NO_FILTER,
  reposOf,
  setFilter,
} from './filter.js';
import { Welcome } from './welcome.js';

const PAGE = 240;
const SEARCH_MS = 2000;

interface Props {
  overview: Overview;
  filter: Filter;
  onNew: () => void;
}

type Shown = Card & Found;

/** The runs that have the words. The last answer stands until the next, so that typing does not flicker. */
function useFound(runs: Card[], words: string): { found?: Shown[]; problem?: string } {
  const q = words.trim();
  const { data, failure } = useLive<Found[]>(q ? `/search${queryOf({ q })}` : null, SEARCH_MS);
  const last = useRef<Found[]>(undefined);
  last.current = q ? (data ?? last.current) : runs.map(({ id }) => ({ id }));
  if (!last.current) return { problem: failure?.message };
  const byId = new Map(last.current.map((each) => [each.id, each]));
  const found = runs.flatMap((run) => (byId.has(run.id) ? { ...run, ...byId.get(run.id) } : []));
  return { found, problem: failure?.kind === 'refused' ? failure.message : undefined };
}

interface CardsProps {
  title: string;
  runs: Shown[];
  filter: Filter;
  hasMore?: boolean;
}

function Cards({ title, runs, filter, hasMore }: CardsProps) {
  const { pages } = filter;
  if (runs.length === 0) return null;
  return (
    <section class="stack">
      <h3>{title}</h3>
      <div class="cards">
        {runs.slice(0, pages * PAGE).map((run) => (
          <RunCard key={run.id} run={run} excerpt={run.excerpt} />
        ))}
      </div>
      {(hasMore || runs.length > pages * PAGE) && (
        <button onClick={() => setFilter({ ...filter, pages: pages + 1 })}>Show more</button>
      )}
    </section>
  );
}

export function Runs({ overview, filter, onNew }: Props) {
  const needsAll = overview.mayHaveOlder && !isUsual(filter);
  const { data: all } = useLive<Overview>(needsAll ? '/overview?all' : null, SEARCH_MS);
  const { runs, queues, mayHaveOlder } = all ?? overview;
  const { found, problem } = useFound(runs, filter.search);
  const search = useRef<HTMLInputElement>(null);
  useKeys({
    '/': () => search.current?.focus(),
    j: () => moveFocus('.run-card', 1),
    k: () => moveFocus('.run-card', -1),
  });
  if (runs.length === 0) return <Welcome onNew={onNew} />;

  const shown = matching(found ?? [], filter);
  const repos = reposOf(runs).toSorted();
  const nameOf = (repo: string) =>
    repos.filter((other) => folderName(other) === folderName(repo)).length > 1
      ? repo
      : folderName(repo);
  return (
    <div class="page stack loose">
      <search class="filters">
        <div class="segments" role="group" aria-label="State">
          {(Object.keys(GROUPS) as Group[]).map((group) => (
            <button
              key={group}
              aria-pressed={group === filter.group}
              onClick={() => setFilter({ ...filter, group })}
            >
              {group}{' '}
              <span class="count">
                {matching(found ?? [], { ...filter, group }).length}
                {mayHaveOlder && group === 'All' && '+'}
              </span>
            </button>
          ))}
        </div>
        <select
          aria-label="Repository"
          value={filter.repo}
          onChange={(event) => setFilter({ ...filter, repo: event.currentTarget.value })}
        >
          <option value="">All repositories</option>
          {repos.map((repo) => (
            <option key={repo} value={repo}>
              {nameOf(repo)}
            </option>
          ))}
        </select>
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={filter.search}
          onInput={(event) => setFilter({ ...filter, search: event.currentTarget.value })}
        />
      </search>
      {queues
        .filter(({ repo }) => !filter.search && (!filter.repo || repo === filter.repo))
        .map((queue) => (
          <div key={queue.repo + queue.onto} class="card padded">
            <LandingQueue queue={queue} repoName={nameOf(queue.repo)} />
          </div>
        ))}
      {(problem ?? (!found || (needsAll && !all))) && <Loading problem={problem} />}
      <Cards title="Under way" filter={filter} runs={shown.filter((run) => !hasEnded(run))} />
      <Cards title="Ended" filter={filter} runs={shown.filter(hasEnded)} hasMore={mayHaveOlder} />
      {found && shown.length === 0 && !mayHaveOlder && (
        <Empty icon={SearchX} title="No run matches" text="Try fewer words, or another state.">
          <button onClick={() => setFilter(NO_FILTER)}>Show every run</button>
        </Empty>
      )}
    </div>
  );
}
