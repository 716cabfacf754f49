// From a task to an approved plan. Each step does nothing when a resumed run has already taken it.
import { patched } from '@temporalio/workflow';
import { type Answer, type Choice, planGateId } from '../../domain/gates/gate.js';
import { conditionsLeftBehind, ownAuthority } from '../../domain/forge/forge.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { addedConditions } from '../../domain/gates/stop-condition.js';
import { oneLine, plural } from '../../domain/text.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import { settledAnswers } from '../../domain/run/steering.js';
import { EndedByPerson } from '../runtime/gates.js';
import type { LiveRun } from '../runtime/live-run.js';
import { turn } from '../runtime/turns.js';

/** After this many, a person judges a sub-issue's plan. */
const MOST_LEAD_REFUSALS = 3;

/** Returns how long the first turn should wait for the baseline. */
export async function prepare(run: LiveRun): Promise<number | undefined> {
  const { spec, state } = run;
  while (state.setup === 'pending') {
    const { project, setupFailure, knownGreen, baselinePatienceMs, warnings } = await run.perform(
      () =>
        run
          .activities('Make the checkout, and set it up')
          .prepare({ spec, project: state.project }),
    );
    state.project = project;
    for (const warning of warnings ?? []) run.warn(warning);
    state.baseline = knownGreen && patched('known-green') ? { red: [] } : null;
    if (!setupFailure || spec.parent?.setupWaived) {
      state.setup = setupFailure ? 'waived' : 'done';
      return baselinePatienceMs;
    }

    run.note('info', `Set-up failed: ${setupFailure.command} (${setupFailure.detail}).`);
    const { choice } = await run.gates.ask(
      'unverified',
      `The project cannot be set up at the base commit, so no check can run.\n${describeCheck(setupFailure)}`,
      { choices: ['retry', 'accept', 'abort'] },
    );
    if (choice === 'accept') state.setup = 'waived';
  }
  return undefined;
}

export async function explore(run: LiveRun): Promise<void> {
  if (run.state.exploration || run.state.plan) return;
  run.stage = 'explore';
  const { handoff } = await turn(run, 'explorer', run.activities('Explore').explore);
  run.state.exploration = handoff;
  run.note('handoff', `Explored: ${oneLine(handoff.summary, 300)}`);
}

/** Who approves this revision. A question with no default is always a person's to answer. */
function approverOf({ spec, state }: LiveRun, plan: Plan): 'human' | 'lead' | 'none' | '--yes' {
  if (plan.questions.some((question) => !question.default)) return 'human';
  // No agent may let a plan drop a start condition that a person has left open.
  if (state.conditions.some(({ holds, timesAsked, cleared }) => holds && timesAsked && !cleared)) {
    return 'human';
  }
  if (spec.parent) {
    return state.leadRefusals < MOST_LEAD_REFUSALS ? spec.team.planApproval : 'human';
  }
  // A later revision exists because a person stepped in, so it is theirs to read.
  return spec.approveFirstPlan && state.planRevision === 1 ? '--yes' : 'human';
}

async function decide(run: LiveRun, plan: Plan): Promise<Answer<Choice<'plan'>>> {
  const { state } = run;
  const by = approverOf(run, plan);
  if (by === 'human') {
    const refused =
      state.leadRefusals > 0
        ? ` (The lead has refused ${plural(state.leadRefusals, 'plan')}.)`
        : '';
    const authority = ownAuthority(run.status).join(', ');
    const allowed = authority && `\nAllowed on GitHub: ${authority}.`;
    const gate = { id: planGateId(state.planRevision), questions: plan.questions };
    return run.gates.ask(
      'plan',
      `Approve this plan? ${plan.description}${refused}${allowed}`,
      gate,
    );
  }
  if (by === 'lead') {
    const { approve, feedback } = (
      await turn(run, 'lead', run.activities('Judge the plan').judgePlan)
    ).handoff;
    if (!approve) {
      state.leadRefusals += 1;
      run.note('decision', `The lead refused the plan: ${feedback}`);
      return { choice: 'revise', note: feedback, answers: {}, by };
    }
  }
  const approver = { lead: 'the lead', none: '--plan-approval none', '--yes': '--yes' }[by];
  run.note(
    'decision',
    `The plan was approved by ${approver}${plan.questions.length > 0 ? ', with its default answers' : ''}.`,
  );
  return { choice: 'approve', note: null, answers: {}, by };
}

/** A plan that does the work of an issue's sub-issue in another way takes over its stop conditions. */
function conditionsOf({ spec, crew }: LiveRun, plan: Plan): string[] {
  const done = crew.members.filter(({ state }) => state === 'integrated');
  const keys = [...plan.subIssues, ...done].map(({ key }) => key);
  return [...plan.stopConditions, ...conditionsLeftBehind(spec.github, keys)];
}

export async function agreeOnPlan(run: LiveRun): Promise<void> {
  const { state } = run;
  while (!state.approval) {
    run.stage = 'plan';
    if (!state.plan || state.planFeedback !== null) {
      const { handoff } = await turn(
        run,
        'planner',
        run.activities(`Plan, revision ${state.planRevision + 1}`).plan,
      );
      state.plan = handoff;
      state.planRevision += 1;
      state.planFeedback = null;
      run.note(
        'handoff',
        `Planned: ${handoff.description} (${handoff.subIssues.length > 0 ? plural(handoff.subIssues.length, 'sub-issue') : plural(handoff.steps.length, 'step')})`,
      );
    }

    const { plan } = state;
    const { choice, note, answers, by } = await decide(run, plan);
    if (choice === 'reject') throw new EndedByPerson('rejected');
    if (choice === 'revise') {
      state.planFeedback = `The ${by === 'lead' ? 'lead' : 'person'} read that plan, and says:\n${note}`;
      continue;
    }
    state.approval = {
      by,
      answers: settledAnswers(
        plan,
        answers,
        state.answered,
        ['lead', 'none', '--yes'].includes(by),
      ),
    };
    state.conditions.push(...addedConditions(state.conditions, conditionsOf(run, plan)));
    state.round ||= 1;
  }
}
