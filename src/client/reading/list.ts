import { runEnvironment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { isGitUrl } from '../../domain/git-url.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { oneLine } from '../../domain/text.js';
import { LIST_STATES } from '../../domain/upkeep/list-states.js';
import type { Backend } from '../backend.js';
import { latestRuns } from './latest.js';
import { search, withTrees } from './status.js';

export interface ListFilter {
  /** Any of these. */
  state?: (typeof LIST_STATES)[number][];
  /** A folder in the repository, or its URL. */
  repo?: string;
  /** Durations, such as `7d`, since the run started. */
  since?: string;
  olderThan?: string;
  /** Words, as `Quintet.search` takes them. */
  search?: string;
  /** Of the runs that are over, only this many: those that ended last. `search` looks among these. */
  latest?: number;
}

/** Tells the runs of the repository that `repo` is in. One that is gone is known by its path. */
export async function inRepository({ options }: Backend, repo: string) {
  if (isGitUrl(repo)) {
    const plain = (url: string) => url.replace(/(\.git)?\/*$/, '');
    return { exists: true, has: (run: RunStatus) => plain(run.repo) === plain(repo) };
  }
  const { locateRepository, resolveFolder } = await import('../../request/repository/local.js');
  const dir = resolveFolder(repo, runEnvironment(options.env));
  const found = await locateRepository(dir, runEnvironment(options.env)).catch(() => undefined);
  const has = (run: RunStatus) =>
    run.repo === (found?.root ?? dir) || (found !== undefined && run.gitDir === found.gitDir);
  return { exists: found !== undefined, has };
}

async function startedBefore(name: string, age: string | undefined): Promise<string | undefined> {
  if (age === undefined) return undefined;
  const { requireAge } = await import('../../domain/upkeep/age.js');
  return new Date(Date.now() - requireAge(name, age)).toISOString();
}

export async function listRuns(
  backend: Backend,
  filter: Omit<ListFilter, 'search'>,
): Promise<RunStatus[]> {
  const { state: states = [], repo, latest } = filter;
  if (latest !== undefined && !(Number.isInteger(latest) && latest >= 0)) {
    throw new InputError('--latest takes a number of runs.', 'Give one such as 100.');
  }
  const unknown = states.find((state) => !LIST_STATES.includes(state));
  if (unknown !== undefined) {
    throw new InputError(
      `"${oneLine(unknown, 40)}" is no state.`,
      `Use ${LIST_STATES.join(', ')}.`,
    );
  }
  const from = await startedBefore('--since', filter.since);
  const until = await startedBefore('--older-than', filter.olderThan);
  const place = repo === undefined ? undefined : await inRepository(backend, repo);
  const isWanted = (run: RunStatus) =>
    (states.length === 0 ||
      states.includes(run.state) ||
      states.includes(hasEnded(run) ? 'ended' : 'open')) &&
    (!place || place.has(run)) &&
    (!from || run.startedAt >= from) &&
    (!until || run.startedAt < until);
  const all = await (latest === undefined
    ? search(backend)
    : latestRuns(backend, latest, isWanted));
  if (place && !place.exists && !all.some(place.has)) {
    throw new InputError(
      `${repo} is in no git repository, and no run was made there.`,
      "Give --repo a repository's folder or URL.",
    );
  }
  return withTrees(backend, all, isWanted);
}
