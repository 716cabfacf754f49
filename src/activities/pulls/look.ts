// One look at a pull request. It writes nothing.
import type { Job } from '../../domain/pulls/facts.js';
import { whyItMisfits } from '../../domain/pulls/misfit.js';
import { type Move, nextMove, type PullSnapshot } from '../../domain/pulls/moves.js';
import { type Access, trustedReviews } from '../../domain/pulls/reviews.js';
import { knowsRun, type WatchState } from '../../domain/pulls/state.js';
import { watchedIn } from '../../domain/pulls/watch.js';
import { isRefusal } from '../../forge/errors.js';
import type { PullState } from '../../forge/forge.js';
import { baseTip, fetchEnds, headTip } from './commits.js';
import type { Watching } from './watching.js';

const REMEMBERED = 1000;

/** What git says of a head and a base's tip, by those two. */
const fits = new Map<string, { conflicts: boolean; isBehind: boolean }>();

/** `unsure` is the forge's reason, if it will not say whether some reviewer may write. */
export async function readTrustedReviews({ forge, spec }: Watching) {
  const { pull, terms } = watchedIn(spec);
  const all = await forge.listReviews(pull);
  const access: Access = new Map();
  let unsure: string | undefined;
  for (const login of new Set(all.flatMap(({ author, byBot }) => (byBot ? [] : author)))) {
    const answer = await forge.hasWriteAccess(pull, login).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      unsure ??= error.message;
      return null;
    });
    access.set(login, answer);
  }
  return { reviews: trustedReviews(all, access, terms.bots), unsure };
}

/** Asks git, since the forge's answer may be about an older head, and some give none for a draft. */
async function misfitOf(watching: Watching, pull: PullState): Promise<PullSnapshot['misfit']> {
  if (pull.fit === 'fits' || (pull.fit === 'unknown' && !pull.draft)) return null;
  const ends = { head: pull.head.commit, tip: await baseTip(watching, pull.base.branch) };
  const key = `${ends.head} ${ends.tip}`;
  let found = fits.get(key);
  if (!found) {
    const { fork } = await fetchEnds(watching, watching, ends);
    const { conflicts } = await watching.remoteRepo.merge(ends.tip, ends.head);
    found = { conflicts: conflicts.length > 0, isBehind: fork.commit !== ends.tip };
    if (fits.size > REMEMBERED) fits.clear();
    fits.set(key, found);
  }
  const why = whyItMisfits(pull.fit, found, watching.forge.provider.capabilities);
  return why && { why, tip: ends.tip };
}

async function baseJobsOf(watching: Watching, { ref, base }: PullState): Promise<Job[]> {
  const commits = new Set([await baseTip(watching, base.branch), base.commit]);
  const jobs = await Promise.all([...commits].map((each) => watching.forge.listJobs(ref, each)));
  return jobs.flat();
}

export const branchRunsOf = ({ runs, spec }: Watching, state: WatchState) =>
  runs.onBranch(spec.id, (id) => knowsRun(state, id));

async function runsOn(watching: Watching, state: WatchState) {
  const { started } = state;
  const check = started && !started.work ? await watching.runs.find(started.id) : undefined;
  return [...(await branchRunsOf(watching, state)).runs, ...(check ? [check] : [])];
}

/** These would waste a run, or worse, on a head that has been replaced. */
const NEED_THE_TRUE_HEAD: Move['kind'][] = ['followUp', 'check', 'rerun', 'markReady', 'merge'];

export async function look(watching: Watching, state: WatchState): Promise<Move> {
  const { forge, spec } = watching;
  const mandate = watchedIn(spec);
  // First, so that a run which is seen to have ended has pushed before the head is read.
  const runs = await runsOn(watching, state);
  const pull = await forge.readPullState(mandate.pull);
  const [head, onto] = [pull.head.commit, pull.base.branch];
  if (!pull.open) return { kind: 'end', onto, mergedAs: pull.mergedAs };

  const jobs = await forge.listJobs(pull.ref, head);
  const isRed = jobs.some((job) => job.state === 'failed');
  const { reviews, unsure } = await readTrustedReviews(watching);
  const snapshot: PullSnapshot = {
    now: Date.now(),
    head,
    onto,
    draft: pull.draft,
    misfit: await misfitOf(watching, pull),
    jobs: forge.rerunJob ? jobs : jobs.map((job) => ({ ...job, rerunnable: false })),
    baseJobs: isRed ? await baseJobsOf(watching, pull) : [],
    reviews,
    runs,
  };
  const move = nextMove(state, snapshot, mandate);
  if (move.kind === 'rest' && unsure) {
    const text = `${move.rest.text} A review gives no work. ${watching.redacted(unsure)}`;
    return { ...move, rest: { ...move.rest, text } };
  }
  if (!NEED_THE_TRUE_HEAD.includes(move.kind) || (await headTip(watching)) === head) return move;
  return { kind: 'rest', rest: { onto, text: 'It waits for the forge to show the last push.' } };
}
