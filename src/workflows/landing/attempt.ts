// One branch's turn in a landing queue.
import { isCancellation, proxyActivities, rootCause } from '@temporalio/workflow';
import type { Compared } from '../../activities/branch/landing.js';
import type { Activities } from '../../activities/index.js';
import { known } from '../../domain/errors.js';
import { lastToFinish } from '../../domain/follow-up/follows.js';
import {
  type Entry,
  finishedOf,
  mayBeUnverified,
  type Misfit,
  resolverSpec,
  unaccepted,
} from '../../domain/landing/entry.js';
import { someOf } from '../../domain/text.js';
import { USUAL } from '../runtime/calls/activities.js';
import { otherRuns } from '../runtime/other-runs.js';
import { startRun } from '../runtime/start-run.js';
import { isSearchable } from '../runtime/status/visibility.js';
import { hostQueue, TASK_QUEUE } from '../signals.js';
import { type Queue, type Standing, WITHDRAWN } from './queue.js';

type Asked = NonNullable<Entry['asked']>;

/** A target that keeps moving must not spend turns for ever. */
const MOST_RESOLUTIONS = 5;
/** Nor must it hold up the branches behind this one. */
const MOST_RESTARTS = 5;

const waiting = (text: string): Standing => ({ state: 'waiting', text });

/** The repository, and the run's folder, are on the host that ran it. */
const onHost = ({ first, finished: { host } }: Asked, summary: string) =>
  proxyActivities<Activities>({
    ...USUAL,
    summary: `${first}: ${summary}`,
    taskQueue: host ? hostQueue(host) : TASK_QUEUE,
    // A host takes what is in its queue at once, so this means that it is gone.
    ...(host && { scheduleToStartTimeout: '5 minutes' }),
  });

/** A signal can change this during any `await`. */
const isWithdrawn = ({ withdrawn }: Asked) => withdrawn === true;

const specOf = ({ spec, finished }: Asked) => ({ ...spec, branch: finished.branch });

/** The person asked for the branch as its last run left it, so a later run takes it out of the queue. */
async function runsBefore({ first, finished }: Asked) {
  const { runs, nextId } = await otherRuns(`${first}: Look for follow-ups`).branchRuns(first);
  const latest = lastToFinish(runs);
  const later =
    runs.find(({ state }) => state === 'open') ?? (latest?.id === finished.id ? undefined : latest);
  const overtaken =
    later && waiting(`${later.id} has come to the branch since. Ask again once it is done.`);
  return { after: runs.map(({ id }) => id), nextId, overtaken };
}

async function startResolver(
  queue: Queue,
  asked: Asked,
  found: Compared,
  misfit: Misfit,
): Promise<Standing> {
  const { onto } = queue;
  const trouble = `On the tip of ${onto}, ${misfit.why}.`;
  if (asked.resolutions++ === MOST_RESOLUTIONS) {
    return waiting(
      `${trouble} It has been made to fit ${MOST_RESOLUTIONS} times already. Ask again to go on.`,
    );
  }
  const { after, nextId: id, overtaken } = await runsBefore(asked);
  if (overtaken) return overtaken;
  if (isWithdrawn(asked)) return WITHDRAWN;
  const startedAt = new Date().toISOString();
  const own = { id, after, onto, tip: found.tip, rewritable: !found.pinned, startedAt };
  await onHost(asked, 'Pass the environment on').lendEnvironment({ spec: asked.spec, to: id });
  await startRun({ spec: resolverSpec(asked, misfit, own) }, isSearchable());
  return { state: 'queued', run: id, text: `${trouble} ${id} is making it fit.` };
}

/** Undefined when a branch has moved meanwhile, so that all must be done again. */
async function tryToDeliver(
  queue: Queue,
  entry: Entry,
  asked: Asked,
): Promise<Standing | undefined> {
  asked.moving = undefined;
  if (isWithdrawn(asked)) return WITHDRAWN;
  const { onto } = queue;
  const { first, finished, pushed, mustPass } = asked;
  const subject = { spec: specOf(asked), first, onto, finished, pushed };
  const [{ overtaken }, found] = await Promise.all([
    runsBefore(asked),
    onHost(asked, 'Compare').compareWithTarget(subject),
  ]);
  if (overtaken) return overtaken;
  if (found.contained) {
    return { state: 'landed', already: true, text: `${onto} has this change already.` };
  }
  if (asked.goal === 'sync' && found.fork === found.tip.commit) {
    return {
      state: 'synced',
      text: `${finished.branch} is on the tip of ${onto}.`,
      commit: found.from.commit,
    };
  }
  if (asked.goal === 'sync' && found.pinned) {
    return waiting(
      `${finished.branch} is not rewritten, because ${found.pinned}. Merge ${onto} into it, or land it: that leaves it as it is.`,
    );
  }
  const open = unaccepted(asked);
  if (open) return { ...waiting(open), needsAcceptance: true };
  if (found.conflicts.length > 0) {
    const why = `it conflicts in ${someOf(found.conflicts)}`;
    return startResolver(queue, asked, found, { why, checks: [] });
  }

  queue.show(entry, { state: 'queued', text: `It is being checked on the tip of ${onto}.` });
  const input = {
    spec: { ...subject.spec, base: found.tip },
    found,
    mustPass,
    excused: finished.excused,
  };
  const outcome = found.checked ?? (await onHost(asked, 'Rebase and check').rebaseAndCheck(input));
  if (outcome.kind === 'misfit') return startResolver(queue, asked, found, outcome);
  if (outcome.kind === 'impossible') {
    return waiting(`Git could not make the commit.\n${outcome.output.slice(-1500)}`);
  }
  const { head, unverified } = outcome;
  // A sync may have become a landing while the checks ran.
  const objection =
    unaccepted(asked) ??
    (unverified &&
      !mayBeUnverified(asked) &&
      `On the tip of ${onto} it is unverified (${unverified}).`);
  if (objection) return { ...waiting(objection), needsAcceptance: true };

  const lands = asked.goal === 'land';
  const cleared = asked.request;
  // The checks can take long, and a follow-up takes a landing back.
  const meanwhile = found.checked ? undefined : (await runsBefore(asked)).overtaken;
  if (meanwhile) return meanwhile;
  if (isWithdrawn(asked)) return WITHDRAWN;
  // It was withdrawn and asked for again, perhaps on other terms.
  if (asked.request !== cleared) return undefined;
  asked.moving = true;
  const moved = await onHost(asked, lands ? 'Fast-forward' : 'Move the branch').moveBranches({
    ...subject,
    found,
    head,
    lands,
  });
  if (moved.kind === 'blocked') return waiting(moved.why);
  if (moved.kind === 'moved') {
    asked.restarts = (asked.restarts ?? 0) + 1;
    return asked.restarts < MOST_RESTARTS
      ? undefined
      : waiting(
          `${onto} or ${finished.branch} has moved during each of ${MOST_RESTARTS} tries, or cannot be written. Ask again.`,
        );
  }
  const text = lands
    ? `${onto} is now at ${head.slice(0, 7)}.`
    : `${finished.branch} is on the tip of ${onto}.`;
  return { state: lands ? 'landed' : 'synced', text, commit: head, verified: !unverified };
}

function troubleIn(error: unknown): Standing {
  if (isCancellation(error)) throw error;
  return waiting(rootCause(error) ?? String(error));
}

async function leave(queue: Queue, entry: Entry, standing: Standing): Promise<void> {
  const asked = known(entry.asked, 'request');
  const spec = { ...specOf(asked), closeWhenDone: false };
  const terms = () => JSON.stringify([asked.request, asked.goal, asked.accepted]);
  const answered = terms();
  await onHost(asked, 'Tidy up')
    .wrapUp({ spec, turn: 0, committed: true, seats: [] })
    .catch(troubleIn);
  const isAnswer = standing.state === 'landed' || terms() === answered;
  if (isWithdrawn(asked) && standing.state === 'waiting') return queue.end(entry, WITHDRAWN);
  queue.end(
    entry,
    isAnswer ? standing : waiting('The request came as the branch left the queue. Ask again.'),
  );
}

export async function attempt(queue: Queue, entry: Entry): Promise<void> {
  const asked = known(entry.asked, 'request');
  const standing = await tryToDeliver(queue, entry, asked).catch(troubleIn);
  const isAskedAgain = standing === WITHDRAWN && !isWithdrawn(asked);
  if (!standing || isAskedAgain || (standing.state === 'synced' && asked.goal === 'land')) return;
  if (!standing.run) return leave(queue, entry, standing);
  queue.show(entry, standing);
  void awaitResolver(queue, entry);
}

/** Beside the queue's own work. The branch keeps its place. */
export async function awaitResolver(queue: Queue, entry: Entry): Promise<void> {
  const id = known(entry.delivery.run, 'run');
  try {
    await otherRuns(`Wait for ${id}`).awaitRuns([id]);
    const status = await otherRuns(`Read ${id}`).finishedRun(id);
    if (!status) {
      return await leave(
        queue,
        entry,
        waiting(`${id} has ended with no commit. Resume it, or ask again.`),
      );
    }
    const asked = known(entry.asked, 'request');
    asked.finished = { ...finishedOf(status), description: asked.finished.description };
    queue.show(entry, { state: 'queued', text: 'It waits for its turn.' });
  } catch (error) {
    if (!isCancellation(error)) queue.end(entry, troubleIn(error));
  }
}
