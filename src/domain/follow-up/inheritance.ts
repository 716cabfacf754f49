// What passes from a finished run to its follow-up.
import { pick } from '../pick.js';
import { openDoubts } from '../run/progress/doubts.js';
import type { RunSpec } from '../run/spec.js';
import type { RunState } from '../run/state.js';
import type { RunStatus } from '../run/status.js';
import { clip, lines } from '../text.js';
import { doubtKey } from '../verdicts/proof.js';
import type { Earlier } from './earlier.js';
import type { Follows } from './follows.js';

export interface Inheritance extends Pick<
  RunState,
  'conversations' | 'excusedTests' | 'implementer'
> {
  /** The run that it comes from, with its branch, its base and its commit. */
  id: string;
  branch: string;
  base: string;
  commit?: string;
  earlier: Earlier;
  /** Doubts that the implementer has had already, and that cost no further round. */
  raisedDoubts: string[];
}

export interface BranchRun {
  id: string;
  first?: string;
  state: 'open' | 'done' | 'ended';
  endedAt?: string;
}

/** The worker's activities that read other runs. */
export interface BranchRunActivities {
  /** Waits until all have ended. */
  awaitRuns(ids: string[]): Promise<void>;
  /** From the last of these to finish. Null when the server has forgotten them. */
  inherit(ids: string[]): Promise<Inheritance | null>;
  /** Of these, the ones that have not ended. */
  openRuns(ids: string[]): Promise<string[]>;
  /** The runs on the branch that `first` made, and the id for the next. */
  branchRuns(first: string): Promise<{ runs: BranchRun[]; nextId: string }>;
  /** Null unless the run is done. */
  finishedRun(id: string): Promise<RunStatus | null>;
}

const MOST_KEPT = 20;

/** The first, and the latest. */
const bounded = (texts: string[], chars: number) =>
  texts
    .filter((_, index) => index === 0 || index > texts.length - MOST_KEPT)
    .map((text) => clip(text, chars));

export function inheritanceOf(spec: RunSpec, state: RunState): Inheritance {
  const { plan, earlier, approval, current } = state;
  // A follow-up that changed nothing has not been judged.
  const doubts =
    current.proof || state.result ? openDoubts(state, current) : (earlier?.doubts ?? []);
  const goal = plan && lines(plan.goal, ...plan.acceptance.map((each) => `Acceptance: ${each}`));
  const { resolves, pull } = spec.follows ?? {};
  // These set no goal for later runs, and a log has no place among the goals.
  const isUpkeep = resolves ?? (pull?.for === 'ci' || pull?.for === 'sync');
  const answers = (approval?.answers ?? []).map(({ question, answer }) => `${question} ${answer}`);
  return {
    id: spec.id,
    branch: state.branch ?? spec.branch,
    base: state.base.commit,
    commit: state.result?.commit,
    conversations: pick(state.conversations, ['implementer', 'reviewer', 'planner']),
    implementer: state.implementer,
    excusedTests: state.excusedTests,
    raisedDoubts: doubts.map(doubtKey),
    earlier: {
      goals: bounded([...(earlier?.goals ?? []), ...(goal && !isUpkeep ? [goal] : [])], 4000),
      said: bounded([...(earlier?.said ?? []), ...answers, ...state.messages], 1000),
      kind: plan?.kind,
      mustPass: plan?.mustPass ?? [],
      mayChange: plan?.mayChange ?? [],
      doubts: doubts.filter(({ kind }) => kind === 'tester'),
    },
  };
}

/** The spec of a run that goes on from `before`, with the same agents, checks and limits. */
export function followUpSpec(
  before: RunSpec,
  status: Pick<RunStatus, 'branch' | 'host' | 'stopConditions'>,
  own: Pick<RunSpec, 'id' | 'base' | 'startedAt'> & { task: string; follows: Follows },
): RunSpec {
  const cleared = status.stopConditions.filter((each) => each.cleared && !each.holds);
  return {
    ...before,
    ...own,
    task: { text: own.task, blob: null },
    branch: status.branch,
    recipe: before.recipe && {
      ...before.recipe,
      explore: false,
      tester: false,
      plan: 'task',
      quick: undefined,
    },
    // New ids, because its own conditions begin at sc-1 again.
    stopConditions: cleared.map((each, index) => ({ ...each, id: `earlier-${index + 1}` })),
    approveFirstPlan: false,
    split: false,
    attempts: undefined,
    // The first run's authority to write to the forge ended with it.
    github: undefined,
    fleet: before.fleet && { near: status.host ?? before.fleet.near },
  };
}
