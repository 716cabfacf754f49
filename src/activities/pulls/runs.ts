// The runs that a watcher starts, and what it learns from those that have ended.
import { QuintetError } from '../../domain/errors.js';
import { forgeOf } from '../../domain/forge/forge.js';
import {
  leftToSpend,
  type RunReport,
  type WatchState,
  type Work,
} from '../../domain/pulls/state.js';
import { headCheckSpec, pullFollowUpSpec, watchedIn } from '../../domain/pulls/watch.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunStatus } from '../../domain/run/status.js';
import { firstOf, oneLine } from '../../domain/text.js';
import { describeDoubt, type Doubt } from '../../domain/verdicts/proof.js';
import { troubleOf } from '../../forge/errors.js';
import { ciTask, reviewTask, syncTask } from '../../forge/text/pull-work.js';
import { runRef } from '../../git/repository.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import { saveEnvironment } from '../../store/run-environment.js';
import { loadWatcherEnvironment } from '../../store/watchers.js';
import { baseTip, fetchEnds } from './commits.js';
import { branchRunsOf, readTrustedReviews } from './look.js';
import type { Watching } from './watching.js';

/** `work` is the part that the run takes on. `moot` are the keys of what needs no run any more. */
export interface Prepared {
  run?: { spec: RunSpec; work?: Work };
  moot: string[];
}

const LISTED_DOUBTS = 10;

async function endsOf(watching: Watching, head: string) {
  const { base } = await watching.forge.readPullState(watchedIn(watching.spec).pull);
  const tip = await baseTip(watching, base.branch);
  return { onto: base.branch, ...(await fetchEnds(watching, watching, { head, tip })) };
}

function lendEnvironment({ home, spec }: Watching, to: string): void {
  const env = loadWatcherEnvironment(home, spec.id);
  if (env) saveEnvironment(home, to, env);
}

/** A thread keeps its id when its first comment is deleted, and is then listed under the next. */
async function openThreads({ forge, spec }: Watching): Promise<Set<number>> {
  const { pull } = watchedIn(spec);
  const firsts = new Set((await forge.unresolvedThreads(pull)).map(({ id }) => id));
  const all = (await forge.listReviews(pull)).flatMap(({ comments }) => comments);
  return new Set([...firsts, ...all.flatMap(({ id, thread }) => (firsts.has(id) ? thread : []))]);
}

async function taskFor(watching: Watching, work: Work, onto: string) {
  const { forge, spec } = watching;
  const { pull } = watchedIn(spec);
  if (work.kind === 'sync') return { task: syncTask(onto), work, moot: [] };
  if (work.kind === 'ci') {
    const failures = [];
    for (const job of await forge.listJobs(pull, work.head)) {
      if (job.state !== 'failed' || !work.jobs.includes(job.name)) continue;
      // A token may lack the right to logs, and they expire.
      const log = await forge.readLog?.(pull, job).catch(() => undefined);
      failures.push(watching.redacted({ job, log }));
    }
    return { task: failures.length > 0 && ciTask(pull.number, failures), work, moot: [] };
  }
  const open = await openThreads(watching);
  const isOpen = ({ thread }: (typeof work.asks)[number]) => thread === null || open.has(thread);
  const { reviews } = watching.redacted(await readTrustedReviews(watching));
  const { task, taken } = reviewTask(pull.number, work.asks.filter(isOpen), reviews);
  return {
    task: taken.length > 0 && task,
    work: { ...work, asks: taken, keys: taken.flatMap(({ keys }) => keys) },
    moot: work.asks.flatMap((ask) => (isOpen(ask) ? [] : ask.keys)),
  };
}

export async function prepareFollowUp(
  watching: Watching,
  { state, work: wanted }: { state: WatchState; work: Work },
): Promise<Prepared> {
  const { spec: pattern } = watching;
  const { fork, onto } = await endsOf(watching, wanted.head);
  const { task, work, moot } = await taskFor(watching, wanted, onto);
  if (!task) return { moot };

  const { runs, nextId: id } = await branchRunsOf(watching, state);
  const after = runs.map((run) => run.id);
  const pull = { for: work.kind, merges: work.kind === 'sync' ? work.tip : undefined };
  // The person allowed this with --watch, so no plan gate opens.
  const follows = {
    id: after.at(-1) ?? pattern.id,
    first: pattern.id,
    after,
    byPerson: true,
    pull,
  };
  const startedAt = new Date().toISOString();
  const spec = pullFollowUpSpec(pattern, { id, base: fork, startedAt, task, follows });
  const left = leftToSpend(state, watchedIn(pattern).terms);
  const limits = { ...spec.limits, budgetUsd: left.usd, budgetTokens: left.tokens };
  lendEnvironment(watching, id);
  return { run: { spec: { ...spec, limits }, work }, moot };
}

export async function prepareCheck(
  watching: Watching,
  { id, head }: { id: string; head: string },
): Promise<Prepared> {
  if (await watching.runs.find(id)) return { moot: [] };
  const { fork: base, head: candidate } = await endsOf(watching, head);
  await watching.remoteRepo.keepBase({ id, base });
  await watching.remoteRepo.setRef(runRef(id, 'work'), head);
  lendEnvironment(watching, id);
  const startedAt = new Date().toISOString();
  return {
    run: { spec: headCheckSpec(watching.spec, { id, base, candidate, startedAt }) },
    moot: [],
  };
}

/** The commit that a run has judged, if the pull request has had it. */
export function judgedCommit(status: RunStatus): string | null {
  if (status.verifies) return status.result ? status.verifies.commit : null;
  return forgeOf(status)?.pushedTo ? status.commit : null;
}

function shortfallOf(status: RunStatus): string | null {
  const { id, state, commit, error } = status;
  if (judgedCommit(status) || (state === 'done' && !commit)) return null;
  if (state === 'done') return `${id} has not pushed its commit.`;
  const resume = state === 'rejected' ? '' : ` To let it go on instead: quintet resume ${id}`;
  return `${id} has ended with nothing to show (${state}).\n${oneLine(error ?? '', 500)}${resume}`;
}

export async function reportOn(watching: Watching, { run }: { run: string }): Promise<RunReport> {
  const status = await watching.runs.status(run);
  const report = { id: run, shortfall: shortfallOf(status), usage: status.usage };
  const commit = judgedCommit(status);
  if (!commit) return report;

  const { hide } = new FoundSecrets(watching.home, run);
  const texts = (doubts: Doubt[]) =>
    firstOf(
      doubts.map((doubt) => oneLine(hide(describeDoubt(doubt)), 300)),
      LISTED_DOUBTS,
    );
  const { doubts = [] } = status.proof ?? {};
  // A follow-up inherits them from the runs before it, which the server may have forgotten.
  const knowsThem = !status.verifies && (await watching.runs.find(watching.spec.id));
  const lastingDoubts = knowsThem
    ? texts(doubts.filter(({ kind }) => kind === 'tester'))
    : undefined;
  // Its work is done and paid for, whatever the forge refuses now. The head is then checked anew.
  const ends = await endsOf(watching, commit).catch((error: unknown) => {
    if (!(error instanceof QuintetError && troubleOf(error).lasting)) throw error;
  });
  // A run may have begun above commits that the base lacks, and has not judged those.
  if (!ends || ends.fork.commit !== status.base) return { ...report, lastingDoubts };
  const failed = status.verification?.checks.some(({ outcome }) => outcome === 'failed') ?? false;
  const verified = status.result?.verified ?? false;
  const checked = { run, commit, onto: ends.onto, failed, verified, doubts: texts(doubts) };
  return { ...report, lastingDoubts, checked };
}
