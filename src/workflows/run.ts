import { recipeOf } from '../domain/run/recipe.js';
import type { RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { nextStep, type Situation, type Step, yieldsToTaking } from '../domain/run/steps.js';
import { leads } from '../domain/team/team.js';
import { giveUp, handInAttempt } from './attempts/as-attempt.js';
import { chooseAttempt } from './attempts/choose-attempt.js';
import { askAboutAttempts, runAttempts } from './attempts/run-attempts.js';
import { takeAttempt, untilTaken } from './attempts/take-attempt.js';
import { publish } from './reporting/publish.js';
import { continueAt, shouldContinue } from './runtime/continuation.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import type { Memo } from './runtime/status/memo.js';
import type { Runtime } from './runtime/runtime.js';
import { askAboutCommit, commit } from './stages/commit.js';
import { awaitBranch, catchUp, leaveUnchanged, takeBranch } from './stages/follow-up.js';
import { askForFiles, beginRound, implement } from './stages/implement.js';
import { askAboutDoubts, askAboutUnverified, judge, ruleOnVanishedTests } from './stages/judge.js';
import { approve, explore, plan } from './stages/plan.js';
import { askAboutSetup, finishPreparing, prepare, takeBaseline } from './stages/prepare.js';
import { rebase, recover } from './stages/recover.js';
import type { Outcome } from './stages/step.js';
import { askAtStop, awaitMessagesAndStopConditions } from './stages/stop-conditions.js';
import { joinTests } from './stages/tester.js';
import { handIn } from './team/hand-in.js';
import { delegate, followUp } from './team/lead.js';

type Take<Name> = (
  run: Runtime,
  now: Situation,
  step: Step & { name: Name },
) => Outcome | Promise<Outcome>;

/** In the order of a run. `nextStep` says which comes when. */
const STEPS: { [Name in Step['name']]: Take<Name> } = {
  awaitBranch,
  prepare,
  askAboutSetup,
  takeBranch,
  takeBaseline,
  explore,
  plan,
  finishPreparing,
  approve,
  beginRound,
  runAttempts,
  askAboutAttempts,
  chooseAttempt,
  takeAttempt,
  implement,
  askAtStop,
  askForFiles,
  delegate,
  judge,
  ruleOnVanishedTests,
  joinTests,
  askAboutUnverified,
  askAboutDoubts,
  awaitPerson: awaitMessagesAndStopConditions,
  commit,
  askAboutCommit,
  handIn,
  handInAttempt,
  giveUp,
  recover,
  followUp,
  rebase,
  catchUp,
  leaveUnchanged,
  publish,
};

/**
 * A task, taken to a reviewed and verified commit. Agents propose; this decides.
 * A run whose plan has sub-issues leads them, and each of those is this same workflow.
 * So is each of a run's attempts.
 */
export function run(input: RunInput, memo: Memo): Promise<RunStatus> {
  return withRunLifecycle(input, memo, async (run) => {
    const situation = (): Situation => ({
      ...run.progress(),
      recipe: recipeOf(input.spec),
      conditions: run.steering.state.conditions,
      leads: leads(run.progress().planning, run.childRuns.team),
      // A lead asks once, about the whole.
      requiresProof: input.spec.proof?.require && !input.spec.parent,
      follows: input.spec.follows !== undefined,
      attempts: run.attemptRuns?.state,
      isAttempt: input.spec.attempt !== undefined,
    });
    const begin = (step: Step) => {
      const take = () => (STEPS[step.name] as Take<Step['name']>)(run, situation(), step);
      return yieldsToTaking(situation(), step) ? untilTaken(run, take) : take();
    };

    for (let step = input.continued?.step ?? nextStep(situation()); step;) {
      const taken = begin(step);
      // One more `await` can change the order of commands, and so break a replay.
      const { obstacle, ...change } = taken instanceof Promise ? await taken : taken;
      run.keep(change);
      step = nextStep(situation(), step.name, obstacle);
      if (step && shouldContinue(run)) await continueAt(step, input.spec, run);
    }
  });
}
