// The process: which step follows which. workflows/run.ts has the function that takes each step.
import type { AttemptsState } from '../attempts/state.js';
import type { StopCondition } from '../gates/stop-condition.js';
import type { SentBack } from '../team/team.js';
import { isSound, judgesDue } from '../verdicts/judges.js';
import type { CheckVerdict } from '../verdicts/verification.js';
import { type CheckoutState, isDeferred } from './checkout.js';
import { newDoubts, openDoubts } from './progress/doubts.js';
import type { PlanningState } from './progress/planning.js';
import type { Recipe } from './recipe.js';
import {
  isBlocked,
  type Round,
  type RoundsState,
  unexcusedBlob,
  unexcusedTests,
  whyNotJudge,
} from './progress/rounds.js';
import type { Checkpoint } from './spec.js';

/** The parts of the state that only steps change. */
export interface StepState {
  checkout: Readonly<CheckoutState>;
  planning: Readonly<PlanningState>;
  rounds: Readonly<RoundsState>;
}

/** Why a round ends with no commit. */
export type Setback =
  /** A judge or a hook found something. */
  | { kind: 'failed' }
  /** All passed, but the proof has doubts for the implementer; `atGate`, a person sent them. */
  | { kind: 'doubted'; atGate?: true }
  /** The candidate is not worth judging. */
  | { kind: 'stuck'; reason: string }
  /** The files changed after they were judged. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint }
  /** The person said something that the implementer has not seen; `atGate`, to send the work back. */
  | { kind: 'message'; atGate?: true }
  /** At a start condition, a person sent a lead's plan back. */
  | { kind: 'replan' };

export interface CommitFailure {
  output: string;
  cause?: 'branch' | 'setup';
}

/** What kept a step from its goal. */
export type Obstacle =
  | Setback
  | { kind: 'setupFailed'; failure: CheckVerdict }
  | { kind: 'commitFailed'; failure: CommitFailure }
  /** Someone has added to a follow-up's branch, or rewritten it. */
  | { kind: 'branchMoved' }
  /** A sub-issue's lead could not integrate it. */
  | ({ kind: 'sentBack' } & SentBack);

export type Step =
  | { name: 'prepare' | 'takeBaseline' | 'explore' | 'plan' | 'approve' | 'beginRound' }
  | { name: 'awaitBranch' | 'takeBranch' | 'catchUp' | 'leaveUnchanged' | 'finishPreparing' }
  | { name: 'implement' | 'askAtStop' | 'askForFiles' | 'delegate' }
  | { name: 'runAttempts' | 'askAboutAttempts' | 'chooseAttempt' | 'takeAttempt' }
  | { name: 'handInAttempt' }
  /** With no `reason`, an attempt's implementer has asked for a plan. */
  | { name: 'giveUp'; reason?: string }
  | { name: 'judge' | 'ruleOnVanishedTests' | 'joinTests' }
  | { name: 'askAboutUnverified' | 'askAboutDoubts' }
  | { name: 'awaitPerson' | 'commit' | 'handIn' | 'publish' }
  | { name: 'askAboutSetup'; failure: CheckVerdict }
  | { name: 'askAboutCommit'; failure: CommitFailure }
  | { name: 'recover' | 'followUp'; setback: Setback }
  | { name: 'rebase'; sentBack: SentBack };

export interface Situation extends StepState {
  recipe: Recipe;
  conditions: StopCondition[];
  /** Whether sub-issues write the code. */
  leads: boolean;
  /** Whether a doubt needs a person's acceptance. */
  requiresProof?: boolean;
  /** Whether it goes on with another run's branch. */
  follows?: boolean;
  attempts?: AttemptsState;
  /** Whether it is one of another run's attempts. */
  isAttempt?: boolean;
}

const PREPARING: Step['name'][] = ['awaitBranch', 'prepare', 'askAboutSetup', 'takeBranch'];

const canTakeAfter = ({ attempts, planning }: Situation, step: Step['name']) =>
  Boolean(attempts && planning.approval) && !PREPARING.includes(step);

/** Whether the step is of no use once a person has taken another attempt. */
export function yieldsToTaking(run: Situation, { name }: Step): boolean {
  const goesOn = ['takeBaseline', 'runAttempts', 'takeAttempt'].includes(name);
  return canTakeAfter(run, name) && !goesOn;
}

/** The step after `last`, or the first. Null at the end. A resumed run skips what it has done. */
export function nextStep(run: Situation, last?: Step['name'], obstacle?: Obstacle): Step | null {
  if (last && run.attempts?.taking && canTakeAfter(run, last)) return { name: 'takeAttempt' };
  if (obstacle) return around(run, obstacle);
  const { recipe, planning } = run;
  switch (last) {
    case undefined:
    case 'awaitBranch':
    case 'prepare':
    case 'askAboutSetup':
    case 'takeBranch':
      return towardsBaseline(run, last);
    case 'takeBaseline':
      return recipe.explore && !planning.exploration && !planning.plan
        ? { name: 'explore' }
        : towardsRound(run);
    case 'explore':
    case 'plan':
    case 'finishPreparing':
    case 'approve':
    case 'recover':
    case 'followUp':
    case 'rebase':
    case 'catchUp':
    case 'handIn':
    case 'chooseAttempt':
    case 'takeAttempt':
      return towardsRound(run);
    case 'beginRound':
      if (run.attempts && !run.attempts.winner) return { name: 'runAttempts' };
      return run.leads ? { name: 'delegate' } : towardsCandidate(run);
    case 'runAttempts':
      return {
        name: run.attempts?.all.some(({ work }) => work) ? 'chooseAttempt' : 'askAboutAttempts',
      };
    case 'askAboutAttempts':
      return recipe.plan && !planning.approval ? towardsAskedPlan(run) : towardsRound(run);
    case 'implement':
      if (recipe.bare && run.rounds.current.candidate) return null;
      if (!recipe.plan || planning.approval) return towardsCandidate(run);
      return run.isAttempt ? { name: 'giveUp' } : towardsAskedPlan(run);
    case 'askAtStop':
    case 'askForFiles':
      return towardsCandidate(run);
    case 'delegate':
    case 'judge':
    case 'ruleOnVanishedTests':
    case 'joinTests':
    case 'askAboutUnverified':
    case 'askAboutDoubts':
      return towardsVerdict(run);
    case 'askAboutCommit':
      return { name: 'awaitPerson' };
    case 'awaitPerson':
    case 'commit':
      return towardsCommit(run);
    case 'handInAttempt':
      return run.rounds.current.verification ? null : towardsCandidate(run);
    case 'leaveUnchanged':
    case 'giveUp':
    case 'publish':
      return null;
  }
}

function around({ leads, isAttempt }: Situation, obstacle: Obstacle): Step {
  if (isAttempt && obstacle.kind === 'stuck') return { name: 'giveUp', reason: obstacle.reason };
  switch (obstacle.kind) {
    case 'setupFailed':
      return { name: 'askAboutSetup', failure: obstacle.failure };
    case 'commitFailed':
      return { name: 'askAboutCommit', failure: obstacle.failure };
    case 'branchMoved':
      return { name: 'catchUp' };
    case 'sentBack':
      return { name: 'rebase', sentBack: obstacle };
    default:
      return { name: leads ? 'followUp' : 'recover', setback: obstacle };
  }
}

function towardsBaseline(run: Situation, last?: Step['name']): Step {
  const { follows, checkout, recipe } = run;
  const { setup, onBranch } = checkout;
  if (follows && !onBranch) return { name: 'awaitBranch' };
  // A resumed run may have another shell, in which its agents are not confined.
  if (setup === 'pending' || (!last && isDeferred(setup))) return { name: 'prepare' };
  if (recipe.bare) return towardsRound(run);
  return { name: onBranch && !onBranch.taken ? 'takeBranch' : 'takeBaseline' };
}

/** The trees of which there is nothing to commit. */
function startingPoints({ base, onBranch }: CheckoutState): Checkpoint[] {
  // A merge is worth its commit even if this side wins every line.
  if (onBranch?.merges) return [base];
  return onBranch ? [base, onBranch.parent, ...(onBranch.amends ? [onBranch.tip] : [])] : [base];
}

function towardsRound({ checkout, planning }: Situation): Step {
  if (checkout.result) return { name: 'publish' };
  if (planning.plan && isDeferred(checkout.setup)) return { name: 'finishPreparing' };
  if (planning.approval) return { name: 'beginRound' };
  return { name: planning.plan && planning.planFeedback === null ? 'approve' : 'plan' };
}

/** The task was its own plan, and a real one has been asked for. */
function towardsAskedPlan(run: Situation): Step {
  return run.recipe.explore && !run.planning.exploration ? { name: 'explore' } : towardsRound(run);
}

function towardsCandidate(run: Situation): Step {
  const { stoppedAt, trespass, candidate } = run.rounds.current;
  if (run.conditions.some(({ id, cleared }) => id === stoppedAt?.id && !cleared)) {
    return { name: 'askAtStop' };
  }
  if (trespass?.why) return { name: 'askForFiles' };
  if (!candidate) return { name: 'implement' };
  const { onBranch } = run.checkout;
  const isAsFound = onBranch?.ofPull && !onBranch.merges && candidate.tree === onBranch.tip.tree;
  if (isAsFound && !run.isAttempt && !isBlocked(run.rounds.current)) {
    return { name: 'leaveUnchanged' };
  }
  const reason = whyNotJudge(run.rounds, ...startingPoints(run.checkout));
  return reason ? around(run, { kind: 'stuck', reason }) : towardsVerdict(run);
}

function towardsVerdict(run: Situation): Step {
  const { recipe, rounds } = run;
  const { current } = rounds;
  if (judgesDue(recipe.judges, current).length > 0) return { name: 'judge' };
  if (run.isAttempt) return { name: 'handInAttempt' };
  if (!isSound(recipe.judges, current) || current.unverified === 'repair') {
    return around(run, { kind: 'failed' });
  }
  if (current.unverified === 'accept') return pastDoubts(run);
  const vanished = unexcusedTests(rounds, current).length > 0 || unexcusedBlob(rounds, current);
  if (vanished) return { name: 'ruleOnVanishedTests' };
  // A doubt blocks nothing, so it is sent only to an implementer that has a round left.
  const canSend = !run.leads && rounds.round < rounds.roundCap;
  if (canSend && newDoubts(rounds, current).length > 0) return around(run, { kind: 'doubted' });
  const joins = current.proof?.withTesterTests && !rounds.testsJoined;
  return { name: joins ? 'joinTests' : 'askAboutUnverified' };
}

function pastDoubts(run: Situation): Step {
  const { current } = run.rounds;
  if (current.doubtful === 'repair') return around(run, { kind: 'doubted', atGate: true });
  const asks = run.requiresProof && !current.doubtful && openDoubts(run.rounds, current).length > 0;
  return { name: asks ? 'askAboutDoubts' : 'awaitPerson' };
}

function towardsCommit(run: Situation): Step {
  const { current } = run.rounds;
  if (!isSound(run.recipe.judges, current)) {
    throw new Error('The candidate has not passed review and verification.');
  }
  if (current.hookFailure) return around(run, { kind: 'failed' });
  return { name: current.committed ? 'handIn' : 'commit' };
}
