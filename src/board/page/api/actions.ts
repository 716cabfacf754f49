import { useState } from 'preact/hooks';
import type { Action } from '../../protocol.js';
import { useEvent } from '../hooks.js';
import { refresh } from './live.js';
import { toast } from '../parts/toasts.js';
import { asRequestError, post, RequestError, runPath } from './request.js';

const QUEUED = 'Queued. The run takes it as soon as a worker is up.';

const BACK = 'Quintet could not be reached just now, and answers again. Try once more.';

/** One request at a time, with why the last was refused. */
export function useAttempt(onProblem?: (problem: string) => void) {
  const [{ busy, failure }, setState] = useState<{ busy?: true; failure?: RequestError }>({});
  useEvent(window, 'reachable', () =>
    setState((last) =>
      last.failure && last.failure.kind !== 'refused'
        ? { failure: new RequestError('refused', BACK) }
        : last,
    ),
  );
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ failure: asRequestError(error) });
      onProblem?.(asRequestError(error).message);
    }
    refresh();
  }
  return {
    busy,
    problem: failure?.message,
    /** The name of the field that the problem is about. */
    field: failure?.field,
    attempt: (work: () => Promise<unknown>) => void attempt(work),
  };
}

/** Resolves once the run has taken the action, and says `done`. */
export async function act(id: string, action: Action, done: string): Promise<void> {
  const { decision } = await post<{ decision: string }>(runPath(id), action);
  toast(decision === 'queued' ? QUEUED : done);
}
