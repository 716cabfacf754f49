// Gives finished runs to a landing queue, and waits for what becomes of them.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, QuintetError } from '../../domain/errors.js';
import type { Delivery } from '../../domain/landing/delivery.js';
import { finishedOf, type LandingRequest } from '../../domain/landing/entry.js';
import { hasEnded, type RunStatus, takingCommand } from '../../domain/run/status.js';
import { oneLine, someOf } from '../../domain/text.js';
import { doubtKey } from '../../domain/verdicts/proof.js';
import { lines } from '../../git/git.js';
import { syncedRef, tipOf } from '../../git/history/commits.js';
import { isAncestor } from '../../git/history/fast-forward.js';
import { commandsChangedBetween } from '../../request/files/committed-config.js';
import { type Branch, withTodaysJudges } from '../../request/follow-up.js';
import { ENQUEUE_SIGNAL, LANDING_WORKFLOW, TASK_QUEUE } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { requirePerson } from '../control/deciding.js';
import { handOverEnvironment, withAttributes } from '../control/starting.js';
import { recordOf } from '../history/run-record.js';
import { statusOfTree } from '../reading/status.js';
import { encode, type SearchAttributes } from '../transport/transport.js';
import { deliveryOf } from './delivery.js';
import { lastQueue, noteQueue, type QueueName, queueName, readQueue } from './queues.js';
import { findBranch } from './runs.js';

export interface LandOptions {
  /** Default: the branch that the run started from. */
  onto?: string;
  /** Accepts the doubts that the runs have now, and an unverified result. */
  acceptDoubts?: boolean;
  /** Resolves once the queue has them. */
  detach?: boolean;
  /** Hears of each change. */
  onUpdate?: (id: string, delivery: Delivery) => void;
  /** Ends the wait, and not the landing. */
  signal?: AbortSignal;
}

export type Delivered = RunStatus & { delivery: Delivery };

interface Sent {
  id: string;
  queue: QueueName;
  latest: RunStatus;
  request: LandingRequest;
}

const POLL_MS = { least: 50, most: 500 };
const RECONNECTS = 20;

/** A run of the first release, or one from a detached HEAD, names no branch. Quintet never guesses among several. */
async function onlyBranchWithBase({ repo, runs, latest, first }: Branch): Promise<string> {
  const list = ['for-each-ref', '--format=%(refname:lstrip=2)', '--contains', latest.base];
  const found = lines(await repo.git([...list, 'refs/heads'])).filter(
    (name) => !name.startsWith('quintet/') && !runs.some(({ branch }) => branch === name),
  );
  const [only] = found;
  if (only && found.length === 1) return only;
  const which = found.length > 0 ? ` These have its base: ${someOf(found, 5)}.` : '';
  throw new InputError(
    `${first} does not say which branch it is for.${which}`,
    'Name one with --onto.',
  );
}

/** A follow-up of a landed run starts from that work, and does not bring it to a target that lacks it. */
async function requireWhole({ repo, runs, latest, first }: Branch, onto: string, tip: string) {
  const { id, base, branch } = latest;
  if (runs.every((run) => run.base === base) || (await isAncestor(repo, base, tip))) return;
  const [head, synced] = await Promise.all([tipOf(repo, branch), repo.commitAt(syncedRef(first))]);
  if (!head || synced?.commit === base || !(await isAncestor(repo, base, head.commit))) return;
  throw new QuintetError(
    `${id} builds on ${base.slice(0, 7)}, which ${onto} lacks, so only a part of the work would land.`,
    `Rebase ${branch} onto ${onto} yourself, and ask again.`,
  );
}

function requireSeen({ runs, latest }: Branch, id: string): void {
  const keysOf = (run?: RunStatus) => run?.proof?.doubts.map(doubtKey) ?? [];
  const seen = keysOf(runs.find((run) => run.id === id));
  if (keysOf(latest).every((key) => seen.includes(key))) return;
  throw new QuintetError(
    `${latest.id} came after ${id}, and has other doubts.`,
    `Read them with \`quintet status ${latest.id}\`, and accept them under that id.`,
  );
}

async function prepare(
  backend: Backend,
  id: string,
  goal: LandingRequest['goal'],
  options: LandOptions,
): Promise<Sent> {
  const branch = await findBranch(backend, id);
  const { repo, runs, latest, first, pushed } = branch;
  if (branch.watched) {
    throw new InputError(
      `${branch.watched} is being watched, which keeps it in step with its base.`,
      `To stop that: quintet cancel ${first}`,
    );
  }
  if (repo.spec.remote) {
    throw new InputError(
      `${id} is on a URL, and has no branch of yours.`,
      `Fetch it: ${takingCommand(latest)}`,
    );
  }
  const last = lastQueue(backend, first);
  const onto = options.onto ?? last?.onto ?? branch.spec.onto ?? (await onlyBranchWithBase(branch));
  const tip = onto === latest.branch ? undefined : await tipOf(repo, onto);
  if (!tip) {
    throw new InputError(
      `"${oneLine(onto, 100)}" is no branch to put ${id} on.`,
      'Name another local branch with --onto.',
    );
  }
  const queue = queueName(repo.spec.gitDir, onto);
  const before = last && (await readQueue(backend, last)).entryOf(first);
  if (before?.state === 'queued' && before.onto !== onto) {
    throw new QuintetError(
      `${id} is in the queue of ${before.onto}.`,
      `Wait for that: quintet land ${id}`,
    );
  }
  const open = runs.find((run) => !hasEnded(run) && run.id !== before?.run);
  if (open) {
    throw new QuintetError(
      `${open.id} is at work on the branch.`,
      `Wait for it: quintet wait ${open.id}`,
    );
  }

  await requireWhole(branch, onto, tip.commit);
  if (options.acceptDoubts && !before?.needsAcceptance) requireSeen(branch, id);

  const temporal = await backend.connect('server');
  const done = runs.filter(({ state }) => state === 'done');
  const records = await Promise.all(done.map((run) => recordOf(temporal, run.id)));
  const spec = {
    ...(await withTodaysJudges(branch, tip.commit)),
    ...(await commandsChangedBetween(repo, branch.spec.base.commit, tip.commit)),
  };
  const finished = finishedOf(latest);
  const request: LandingRequest = {
    request: randomUUID(),
    goal,
    accepted: options.acceptDoubts ? finished.doubts.map(({ key }) => key) : undefined,
    first,
    finished,
    // A queue holds many of these, and has no use for what they were asked.
    spec: {
      ...spec,
      task: { text: '', blob: null },
      stopConditions: [],
      github: undefined,
      follows: undefined,
    },
    mustPass: [...new Set(records.flatMap(({ plans }) => plans.at(-1)?.mustPass ?? []))],
    pushed,
  };
  return { id, queue, latest, request };
}

async function enqueue(backend: Backend, { queue, latest, request }: Sent): Promise<void> {
  const temporal = await backend.connect('worker');
  const { workflowId, onto } = queue;
  handOverEnvironment(backend, request.spec.id);
  noteQueue(backend, request.first, queue);
  const send = (searchAttributes?: SearchAttributes) =>
    temporal.call('signalWithStartWorkflowExecution', {
      workflowId,
      workflowType: { name: LANDING_WORKFLOW },
      taskQueue: { name: TASK_QUEUE },
      input: { payloads: [encode({ onto })] },
      signalName: ENQUEUE_SIGNAL,
      signalInput: { payloads: [encode(request)] },
      searchAttributes,
      userMetadata: { summary: encode('A landing queue') },
      requestId: request.request,
    });
  await withAttributes(send, latest, 'QuintetRepo');
}

/** Undefined for one that the queue has yet to take. */
async function standings(
  backend: Backend,
  sent: Sent[],
  taken: Map<string, unknown>,
): Promise<(Delivery | undefined)[]> {
  const names = new Map(sent.map(({ queue }) => [queue.workflowId, queue]));
  const readings = new Map([...names].map(([id, queue]) => [id, readQueue(backend, queue)]));
  return Promise.all(
    sent.map(async ({ id, queue, request }) => {
      const reading = await readings.get(queue.workflowId);
      const entry = reading?.entryOf(request.first);
      if (entry?.requests.includes(request.request)) return deliveryOf(backend, entry);
      if (reading?.isOpen && !taken.has(id)) return undefined;
      throw new QuintetError(`The queue of ${queue.onto} was ended from outside.`, 'Ask again.');
    }),
  );
}

async function outcomes(backend: Backend, sent: Sent[], { onUpdate, signal, detach }: LandOptions) {
  const seen = new Map<string, Delivery>();
  const began = Date.now();
  for (let failures = 0; !signal?.aborted;) {
    try {
      const now = await standings(backend, sent, seen);
      for (const [index, { id }] of sent.entries()) {
        const delivery = now[index];
        if (delivery && delivery.text !== seen.get(id)?.text) onUpdate?.(id, delivery);
        if (delivery) seen.set(id, delivery);
      }
      // An outside server may have no worker, and holds the request until it has.
      if (detach && !backend.embedded) break;
      if (now.every((each) => each && (detach || each.state !== 'queued'))) break;
      failures = 0;
    } catch (error) {
      if (error instanceof QuintetError || ++failures > RECONNECTS) throw error;
    }
    const pause = failures > 0 ? POLL_MS.most : (Date.now() - began) / 20;
    await sleep(Math.min(Math.max(pause, POLL_MS.least), POLL_MS.most));
    await backend.revive();
  }
  return seen;
}

/** All are looked at first, so that a mistake in one id queues none. */
export async function deliver(
  backend: Backend,
  goal: LandingRequest['goal'],
  ids: string[],
  options: LandOptions,
): Promise<Delivered[]> {
  requirePerson(backend);
  const sent = await Promise.all(
    [...new Set(ids)].map((id) => prepare(backend, id, goal, options)),
  );
  for (const each of sent) await enqueue(backend, each);
  const seen = await outcomes(backend, sent, options);
  return Promise.all(
    sent.map(async ({ id, queue: { onto } }) => ({
      ...(await statusOfTree(backend, id)),
      delivery: seen.get(id) ?? { state: 'queued' as const, onto, text: 'It waits for its turn.' },
    })),
  );
}
