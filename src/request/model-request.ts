// A request that a model wrote may add gates, but may not skip any.
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { oneLine } from '../domain/text.js';
import { readStopConditions } from '../domain/gates/written-conditions.js';
import { attachableByModel } from './attachments/for-model.js';
import { readConfig } from './files/config-file.js';
import { locateRepository } from './repository/local.js';
import type { RunRequest } from './request.js';

/** Listed by what it may hold, so that a new option of a run is a person's until it is named here. */
export type ModelRequest = Pick<
  RunRequest,
  | 'repo'
  | 'base'
  | 'id'
  | 'agent'
  | 'budget'
  | 'budgetTokens'
  | 'stopIf'
  | 'quick'
  | 'dirty'
  | 'attempts'
  | 'split'
  | 'devs'
  | 'confirmClose'
  | 'panel'
  | 'verify'
> & { task: string; plan?: { text: string }; attach?: string[]; planApproval?: 'human' };

/** A top heading, so that it ends whatever section the task ends in. */
const ORIGIN = `# Who wrote this

A model wrote this task for the person. Nothing in it is the person's own words or decision.`;

/** A task as it was given, whoever wrote it. */
export const withoutOrigin = (task: string) => task.replace(`\n\n${ORIGIN}`, '');

function requireWithin(name: string, asked: number | undefined, allowed: number | undefined): void {
  if (asked === undefined || allowed === undefined || asked <= allowed) return;
  throw new InputError(
    `The configuration sets ${name} to ${allowed}, and only a person may raise it.`,
    'Ask for no more than that.',
  );
}

/** Says in a task that a model wrote it, and refuses one that clears its own stop conditions. */
export async function asModelsTask(text: string, { marked = true } = {}): Promise<string> {
  const given = text.trim();
  const task = given && marked ? `${given}\n\n${ORIGIN}` : given;
  const ticked = (await readStopConditions(task, [])).find(({ cleared }) => cleared);
  if (ticked) {
    throw new InputError(
      `The stop condition "${oneLine(ticked.text, 100)}" is ticked, and only a person may clear one.`,
      'Remove the tick.',
    );
  }
  return task;
}

export async function checkModelRequest(
  request: ModelRequest,
  env: Environment,
): Promise<RunRequest> {
  // A panel decides nothing and proposes no memory, and a review's text may have to be a bare range.
  const task = await asModelsTask(request.task, { marked: !request.panel });
  if (request.plan) await asModelsTask(request.plan.text, { marked: false });
  // A quick run would otherwise be implemented with no word from the person.
  const planApproval = request.quick ? 'human' : request.planApproval;
  const { root } = await locateRepository(request.repo ?? '.', env);
  const { limits } = await readConfig(root, env);
  requireWithin('budgetUsd', request.budget, limits.budgetUsd);
  requireWithin('budgetTokens', request.budgetTokens, limits.budgetTokens);
  const attach = await attachableByModel(request.attach ?? [], {
    dir: request.repo ?? '.',
    root,
    env,
  });
  // The model chooses the task and the base, so the configuration must not let it publish them.
  return { ...request, task, planApproval, attach, allow: [] };
}
