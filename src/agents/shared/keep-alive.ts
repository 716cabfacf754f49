// An agent is silent during a long command, so `alive` events keep it from reaching the idle limit.
import { DEFAULT_COMMAND_TIMEOUT_MS } from '../../domain/verdicts/check.js';
import type { AgentEvent } from '../agent.js';

const EVERY_MS = 250;

export type KeepAlive = ReturnType<typeof startKeepAlive>;

/** Emits for as long as a tool call runs. */
export function startKeepAlive(emit: (event: AgentEvent) => void) {
  const running = new Map<string, number>();
  const timer = setInterval(() => {
    // A tool that outlasts the longest command is stuck, and is left to the idle limit.
    const earliest = performance.now() - DEFAULT_COMMAND_TIMEOUT_MS;
    if ([...running.values()].some((began) => began > earliest)) emit({ type: 'alive' });
  }, EVERY_MS);
  return {
    began: (call: string) => void running.set(call, performance.now()),
    ended: (call: string) => void running.delete(call),
    clear: () => running.clear(),
    stop: () => clearInterval(timer),
  };
}
