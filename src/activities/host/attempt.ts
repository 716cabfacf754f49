// What every activity shares: heartbeats, one attempt at a time, syncing with the checkpoint remote,
// and a cap on real errors.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { LowDiskError, messageOf, QuintetError } from '../../domain/errors.js';
import { canMove, HOST_LEFT, HostLeftError, HostTroubleError } from '../../domain/run/fleet.js';
import type { Lease, RunSpec } from '../../domain/run/spec.js';
import { timeLimit } from '../../domain/time-limit.js';
import { lossIn } from '../../git/missing-repository.js';
import { useMarkOf } from '../../git/remote/mirror.js';
import { rootOf } from '../../domain/team/lineage.js';
import { cachesOf, noteUse } from '../../store/removal.js';
import { refusalOf } from './claim.js';
import { fullDiskBehind } from './disk.js';
import { whileRepeating } from './repeating.js';
import type { Dependencies } from '../dependencies.js';
import { partsOf, type RunParts } from '../run/parts.js';
import {
  FailsInSandboxError,
  HookDeniedError,
  NoSandboxError,
} from '../../domain/sandbox/errors.js';
import type { SandboxState } from '../../domain/sandbox/sandbox.js';
import { withSandboxReport } from '../sandbox/reporting.js';

/** The checkout that an activity needs to itself, or else a name that no other activity has. */
type Resource<Input> = 'work' | 'verify' | ((input: Input) => string);

/** One that needs `nothing` of the run on this host can go ahead while the checkpoint remote is down. */
type Needs = 'the run' | 'nothing';

const HEARTBEAT_MS = 500;
const ERRORS_BEFORE_FAILING = 3;
const LAST_PUSH_MS = 20_000;

/** The failures that the workflow acts on, by their names. */
function isActedOn(error: unknown): error is Error {
  const kinds = [
    HostLeftError,
    HostTroubleError,
    LowDiskError,
    NoSandboxError,
    FailsInSandboxError,
    HookDeniedError,
  ];
  return kinds.some((kind) => error instanceof kind);
}

/** A repository that has moved, or lost the base, fails in many ways, and a person can mend it. */
async function lossBehind({ spec, env }: RunParts): Promise<HostTroubleError | undefined> {
  const lost = !spec.repo.remote && (await lossIn(spec.repo, spec.base.commit, env));
  return lost ? new HostTroubleError(lost) : undefined;
}

/** Pushes the run while `work` lasts, and once more before its result can count. */
async function whileSynced<T>(
  { spec, sync }: RunParts,
  abort: AbortController,
  work: () => Promise<T>,
) {
  await sync.restore();
  if (!spec.repo.remote?.checkpoints) return work();

  async function save(): Promise<void> {
    try {
      await sync.keepProgress();
      await sync.saveOnce();
    } catch (error) {
      // The last push runs into any other failure again, and retries.
      if (error instanceof HostLeftError) abort.abort(error);
    }
  }
  const output = await whileRepeating(spec.limits.checkpointMs, save, work);
  await sync.save();
  return output;
}

/** Marks the folders that the run shares as used, and lets a `gc` that has begun on any finish. */
function keepFromRemoval({ home, waitForRemoval }: Dependencies, spec: RunSpec): Promise<void> {
  const { gitDir } = home.locate(spec.repo);
  const caches = cachesOf(home, gitDir);
  noteUse(caches);
  if (spec.repo.remote) noteUse(useMarkOf(gitDir));
  return waitForRemoval([home.run(rootOf(spec.id)), caches, gitDir]);
}

export function attemptRunner(deps: Dependencies) {
  const holders = new Map<string, { abort: AbortController; ended: Promise<unknown> }>();
  // Temporal's own count includes crashes, which should never make a run fail.
  const errors = new Map<string, number>();

  /**
   * The workflow never gives two activities one resource, so whoever holds it is an attempt that
   * the server has given up on. It is ended before the next begins.
   */
  async function exclusively<T>(key: string, work: (abort: AbortController) => Promise<T>) {
    const before = holders.get(key);
    before?.abort.abort(new Error('A later attempt has taken over.'));
    const abort = new AbortController();
    const result = Promise.resolve(before?.ended).then(() => work(abort));
    const holder = { abort, ended: result.catch(() => {}) };
    holders.set(key, holder);
    try {
      return await result;
    } finally {
      if (holders.get(key) === holder) holders.delete(key);
    }
  }

  function failureFor(error: unknown, key: string, run?: RunParts): ApplicationFailure {
    const said = messageOf(error);
    const known = isActedOn(error) ? error : fullDiskBehind(run?.folders ?? [], said);
    const count = (errors.get(key) ?? 0) + 1;
    const final = !!known || error instanceof QuintetError || count >= ERRORS_BEFORE_FAILING;
    if (final) errors.delete(key);
    else errors.set(key, count);
    const text = known?.message ?? said;
    const message = run?.redacted(text) ?? text;
    return ApplicationFailure.create({ message, nonRetryable: final, type: known?.name });
  }

  /** Pushes what there is, and has the workflow find another host at once. */
  async function handOver(run?: RunParts): Promise<never> {
    await run?.sync.saveOnce(timeLimit(LAST_PUSH_MS)).catch(() => {});
    throw ApplicationFailure.nonRetryable(`${deps.host.name} is shutting down.`, HOST_LEFT);
  }

  return <Input extends object, Output>(
      resource: Resource<Input>,
      activity: (run: RunParts, input: Input) => Promise<Output>,
      needs: Needs = 'the run',
    ) =>
    async (input: Input & { spec: RunSpec }): Promise<Output> => {
      const context = Context.current();
      const { spec, lease, knownSandbox } = input as {
        spec: RunSpec;
        lease?: Lease;
        knownSandbox?: SandboxState;
      };
      const name = typeof resource === 'string' ? resource : resource(input);
      const key = `${spec.id}/${name}`;
      let run: RunParts | undefined;
      const heartbeat = setInterval(() => context.heartbeat(run?.output.progress), HEARTBEAT_MS);
      const leave = deps.capacity.enter(spec.id);
      try {
        // The list may have changed since the run was taken.
        const refusal = refusalOf(deps.host, spec.repo);
        if (refusal) {
          throw canMove(spec)
            ? new HostLeftError(refusal)
            : new QuintetError(refusal, "Add the repository to that worker's --repos.");
        }

        const output = await exclusively(key, async (abort) => {
          await keepFromRemoval(deps, spec);
          const signal = AbortSignal.any([abort.signal, context.cancellationSignal]);
          signal.throwIfAborted();
          const here = (run = partsOf(deps, spec, signal, lease));
          const work = () => {
            if (name === 'work' || name === 'verify') here[name].clearStaleLock();
            const start = () => activity(here, { ...input, spec: here.spec });
            // Without the run's files, what is known of its sandbox may not be here.
            const known = needs === 'nothing' ? undefined : knownSandbox;
            return withSandboxReport(here, known, start).finally(() => here.services.stop());
          };
          return needs === 'nothing' ? work() : whileSynced(here, abort, work);
        });
        errors.delete(key);
        return output;
      } catch (error) {
        if (deps.draining.aborted && canMove(spec)) return await handOver(run);
        context.cancellationSignal.throwIfAborted();
        const reason: unknown = run?.signal.reason;
        if (reason && !(reason instanceof HostLeftError)) throw reason;
        throw failureFor(reason ?? (run && (await lossBehind(run))) ?? error, key, run);
      } finally {
        clearInterval(heartbeat);
        leave();
      }
    };
}
