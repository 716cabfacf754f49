// A long command is silent, but its agent is not idle.
import { DEFAULT_COMMAND_TIMEOUT_MS } from '../domain/verdicts/check.js';
import type { AgentEvent } from './agent.js';

const PULSE_MS = 250;

export interface Pulse {
  began(call: string): void;
  ended(call: string): void;
  clear(): void;
  stop(): void;
}

/** Shows life for as long as a tool call runs. */
export function startPulse(emit: (event: AgentEvent) => void): Pulse {
  const running = new Map<string, number>();
  const timer = setInterval(() => {
    // A tool that outlasts the longest command is stuck, and is left to the idle limit.
    const earliest = performance.now() - DEFAULT_COMMAND_TIMEOUT_MS;
    if ([...running.values()].some((began) => began > earliest)) emit({ type: 'alive' });
  }, PULSE_MS);
  return {
    began: (call) => void running.set(call, performance.now()),
    ended: (call) => void running.delete(call),
    clear: () => running.clear(),
    stop: () => clearInterval(timer),
  };
}
