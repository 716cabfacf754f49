// What the hooks of one `git commit` did, from git's own trace (api-trace2).
import { parseJson } from '../../domain/json.js';
import { textOrEmpty } from '../../store/files.js';

interface TraceEvent {
  event?: string;
  /** That of a nested git has its parents' before it, joined by slashes. */
  sid?: string;
  hook_name?: string;
  argv?: string[];
}

export interface HookRun {
  name: string;
  askedForBranch: boolean;
}

export const MAY_REFUSE = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];
const ASKS_FOR_BRANCH = /^(branch|symbolic-ref|name-rev|--abbrev-ref.*|--symbolic-full-name)$/;

// A git that was killed leaves half a line.
const parse = (line: string) => parseJson<TraceEvent>(line) ?? {};

/** The last hook that ran and can refuse a commit, and whether it asked git which branch this is. */
export function lastHookIn(trace: string): HookRun | undefined {
  const events = textOrEmpty(trace).split('\n').map(parse);
  const start = events.findLastIndex(
    ({ sid, hook_name: name = '' }) => sid === events[0]?.sid && MAY_REFUSE.includes(name),
  );
  const name = events[start]?.hook_name;
  if (!name) return undefined;
  const askedForBranch = events
    .slice(start)
    .some(({ event, argv }) => event === 'start' && argv?.some((arg) => ASKS_FOR_BRANCH.test(arg)));
  return { name, askedForBranch };
}
