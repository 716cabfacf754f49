// What every activity shares: heartbeats, one attempt at a time, and a cap on real errors.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { LOW_DISK, LowDiskError, messageOf, QuintetError } from '../domain/errors.js';
import type { RunSpec } from '../domain/spec.js';
import { type Dependencies, Workspace } from './workspace.js';

/** The checkout that an activity needs to itself, or else a name that no other activity has. */
type Lane<Input> = 'work' | 'verify' | ((input: Input) => string);

const HEARTBEAT_MS = 500;
const ERRORS_BEFORE_FAILING = 3;

export function attemptRunner(deps: Dependencies) {
  const lanes = new Map<string, { abort: AbortController; ended: Promise<unknown> }>();
  // Temporal's own count includes crashes, which should never use up a run's patience.
  const errors = new Map<string, number>();

  /**
   * The workflow never puts two activities in one lane, so whoever holds it is an attempt that
   * the server has given up on. It is ended before the next begins.
   */
  async function exclusively<T>(key: string, work: (superseded: AbortSignal) => Promise<T>) {
    const before = lanes.get(key);
    before?.abort.abort(new Error('A later attempt has taken over.'));
    const abort = new AbortController();
    const result = Promise.resolve(before?.ended).then(() => work(abort.signal));
    const holder = { abort, ended: result.catch(() => {}) };
    lanes.set(key, holder);
    try {
      return await result;
    } finally {
      if (lanes.get(key) === holder) lanes.delete(key);
    }
  }

  return <Input extends { spec: RunSpec }, Output>(
      lane: Lane<Input>,
      activity: (workspace: Workspace, input: Input) => Promise<Output>,
    ) =>
    async (input: Input): Promise<Output> => {
      const context = Context.current();
      const key = `${input.spec.id}/${typeof lane === 'string' ? lane : lane(input)}`;
      let workspace: Workspace | undefined;
      const heartbeat = setInterval(() => context.heartbeat(workspace?.progress), HEARTBEAT_MS);
      try {
        const output = await exclusively(key, (superseded) => {
          const signal = AbortSignal.any([superseded, context.cancellationSignal]);
          signal.throwIfAborted();
          workspace = new Workspace(input.spec, deps, signal);
          if (typeof lane === 'string') workspace[lane].clearStaleLock();
          return activity(workspace, input);
        });
        errors.delete(key);
        return output;
      } catch (error) {
        context.cancellationSignal.throwIfAborted();
        workspace?.signal.throwIfAborted();
        const count = (errors.get(key) ?? 0) + 1;
        const lowDisk =
          error instanceof LowDiskError || /no space left on device/i.test(messageOf(error));
        const final = lowDisk || error instanceof QuintetError || count >= ERRORS_BEFORE_FAILING;
        if (final) errors.delete(key);
        else errors.set(key, count);
        const message = workspace?.redact(messageOf(error)) ?? messageOf(error);
        throw ApplicationFailure.create({
          message,
          nonRetryable: final,
          type: lowDisk ? LOW_DISK : undefined,
        });
      } finally {
        clearInterval(heartbeat);
      }
    };
}
