// What every activity shares: heartbeats, one attempt at a time, custody of the run, and a cap on
// real errors.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { LowDiskError, messageOf, QuintetError } from '../../domain/errors.js';
import { canMove, HOST_LEFT, HostLeftError, HostTroubleError } from '../../domain/run/fleet.js';
import type { Lease, RunSpec } from '../../domain/run/spec.js';
import { lossIn } from '../../git/missing-repository.js';
import { refusalOf } from './claim.js';
import { fullDiskBehind } from './disk.js';
import { whileRepeating } from './repeating.js';
import { type Dependencies, Workspace } from '../workspace.js';

/** The checkout that an activity needs to itself, or else a name that no other activity has. */
type Lane<Input> = 'work' | 'verify' | ((input: Input) => string);

/** One that needs `nothing` of the run on this host can go ahead while the checkpoint remote is down. */
type Needs = 'the run' | 'nothing';

const HEARTBEAT_MS = 500;
const ERRORS_BEFORE_FAILING = 3;
const LAST_PUSH_MS = 20_000;

/** The failures that the workflow acts on, by their names. */
function isActedOn(error: unknown): error is Error {
  return [HostLeftError, HostTroubleError, LowDiskError].some((kind) => error instanceof kind);
}

/** A repository that has moved, or lost the base, fails in many ways, and a person can mend it. */
async function lossBehind(workspace?: Workspace): Promise<HostTroubleError | undefined> {
  if (!workspace || workspace.spec.repo.remote) return undefined;
  const lost = await lossIn(workspace.spec.repo, workspace.spec.base.commit, workspace.env);
  return lost ? new HostTroubleError(lost) : undefined;
}

/** Pushes the run while `work` lasts, and once more before its result can count. */
async function inCustody<T>(workspace: Workspace, abort: AbortController, work: () => Promise<T>) {
  const { custody } = workspace.deps;
  await custody.hold(workspace);
  if (!workspace.spec.repo.remote?.checkpoints) return work();

  async function save(): Promise<void> {
    try {
      await workspace.keepProgress();
      await custody.saveOnce(workspace, workspace.signal);
    } catch (error) {
      // Any other failure is met again by the last push, which insists.
      if (error instanceof HostLeftError) abort.abort(error);
    }
  }
  const output = await whileRepeating(workspace.spec.limits.checkpointMs, save, work);
  await custody.save(workspace);
  return output;
}

export function attemptRunner(deps: Dependencies) {
  const lanes = new Map<string, { abort: AbortController; ended: Promise<unknown> }>();
  // Temporal's own count includes crashes, which should never use up a run's patience.
  const errors = new Map<string, number>();

  /**
   * The workflow never puts two activities in one lane, so whoever holds it is an attempt that
   * the server has given up on. It is ended before the next begins.
   */
  async function exclusively<T>(key: string, work: (abort: AbortController) => Promise<T>) {
    const before = lanes.get(key);
    before?.abort.abort(new Error('A later attempt has taken over.'));
    const abort = new AbortController();
    const result = Promise.resolve(before?.ended).then(() => work(abort));
    const holder = { abort, ended: result.catch(() => {}) };
    lanes.set(key, holder);
    try {
      return await result;
    } finally {
      if (lanes.get(key) === holder) lanes.delete(key);
    }
  }

  function failureFor(error: unknown, key: string, workspace?: Workspace): ApplicationFailure {
    const said = messageOf(error);
    const known = isActedOn(error) ? error : fullDiskBehind(workspace?.folders ?? [], said);
    const count = (errors.get(key) ?? 0) + 1;
    const final = !!known || error instanceof QuintetError || count >= ERRORS_BEFORE_FAILING;
    if (final) errors.delete(key);
    else errors.set(key, count);
    const text = known?.message ?? said;
    const message = workspace?.redact(text) ?? text;
    return ApplicationFailure.create({ message, nonRetryable: final, type: known?.name });
  }

  /** Pushes what there is, and has the workflow find another host at once. */
  async function handOver(workspace?: Workspace): Promise<never> {
    if (workspace) {
      await deps.custody.saveOnce(workspace, AbortSignal.timeout(LAST_PUSH_MS)).catch(() => {});
    }
    throw ApplicationFailure.nonRetryable(`${deps.host.name} is shutting down.`, HOST_LEFT);
  }

  return <Input extends { spec: RunSpec }, Output>(
      lane: Lane<Input>,
      activity: (workspace: Workspace, input: Input) => Promise<Output>,
      needs: Needs = 'the run',
    ) =>
    async (input: Input): Promise<Output> => {
      const context = Context.current();
      const { spec, lease } = input as Input & { lease?: Lease };
      const key = `${spec.id}/${typeof lane === 'string' ? lane : lane(input)}`;
      let workspace: Workspace | undefined;
      const heartbeat = setInterval(() => context.heartbeat(workspace?.progress), HEARTBEAT_MS);
      const leave = deps.capacity.enter(spec.id);
      try {
        // The list may have changed since the run was taken.
        const refusal = refusalOf(deps, spec.repo);
        if (refusal) throw canMove(spec) ? new HostLeftError(refusal) : new QuintetError(refusal);

        const output = await exclusively(key, (abort) => {
          const signal = AbortSignal.any([abort.signal, context.cancellationSignal]);
          signal.throwIfAborted();
          const here = (workspace = new Workspace(spec, deps, signal, lease));
          const work = () => {
            if (typeof lane === 'string') here[lane].clearStaleLock();
            return activity(here, { ...input, spec: here.spec });
          };
          return needs === 'nothing' ? work() : inCustody(here, abort, work);
        });
        errors.delete(key);
        return output;
      } catch (error) {
        if (deps.draining.aborted && canMove(spec)) return await handOver(workspace);
        context.cancellationSignal.throwIfAborted();
        const reason: unknown = workspace?.signal.reason;
        if (reason && !(reason instanceof HostLeftError)) throw reason;
        throw failureFor(reason ?? (await lossBehind(workspace)) ?? error, key, workspace);
      } finally {
        clearInterval(heartbeat);
        leave();
      }
    };
}
