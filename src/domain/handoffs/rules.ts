// What makes a well-formed hand-off invalid. Each rule gives the reasons that go back to the agent.
import type { Finding, Implementation, Plan, Review } from './handoffs.js';
import { LIMITS } from '../limits.js';
import { addedConditions, type StopCondition } from '../gates/stop-condition.js';
import { graphProblems } from '../team/graph.js';
import type { Doubt } from '../verdicts/proof.js';
import type { RunSpec } from '../run/spec.js';
import type { TurnState } from '../run/turns/turn-state.js';

function repeated(what: string, ids: (string | number)[]): string[] {
  const twice = new Set(ids.filter((id, index) => ids.indexOf(id) !== index));
  return [...twice].map((id) => `${what} ${id} appears more than once.`);
}

function splitProblems({ subIssues }: Plan, spec: RunSpec, state: TurnState): string[] {
  const leading = state.team !== null && !state.team.disbanded;
  if (subIssues.length === 0) {
    return leading ? ['This run leads sub-issues, so its plan needs some.'] : [];
  }
  if (spec.follows) return ['A follow-up cannot split. Leave "subIssues" empty.'];
  if (spec.attempts) return ['A run with --attempts cannot split. Leave "subIssues" empty.'];
  if (spec.uncommitted) return ['A run with --dirty cannot split: sub-issues start from a commit.'];
  if (!leading && state.round > 0) {
    return ['Work has begun in this checkout, so it is too late to split.'];
  }
  if ((spec.parent?.depth ?? 0) >= LIMITS.depth) {
    return ['This sub-issue is too deep to split again.'];
  }
  if (subIssues.length > LIMITS.subIssues) {
    return [`A plan may have ${LIMITS.subIssues} sub-issues.`];
  }
  const spent = (state.team?.members ?? []).filter(
    ({ key, started, commit }) => started && !commit && subIssues.some((each) => each.key === key),
  );
  return [
    ...spent.map(
      ({ key }) => `${key} was started and dropped. Give the new sub-issue another key.`,
    ),
    ...graphProblems(subIssues),
  ];
}

export function planProblems(plan: Plan, spec: RunSpec, state: TurnState): string[] {
  const { conditions } = state;
  const total = conditions.length + addedConditions(conditions, plan.stopConditions).length;
  return [
    ...repeated(
      'Step',
      plan.steps.map((step) => step.id),
    ),
    ...repeated(
      'Question',
      plan.questions.map((question) => question.id),
    ),
    ...splitProblems(plan, spec, state),
    ...(total > LIMITS.stopConditions
      ? [`A run may have at most ${LIMITS.stopConditions} stop conditions.`]
      : []),
  ];
}

/** What the implementer was given. */
interface Given {
  plan: Plan;
  findings: Finding[];
  conditions: StopCondition[];
  isSubIssue: boolean;
}

function stopProblems(id: string, conditions: StopCondition[]): string[] {
  const open = conditions.filter((condition) => !condition.cleared).map((each) => each.id);
  if (open.includes(id)) return [];
  return conditions.some((condition) => condition.id === id)
    ? [`Stop condition ${id} is already cleared. Go on with the work, and finish it.`]
    : [
        `There is no stop condition ${id} (open ones: ${open.join(', ') || 'none'}), and you cannot add one. If you cannot go on, report the step as blocked.`,
      ];
}

export function implementationProblems(work: Implementation, given: Given): string[] {
  // Work that stops half-way cannot account for everything yet.
  if (work.stopCondition) return stopProblems(work.stopCondition.id, given.conditions);

  if (work.needsPlan || (work.needs.length > 0 && given.isSubIssue)) return [];

  const problems: string[] = [];
  const blocked = work.steps.some((step) => step.status === 'blocked');
  for (const { id } of given.plan.steps) {
    if (!work.steps.some((step) => step.id === id)) problems.push(`Step ${id} has no status.`);
  }
  for (const { id } of given.findings) {
    const answer = work.fixes.find((fix) => fix.finding === id);
    if (!answer) problems.push(`Finding ${id} has no answer in "fixes".`);
    else if (answer.status !== 'fixed' && !answer.note.trim()) {
      problems.push(`Finding ${id} is ${answer.status}, and needs a note with your evidence.`);
    }
  }
  if (!work.commitMessage && !blocked) problems.push('"commitMessage" is missing.');
  return problems;
}

const SHORTEST_QUOTE = 10;

/** To remove a tester's doubt, the reviewer must name a red test and quote the plan. */
export function wrongTestProblems({ wrongTests = [] }: Review, plan: Plan | null, red: Doubt[]) {
  const plain = (words: string) => words.replaceAll(/\s+/g, ' ');
  const steps = plan?.steps.map((step) => step.text) ?? [];
  const words = plain(
    [plan?.description, plan?.goal, ...steps, ...(plan?.acceptance ?? [])].join(' '),
  );
  return wrongTests.flatMap(({ test, quote }) => {
    if (!red.some((doubt) => doubt.kind === 'tester' && doubt.test === test)) {
      return `"wrongTests" names ${test}, which is not a red test of the tester's.`;
    }
    return quote.length >= SHORTEST_QUOTE && words.includes(plain(quote))
      ? []
      : `The quote for ${test} is not in the plan. Give a sentence of it word for word.`;
  });
}

/** Of the checklist's `items`, only those `asked` need an answer. Default: all. */
export function reviewProblems(review: Review, items: number, asked?: number[]): string[] {
  const problems = repeated(
    'Finding',
    review.findings.map((finding) => finding.id),
  );
  if (review.verdict !== 'approved') {
    if (review.findings.length === 0) {
      problems.push(`The verdict is ${review.verdict}, but no finding says what must change.`);
    }
    return problems;
  }

  for (let item = 1; item <= items; item++) {
    const answers = review.checklist.filter((entry) => entry.item === item);
    if (answers.length === 0 && asked && !asked.includes(item)) continue;
    if (answers.length === 0) problems.push(`You approved, but checklist item ${item} is missing.`);
    else if (answers.some((answer) => !answer.pass)) {
      problems.push(`You approved, but checklist item ${item} failed.`);
    } else if (answers.some((answer) => !answer.note)) {
      problems.push(`Checklist item ${item} has no note.`);
    }
  }
  if (review.docs?.needChange) problems.push('You approved, but say that the docs need to change.');
  for (const { id } of review.findings) problems.push(`You approved, but finding ${id} is open.`);
  for (const { on } of review.rulings.filter((ruling) => !ruling.accepted)) {
    problems.push(`You approved, but ruled against ${on}.`);
  }
  return problems;
}
