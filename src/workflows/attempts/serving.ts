// What a run does for its attempts while they work. Whatever several of them ask, a person is asked once.
import { condition } from '@temporalio/workflow';
import type { Attempt } from '../../domain/attempts/state.js';
import { known } from '../../domain/errors.js';
import type { Choice } from '../../domain/gates/gate.js';
import type { PassedUp } from '../../domain/team/team.js';
import type { Uses } from '../stages/step.js';
import { askAbout } from '../stages/stop-conditions.js';

export type ServingServices = Uses<'gates' | 'steering' | 'budget' | 'baseline' | 'attemptRuns'>;

export const attemptsOf = ({ attemptRuns }: Uses<'attemptRuns'>) => known(attemptRuns, 'attempts');

/** Each time that some are `asking`, replies to them all once `ready` has settled. */
async function whenAsked(
  asking: Set<Attempt>,
  ready: () => Promise<void>,
  reply: (attempt: Attempt) => void,
): Promise<never> {
  for (;;) {
    await condition(() => asking.size > 0);
    await ready();
    for (const attempt of asking) reply(attempt);
    asking.clear();
  }
}

async function answerTo(run: ServingServices, number: number, question: PassedUp): Promise<string> {
  const { kind, text, choices, stopId, told } = question;
  if (kind !== 'stop_condition') {
    return (await run.gates.ask(kind, text, { choices: choices as Choice<typeof kind>[] })).choice;
  }
  const { conditions, messages } = run.steering.state;
  const reached = conditions.find(({ id }) => id === stopId);
  // It stopped before it had heard the person say no.
  const isAnswered = reached?.timesAsked && told < messages.length;
  if (reached && !isAnswered) {
    const situation = `Attempt ${number} stopped: ${text}\nYour answer goes to every attempt. Clearing it lets the work go on, and be committed. To say no, choose revise or abort.`;
    await askAbout(run.gates, reached, situation, {});
  }
  return reached?.cleared ? 'clear' : 'revise';
}

async function answerQuestions(run: ServingServices): Promise<never> {
  const attempts = attemptsOf(run);
  const { questions } = attempts;
  const subjectOf = ({ kind, stopId, choices }: PassedUp) => `${kind} ${stopId} ${String(choices)}`;
  for (;;) {
    await condition(() => questions.size > 0);
    const [first, question] = known([...questions][0], 'question');
    const choice = await answerTo(run, first.number, question);
    for (const [attempt, asked] of questions) {
      if (subjectOf(asked) !== subjectOf(question)) continue;
      questions.delete(attempt);
      attempts.reply(attempt, { kind: 'answer', choice });
      attempts.set(attempt, 'running');
    }
  }
}

/** Until it is cancelled, or a person ends the run at a gate. */
export function serveAttempts(run: ServingServices): Promise<unknown> {
  const { budget, baseline } = run;
  const attempts = attemptsOf(run);
  return Promise.all([
    answerQuestions(run),
    whenAsked(
      attempts.askingForTurn,
      () => budget.permitTurn(),
      (attempt) => attempts.reply(attempt, { kind: 'go' }),
    ),
    whenAsked(
      attempts.askingForBaseline,
      () => baseline.taken,
      (attempt) => attempts.reply(attempt, { kind: 'baseline', baseline: baseline.state.baseline }),
    ),
  ]);
}
