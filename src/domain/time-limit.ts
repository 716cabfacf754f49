/**
 * A signal that aborts with a TimeoutError after `ms`, or earlier if `signal` does. Use it in place
 * of `AbortSignal.timeout`: once that is inside `AbortSignal.any`, Node 20 may garbage-collect it,
 * and it never fires.
 */
export function timeLimit(ms: number, signal?: AbortSignal): AbortSignal {
  const timer = new AbortController();
  const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
  setTimeout(() => timer.abort(reason), ms).unref();
  return signal ? AbortSignal.any([signal, timer.signal]) : timer.signal;
}
