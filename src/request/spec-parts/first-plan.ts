// The plan that a run starts with, when no planner makes the first one.
import { InputError } from '../../domain/errors.js';
import { NOTHING_EARLIER, planFromTask } from '../../domain/follow-up/earlier.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { planProblems } from '../../domain/handoffs/rules.js';
import { LIMITS } from '../../domain/limits.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { initialState } from '../../domain/run/state.js';
import { clip } from '../../domain/text.js';
import type { GivenPlan } from '../files/plan-file.js';
import { invalidFile } from '../files/text-file.js';
import type { RunRequest } from '../request.js';

/** Building the hand-offs' schemas would slow the start of every other run, so they load late. */
export async function givenPlan({ graph, plan }: RunRequest): Promise<GivenPlan | undefined> {
  if (plan !== undefined) return (await import('../files/plan-file.js')).readPlan(plan);
  if (graph === undefined) return undefined;
  return { plan: await (await import('../files/graph-file.js')).readGraph(graph) };
}

/** `ofIssue` is the graph of the issue's own sub-issues. */
export function quickPlan(task: string, ofIssue?: Plan): Plan {
  // Whoever approves this plan approves the task, and so must be shown all of it.
  const goal = clip(task, LIMITS.handoffBytes);
  if (!ofIssue) return { ...planFromTask(task, NOTHING_EARLIER), goal };
  throw new InputError('The issue has sub-issues, so it is no small task.', 'Leave out --quick.');
}

/** Holds it to the rules that a planner's must meet. */
export function checkGivenPlan(plan: Plan, spec: RunSpec): void {
  const problems = planProblems(plan, spec, initialState({ spec }));
  if (problems.length > 0) throw invalidFile('What the run was given', 'plan', problems);
}
