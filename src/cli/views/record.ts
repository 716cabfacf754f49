import type { RoundRecord, RunRecord, RunStatus } from '../../client/index.js';
import { checklistWith } from '../../domain/checklist.js';
import type { Exploration, Review, SubIssue } from '../../domain/handoffs.js';
import { addedConditions } from '../../domain/stop-condition.js';
import { describeCheck } from '../../domain/verification.js';
import { colour, hanging } from '../terminal.js';
import { authorityView, draftView } from './github.js';
import { blocks, cost, lines, list } from './parts.js';
import { eventView, statusView } from './status.js';
import { someOf } from '../../domain/text.js';

type Shown = RunRecord & { status: RunStatus };

const heading = (text: string) => colour.bold(colour.underline(text));
const prose = (text: string) => hanging('', text);
const tick = (good: boolean) => (good ? colour.green('✓') : colour.red('✗'));

function subIssueView({
  key,
  title,
  body,
  acceptance,
  owns,
  after,
  ...conditions
}: SubIssue): string {
  return lines(
    `${colour.bold(key)}: ${title}`,
    body,
    ...acceptance.map((fact) => `Accepted when: ${fact}`),
    colour.dim(
      `Owns ${owns.join(', ') || 'anything, and so may conflict'}${after.length > 0 ? `; after ${after.join(', ')}` : ''}`,
    ),
    ...conditions.startConditions.map((text) => colour.yellow(`Starts when you confirm: ${text}`)),
    ...conditions.stopConditions.map((text) => colour.yellow(`Stops for you if: ${text}`)),
  );
}

/** The latest plan, with all that approving it would set going. */
export function planView({ plans, project, spec, status }: Shown): string {
  const plan = plans.at(-1);
  if (!plan) return '';
  const conditions = [
    ...status.stopConditions,
    ...addedConditions(status.stopConditions, plan.stopConditions),
  ];
  const checks = project?.checks.map(({ name, run }) => `${name}: ${run}`) ?? [];
  const noChecks = spec.checks && !spec.parent ? 'None, as configured.' : 'None was found.';
  return blocks(
    heading(`Plan, revision ${plans.length}: ${plan.description}`),
    prose(plan.goal),
    list(
      'Steps',
      plan.steps.map((step) => step.text),
      (index) => `${index + 1}.`,
    ),
    list('Sub-issues', plan.subIssues.map(subIssueView)),
    list('Acceptance', plan.acceptance),
    list('Risks', plan.risks),
    list(
      'Could be cut (revise the plan to cut it)',
      plan.cuts.map(({ what, evidence }) => `${what}\n${colour.dim(evidence)}`),
    ),
    list('Checks', checks.length > 0 ? checks : [`${noChecks} The result will be unverified.`]),
    authorityView(status),
    list('Tests that must pass', plan.mustPass),
    list(
      `Stop conditions${conditions.some(({ cleared }) => !cleared) ? ' (you must clear each before the commit)' : ''}`,
      conditions.map(
        ({ id, text, cleared }) =>
          `${id}: ${text}${cleared ? `\nCleared by ${cleared.by}: ${cleared.decision}` : ''}`,
      ),
    ),
    list(
      'Questions',
      plan.questions.map((question) =>
        lines(
          `${question.id}: ${question.text}`,
          question.default
            ? `Default: ${question.default}`
            : colour.yellow('No default: it needs your answer.'),
        ),
      ),
    ),
  );
}

function explorationView(found: Exploration): string {
  return blocks(
    heading('Exploration'),
    prose(found.summary),
    list(
      'Locations',
      found.locations.map(({ path, why }) => `${path}: ${why}`),
    ),
    list('Conventions', found.conventions),
    list('Anomalies', found.anomalies),
    list('Impact', found.impact),
    list(
      'Could be cut',
      found.cuts.map(({ what, evidence }) => `${what} (${evidence})`),
    ),
  );
}

function reviewView(review: Review, items: string[]): string {
  return blocks(
    prose(`${colour.bold(`Review: ${review.verdict}.`)} ${review.summary}`),
    list(
      'Checklist',
      review.checklist.map(
        ({ item, pass, note }) => `${tick(pass)} ${items[item - 1] ?? item} ${colour.dim(note)}`,
      ),
    ),
    list(
      'Rulings',
      review.rulings.map(({ on, accepted, why }) => `${tick(accepted)} ${on}: ${why}`),
    ),
    list(
      'Findings',
      review.findings.map(
        ({ id, path, line, problem, fix, why }) =>
          `${id} ${path}${line ? `:${line}` : ''}: ${problem}\nFix: ${fix}\nWhy: ${why}`,
      ),
    ),
    list('Nits', review.nits),
  );
}

function roundView(
  { round, implementation: work, review, verification }: RoundRecord,
  items: string[],
): string {
  return blocks(
    heading(`Round ${round}`),
    work && prose(work.summary),
    list(
      'Steps',
      work?.steps.map(({ id, status, note }) => `${id} ${status}${note ? `: ${note}` : ''}`) ?? [],
    ),
    list(
      'Commands that the implementer reports',
      work?.evidence.map(({ command, exitCode }) => `${command} (exit code ${exitCode})`) ?? [],
    ),
    list(
      'Answers to findings',
      work?.fixes.map(({ finding, status, note }) => `${finding} ${status}: ${note}`) ?? [],
    ),
    review && reviewView(review, items),
    list(
      'Checks',
      verification?.checks.map(
        (check) => `${tick(check.outcome === 'passed')} ${describeCheck(check)}`,
      ) ?? [],
    ),
    list('Red tests', verification?.newFailures ?? []),
    list(
      'Vanished tests',
      verification?.vanished.length ? [someOf(verification.vanished, 20)] : [],
    ),
  );
}

export function recordView(shown: Shown): string {
  const { spec, exploration, rounds, events, status } = shown;
  return blocks(
    heading('Task'),
    prose(
      spec.task.text + (spec.task.blob ? `\n[The whole task: git show ${spec.task.blob}]` : ''),
    ),
    shown.report?.trimEnd(),
    exploration && explorationView(exploration),
    planView(shown),
    ...rounds.map((round) => roundView(round, checklistWith(spec.reviewItems))),
    draftView(status),
    heading('Timeline'),
    lines(...events.map((event) => eventView(event, spec.startedAt))),
    list(
      'Cost by role',
      Object.entries(status.usageByRole).map(([role, usage]) => `${role}: ${cost(usage)}`),
    ),
    statusView(status),
  );
}
