// Picks the winner by the evidence. The reviewer breaks a tie.
import { describeChoice } from '../../domain/attempts/choice-words.js';
import { type Choice, choose } from '../../domain/attempts/choice.js';
import type { Evidence } from '../../domain/attempts/evidence.js';
import { entrantsOf } from '../../domain/attempts/state.js';
import type { Winner } from '../../domain/attempts/status.js';
import { known } from '../../domain/errors.js';
import { troubleOf } from '../../domain/render/agent-trouble.js';
import type { Situation } from '../../domain/run/steps.js';
import { turnStateOf } from '../../domain/run/turns/turn-state.js';
import { oneLine } from '../../domain/text.js';
import type { Outcome, Uses } from '../stages/step.js';
import { attemptsOf } from './serving.js';

type Run = Uses<
  'spec' | 'snapshot' | 'journal' | 'activities' | 'perform' | 'turns' | 'baseline' | 'attemptRuns'
>;

/** One turn, in a conversation of its own. If it gives no answer, the ranking's first is as good. */
async function breakTie(run: Run, evidence: Evidence, choice: Choice): Promise<Winner> {
  const { turns } = run;
  const { all } = attemptsOf(run).state;
  const tie = describeChoice(evidence, choice);
  const tied = choice.tied.map((number) => {
    const { checkpoint } = known(all[number - 1]?.work, 'attempt').shown;
    return { number, checkpoint };
  });
  run.journal.stage = 'review';
  run.journal.note('info', tie);
  const outcome = await turns.attempt(() => {
    const state = { ...turnStateOf(run.snapshot(), 'reviewer'), conversations: {} };
    const input = { spec: run.spec(), state, tied, suites: evidence.suites };
    return run.activities('Break the tie').breakTie(input);
  });
  turns.takeNumber();
  turns.record(outcome);

  const { attempt: number, why } = 'handoff' in outcome ? outcome.handoff : {};
  if (number) {
    const reason = why ? `: ${oneLine(why, 400)}` : '.';
    return { number, by: 'reviewer', why: `${tie} The reviewer chose attempt ${number}${reason}` };
  }
  if ('failure' in outcome) {
    run.journal.warn(
      `The tie was not broken. ${troubleOf(run.spec(), 'reviewer', outcome.failure)}`,
    );
  }
  const first = known(choice.tied[0], 'attempt');
  return {
    number: first,
    by: 'evidence',
    why: `${tie} The reviewer chose none, so attempt ${first} is taken.`,
  };
}

export async function chooseAttempt(run: Run, { checkout, planning }: Situation): Promise<Outcome> {
  const { journal, baseline } = run;
  const attempts = attemptsOf(run);
  const { goal, steps, acceptance } = known(planning.plan, 'plan');
  journal.stage = 'verify';
  await baseline.taken;
  const input = {
    spec: run.spec(),
    project: known(checkout.project, 'project'),
    retries: baseline.state.checkRetries,
    attempts: entrantsOf(attempts.state),
    tester: planning.tester?.outcome,
    asked: [run.spec().task.text, goal, ...steps.map(({ text }) => text), ...acceptance].join('\n'),
  };
  const evidence = await run.perform(() =>
    run.activities('Compare the attempts').compareAttempts(input),
  );
  const choice = choose(evidence);
  journal.record({ type: 'comparison', comparison: { evidence, choice } });

  // A person may take one meanwhile, and has the last word.
  const isOpen = () => attempts.state.winner === null;
  if (!isOpen()) return {};
  const winner: Winner =
    choice.winner === null
      ? await breakTie(run, evidence, choice)
      : { number: choice.winner, by: 'evidence', why: describeChoice(evidence, choice) };
  if (!isOpen()) return {};
  attempts.choose(winner);
  journal.note('handoff', winner.why);
  return {};
}
