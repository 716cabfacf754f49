// A command that something killed, as the system does when memory runs out, has judged nothing. It
// runs once more, and only a second kill is blamed on the code.
import type { CheckRun } from './check.js';

/** What a shell or a sandbox exits with after SIGKILL. */
const KILLED_EXIT = 137;
/** What the probe of node:test, Jest, Go and Cargo say of a process of theirs that was killed. */
const SAYS_KILLED = /was ended before its tests finished|signal[=:] ?(SIGKILL|killed|9\b)/;

export function wasKilled({ timedOut, exitCode, output, tests }: CheckRun): boolean {
  if (timedOut) return false;
  const failures = tests?.flatMap(({ message }) => message ?? []) ?? [];
  const said = exitCode === 0 && failures.length === 0 ? [] : [output, ...failures];
  return exitCode === null || exitCode === KILLED_EXIT || said.some((it) => SAYS_KILLED.test(it));
}
