import { SearchX } from 'lucide-preact';
import { useRef, useState } from 'preact/hooks';
import { hasEnded } from '../../../domain/run/status.js';
import type { Card } from '../../protocol.js';
import { folderName } from '../format.js';
import { moveFocus, useKeys } from '../keyboard/keys.js';
import { Empty } from '../parts/states.js';
import { RunCard } from './card.js';
import { type Filter, type Group, GROUPS, matching, NO_FILTER, reposOf } from './filter.js';
import { Welcome } from './welcome.js';

const PAGE = 240;

interface Props {
  runs: Card[];
  filter: Filter;
  onFilter: (filter: Filter) => void;
  onNew: () => void;
}

function Cards({ title, runs }: { title: string; runs: Card[] }) {
  const [most, setMost] = useState(PAGE);
  if (runs.length === 0) return null;
  return (
    <section class="stack">
      <h3>{title}</h3>
      <div class="cards">
        {runs.slice(0, most).map((run) => (
          <RunCard key={run.id} run={run} />
        ))}
      </div>
      {runs.length > most && <button onClick={() => setMost(most + PAGE)}>Show more</button>}
    </section>
  );
}

export function Runs({ runs, filter, onFilter, onNew }: Props) {
  const search = useRef<HTMLInputElement>(null);
  useKeys({
    '/': () => search.current?.focus(),
    j: () => moveFocus('.run-card', 1),
    k: () => moveFocus('.run-card', -1),
  });
  if (runs.length === 0) return <Welcome onNew={onNew} />;

  const shown = matching(runs, filter);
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
              onClick={() => onFilter({ ...filter, group })}
            >
              {group} <span class="count">{matching(runs, { ...filter, group }).length}</span>
            </button>
          ))}
        </div>
        <select
          aria-label="Repository"
          value={filter.repo}
          onChange={(event) => onFilter({ ...filter, repo: event.currentTarget.value })}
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
          onInput={(event) => onFilter({ ...filter, search: event.currentTarget.value })}
        />
      </search>
      <Cards title="Under way" runs={shown.filter((run) => !hasEnded(run))} />
      <Cards title="Ended" runs={shown.filter(hasEnded)} />
      {shown.length === 0 && (
        <Empty icon={SearchX} title="No run matches" text="Try fewer words, or another state.">
          <button onClick={() => onFilter(NO_FILTER)}>Show every run</button>
        </Empty>
      )}
    </div>
  );
}
