import { useState } from 'preact/hooks';
import type { Action } from '../../protocol.js';
import { refresh } from './live.js';
import { toast } from '../parts/toasts.js';
import { asRequestError, post, runPath } from './request.js';

const QUEUED = 'Queued. The run takes it as soon as a worker is up.';

/** One request at a time, with why the last was refused. */
export function useAttempt(onProblem?: (problem: string) => void) {
  const [state, setState] = useState<{ busy?: true; problem?: string }>({});
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (error) {
      const problem = asRequestError(error).message;
      setState({ problem });
      onProblem?.(problem);
    }
    refresh();
  }
  return { ...state, attempt: (work: () => Promise<unknown>) => void attempt(work) };
}

/** Resolves once the run has taken the action, and says `done`. */
export async function act(id: string, action: Action, done: string): Promise<void> {
  const { decision } = await post<{ decision: string }>(runPath(id), action);
  toast(decision === 'queued' ? QUEUED : done);
}
