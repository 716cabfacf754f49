import { setTimeout as sleep } from 'node:timers/promises';
import { probe } from '../../local/health/probe.js';
import type { Home } from '../../store/home.js';
import type { Transport } from './transport.js';

const PROBE_AFTER_MS = 1000;

/**
 * A call waits while the embedded server is slow. If it hangs, the call is made again on what
 * `replace` gives. That is safe: a start or a signal has a request id.
 */
export function guardedAgainstHangs(
  transport: Transport,
  home: Home,
  replace: () => Promise<Transport>,
): Transport {
  async function untilHung(over: AbortSignal): Promise<undefined> {
    do await sleep(PROBE_AFTER_MS, undefined, { signal: over });
    while ((await probe(home, 'server', over)) !== 'hung');
  }
  return {
    async call(name, request, signal) {
      const call = transport.call(name, request, signal);
      // A long poll ends when the watchdog kills the server.
      if ('waitNewEvent' in request && request.waitNewEvent) return call;
      const over = new AbortController();
      const answered = call.then((response) => ({ response }));
      const first = await Promise.race([answered, untilHung(over.signal)]).finally(() =>
        over.abort(),
      );
      return first ? first.response : (await replace()).call(name, request, signal);
    },
    close: () => transport.close(),
  };
}
