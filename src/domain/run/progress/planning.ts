// A run's plan, and who may approve it.
import type { Answered } from '../../gates/answers.js';
import type { StopCondition } from '../../gates/stop-condition.js';
import type { Exploration, Plan } from '../../handoffs/handoffs.js';
import type { Checkpoint, PlanApproval, RoleConfig, RunSpec } from '../spec.js';
import type { Earlier } from '../../follow-up/earlier.js';

/** The tester's work on one revision of the plan. */
export interface TesterState {
  revision: number;
  turn: number;
  /** The base with its tests, or why it was left out. */
  outcome?: { tests: Checkpoint } | { failure: string };
}

export interface PlanningState {
  exploration: Exploration | null;
  plan: Plan | null;
  planRevision: number;
  /** Why the plan is being made again. */
  planFeedback: string | null;
  /** How many plans the lead role has refused. */
  leadRefusals: number;
  /** `assumed`: a default that no person saw. */
  approval: { by: string; answers: (Answered & { assumed: boolean })[] } | null;
  tester?: TesterState;
  earlier?: Earlier;
  /** The revision that the implementer has asked for, in the place of a task that was its own plan. */
  askedRevision?: number;
  /** The reason that it gave. */
  whyPlan?: string;
  /** That of the attempt that was chosen, in the place of the spec's. */
  implementer?: RoleConfig;
}

/** After this many, a person judges a sub-issue's plan. */
const MOST_LEAD_REFUSALS = 3;

/** Who approves this revision. A question with no default is always a person's to answer. */
export function approverOf(
  { parent, team, approveFirstPlan, recipe }: RunSpec,
  { plan, planRevision, leadRefusals, askedRevision = 1 }: PlanningState,
  conditions: StopCondition[],
): PlanApproval | '--yes' | '--quick' {
  if (plan?.questions.some((question) => !question.default)) return 'human';
  // No agent may let a plan drop a start condition that a person has left open.
  if (conditions.some(({ holds, timesAsked, cleared }) => holds && timesAsked && !cleared)) {
    return 'human';
  }
  if (parent) return leadRefusals < MOST_LEAD_REFUSALS ? team.planApproval : 'human';
  if (isQuick({ recipe }, { planRevision }) && team.planApproval !== 'human') return '--quick';
  // A later revision exists because a person stepped in, so it is theirs to read.
  return approveFirstPlan && planRevision === askedRevision ? '--yes' : 'human';
}

/** Sends a run that is stuck back to its planner. */
export function replanned(planning: PlanningState, why: string, note: string | null) {
  const planFeedback = `The run got stuck. ${why}${note ? `\nThe person says: ${note}` : ''}`;
  return { ...planning, approval: null, planFeedback };
}

/** Whether the implementer works with no plan but the task, and so may ask for one. */
export const mayAskForPlan = ({ recipe }: RunSpec, { planRevision }: { planRevision: number }) =>
  recipe?.plan === 'task' && !recipe.bare && planRevision === 1;

/** A quick run that gets a planner's plan is from then on like any other. */
export const isQuick = (
  { recipe }: Pick<RunSpec, 'recipe'>,
  { planRevision }: { planRevision: number },
) => recipe?.quick === true && planRevision === 1;

export function planAskedFor(planning: PlanningState, why: string): PlanningState {
  const planFeedback = `The task was its own plan, and the implementer asks for a real one: ${why}`;
  const askedRevision = planning.planRevision + 1;
  return { ...planning, approval: null, planFeedback, askedRevision, whyPlan: why };
}
