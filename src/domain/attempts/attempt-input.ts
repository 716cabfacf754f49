// What a run gives each attempt that it starts.
import { known } from '../errors.js';
import { pick } from '../pick.js';
import { recipeOf } from '../run/recipe.js';
import { branchOf, type RunSpec } from '../run/spec.js';
import { initialState, type RunInput, type RunState } from '../run/state.js';
import { TURNS_PER_START } from '../team/team.js';
import { type Attempt, attemptKey } from './state.js';

interface Run {
  spec: RunSpec;
  state: RunState;
}

/** An attempt implements and is checked. It has no reviewer, no tester and no commit. */
export function attemptSpec({ spec, state }: Run, attempt: Attempt, now: string): RunSpec {
  const { setup, checks, commitStyle } = known(state.project, 'project');
  const { id, number, implementer, started } = attempt;
  return {
    ...spec,
    id,
    attempt: number,
    attempts: undefined,
    branch: branchOf(id, spec.branchPattern),
    roles: { ...spec.roles, implementer },
    recipe: { ...recipeOf(spec), tester: false, judges: [['verification', 'proof']] },
    setup,
    checks,
    // Its prompt still says where the task comes from.
    github: spec.github && { ...spec.github, allow: [], watch: undefined },
    notify: undefined,
    parent: {
      id: spec.id,
      key: attemptKey(number),
      depth: 1,
      goal: '',
      scopes: [],
      commitStyle,
      setupWaived: state.setup === 'waived',
    },
    startedAt: started?.at ?? now,
  };
}

const SHARED = [
  ...(['exploration', 'plan', 'planRevision', 'planFeedback', 'approval'] as const),
  ...(['revisionNotes', 'answered', 'messages', 'conditions', 'earlier', 'onBranch'] as const),
  ...(['baseline', 'checkRetries', 'waivedChecks', 'sandboxAnswers', 'round'] as const),
];

/** `saved` is its state from an earlier start. One that failed then gets a new turn, on its own files. */
export function attemptInput(
  spec: RunSpec,
  state: RunState,
  { started, error }: Attempt,
  saved: RunState | null,
): RunInput {
  const shared = pick(state, SHARED);
  if (!started) return { spec, startsWith: shared };
  const own = saved ?? { ...initialState({ spec }), turn: started.times * TURNS_PER_START };
  const current = error === null ? own.current : {};
  return { spec, resumed: { execution: started.execution, state: { ...own, ...shared, current } } };
}
