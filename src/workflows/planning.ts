// From a task to an approved plan. Each step does nothing when a resumed run has already taken it.
import {
  answerProblem,
  answerTo,
  type Answer,
  type Choice,
  choicesOf,
  planGateId,
} from '../domain/gate.js';
import type { Plan } from '../domain/handoffs.js';
import { known } from '../domain/state.js';
import { addedConditions } from '../domain/stop-condition.js';
import { oneLine, plural, someOf } from '../domain/text.js';
import { describeCheck } from '../domain/verification.js';
import { activities } from './activities.js';
import { EndedByPerson, type LiveRun } from './live-run.js';
import { turn } from './turns.js';

export async function prepare(run: LiveRun): Promise<void> {
  const { spec, state } = run;
  while (state.setup === 'pending') {
    const { project, setupFailure } = await run.perform(() =>
      activities('Make the checkout, and set it up').prepare({ spec, project: state.project }),
    );
    state.project = project;
    state.setup = 'done';
    if (!setupFailure) return;

    state.setup = 'pending';
    const { choice } = await run.ask(
      'unverified',
      `The project cannot be set up at the base commit, so no check can run.\n${describeCheck(setupFailure)}`,
      { choices: ['accept', 'retry', 'abort'] },
    );
    if (choice === 'accept') state.setup = 'waived';
  }
}

/** Runs the checks at the base commit, in the background. */
export function startBaseline(run: LiveRun): void {
  const { spec, state } = run;
  const project = known(state.project, 'project');
  if (state.baseline || project.checks.length === 0) return;
  const input = { spec, project, retries: state.checkRetries };
  run.baselineTaken = run
    .track('background', () => activities('Run the checks at the base').baseline(input))
    .then((baseline) => {
      state.baseline = baseline;
      const red = baseline.red.map(({ name }) => name);
      if (red.length > 0) run.note('info', `Already red at the base: ${someOf(red)}.`);
    })
    // Verification takes the baseline itself if it is missing, and fails the run if it cannot.
    .catch(() => {});
}

export async function explore(run: LiveRun): Promise<void> {
  if (run.state.exploration) return;
  run.stage = 'explore';
  const { handoff } = await turn(run, 'explorer', activities('Explore').explore);
  run.state.exploration = handoff;
  run.note('handoff', `Explored: ${oneLine(handoff.summary, 300)}`);
}

async function decide(run: LiveRun, plan: Plan): Promise<Answer<Choice<'plan'>>> {
  const { planRevision } = run.state;
  const gate = { id: planGateId(planRevision), questions: plan.questions };
  const text = `Approve this plan? ${plan.description}`;
  const yes = { choice: 'approve', note: null, answers: {}, by: '--yes' } as const;
  const answerable = !answerProblem(
    { ...gate, kind: 'plan', text, choices: choicesOf('plan') },
    yes,
  );
  // A later revision exists because a person stepped in, so it is theirs to read.
  if (!run.spec.approveFirstPlan || planRevision > 1 || !answerable)
    return run.ask('plan', text, gate);
  run.note(
    'decision',
    `The plan was approved by --yes${plan.questions.length > 0 ? ', with its default answers' : ''}.`,
  );
  return yes;
}

export async function agreeOnPlan(run: LiveRun): Promise<void> {
  const { state } = run;
  while (!state.approval) {
    run.stage = 'plan';
    if (!state.plan || state.planFeedback !== null) {
      const { handoff } = await turn(
        run,
        'planner',
        activities(`Plan, revision ${state.planRevision + 1}`).plan,
      );
      state.plan = handoff;
      state.planRevision += 1;
      state.planFeedback = null;
      run.note(
        'handoff',
        `Planned: ${handoff.description} (${plural(handoff.steps.length, 'step')})`,
      );
    }

    const { plan } = state;
    const { choice, note, answers, by } = await decide(run, plan);
    if (choice === 'reject') throw new EndedByPerson('rejected');
    if (choice === 'revise') {
      state.planFeedback = `The person read that plan, and says: ${note}`;
      continue;
    }
    state.approval = {
      by,
      answers: plan.questions.map((each) => ({
        question: each.text,
        answer: answerTo(each, answers) ?? '',
      })),
    };
    state.conditions.push(...addedConditions(state.conditions, plan.stopConditions));
    state.round ||= 1;
  }
}
