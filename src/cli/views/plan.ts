import type { ShownRun } from '../../client/index.js';
import type { Question, SubIssue } from '../../domain/handoffs/handoffs.js';
import { addedConditions } from '../../domain/gates/stop-condition.js';
import { describeKind, MAY_CHANGE_TITLE } from '../../domain/render/proof-words.js';
import { lines, paragraphs } from '../../domain/text.js';
import { colour } from '../terminal.js';
import { authorityView } from './forge.js';
import { heading, list, lists, prose } from './parts.js';
import { sandboxLines } from '../../domain/sandbox/status.js';

function subIssueView(subIssue: SubIssue): string {
  const { key, title, body, acceptance, owns, after, startConditions, stopConditions } = subIssue;
  return lines(
    `${colour.bold(key)}: ${title}`,
    body,
    ...acceptance.map((fact) => `Accepted when: ${fact}`),
    colour.dim(
      `Owns ${owns.join(', ') || 'anything, and so may conflict'}${after.length > 0 ? `; after ${after.join(', ')}` : ''}`,
    ),
    ...startConditions.map((text) => colour.yellow(`Starts when you confirm: ${text}`)),
    ...stopConditions.map((text) => colour.yellow(`Stops for you if: ${text}`)),
  );
}

function questionView({ id, text, default: usual }: Question): string {
  return lines(
    `${id}: ${text}`,
    usual ? `Default: ${usual}` : colour.yellow('No default: it needs your answer.'),
  );
}

/** The latest plan, with all that approving it would set going. */
export function planView({ plans, expiredPlans = 0, project, spec, status }: ShownRun): string {
  const plan = plans.at(-1);
  if (!plan) return '';
  const conditions = [
    ...status.stopConditions,
    ...addedConditions(status.stopConditions, plan.stopConditions),
  ];
  const checks = project?.checks.map(({ name, run }) => `${name}: ${run}`) ?? [];
  const noChecks = spec.checks && !spec.parent ? 'None, as configured.' : 'None was found.';
  return paragraphs(
    heading(`Plan, revision ${expiredPlans + plans.length}: ${plan.description}`),
    prose(plan.goal),
    plan.kind && prose(`${colour.bold('Kind')}  ${describeKind(plan.kind)}`),
    list(
      'Steps',
      plan.steps.map((step) => step.text),
      { numbered: true },
    ),
    lists({
      'Sub-issues': plan.subIssues.map(subIssueView),
      Acceptance: plan.acceptance,
      Risks: plan.risks,
      'Could be cut (revise the plan to cut it)': plan.cuts.map(
        ({ what, evidence }) => `${what}\n${colour.dim(evidence)}`,
      ),
      Attachments: spec.attachments?.map(({ name }) => name),
      Checks: checks.length > 0 ? checks : [`${noChecks} The result will be unverified.`],
      Sandbox: status.sandbox ? sandboxLines(status.sandbox) : [],
    }),
    authorityView(status),
    list('Tests that must pass', plan.mustPass),
    list(MAY_CHANGE_TITLE, plan.mayChange),
    list(
      `Stop conditions${conditions.some(({ cleared }) => !cleared) ? ' (you must clear each before the commit)' : ''}`,
      conditions.map(
        ({ id, text, cleared }) =>
          `${id}: ${text}${cleared ? `\nCleared by ${cleared.by}: ${cleared.decision}` : ''}`,
      ),
    ),
    list('Questions', plan.questions.map(questionView)),
  );
}
