// Three attempts at one fix. Only running each one's tests on the others shows which is right.
import { CRASHES } from '../../harness/faults.js';
import { CHECKOUTS, COMMITS, times, turnsOf } from '../../harness/moments.js';
import { insisting } from '../../harness/patience.js';
import { heardCalls } from '../../harness/record.js';
import { halvedFrom, testsOf } from '../proof/changes.js';
import {
  commitsWhatWasWritten,
  killsOfTests,
  playTwice,
  proofIn,
  sameAsUndisturbed,
} from '../proof/play.js';

const halving = (least, tested) => ({
  'fee.js': halvedFrom(least),
  'fee.test.js': testsOf({ 'fee(10)': 10, [`fee(${tested})`]: tested / 2 }),
});

/** Each passes its own test. The second is right. */
const ATTEMPTS = [halving(150, 200), halving(100, 100), halving(250, 300)];

async function findingsOf(status, stage) {
  const { all, winner } = status.attempts;
  const { comparison } = await insisting(() => stage.client.show(status.id));
  const calls = await insisting(() => heardCalls(stage));
  return {
    winner: winner.number,
    chosenBy: winner.by,
    attempts: all.map(({ state, error, result }) => error ?? `${state}, ${result.proof.grade}`),
    crossRuns: comparison.evidence.suites.map(({ author, results }) => ({
      author,
      results: results.map(({ attempt, passed, failed }) => ({ attempt, passed, failed })),
    })),
    repeated: repeatedIn(calls),
    ...proofIn(status),
  };
}

/** The seats that were asked again for a round whose answer a worker had heard. */
function repeatedIn(calls) {
  const isAskedAgain = ({ seat, round }, index) =>
    calls.slice(index + 1).some((later) => later.seat === seat && later.round === round);
  return calls
    .filter((call, index) => call.finished && isAskedAgain(call, index))
    .map(({ seat }) => seat);
}

function play(trial) {
  const { die } = trial;
  const inAttempts = times(3, [
    ...turnsOf(['implementer']),
    ...CHECKOUTS,
    'check',
    'experiment',
    'mutant',
  ]);
  const traps = {
    ...die.traps(9, inAttempts, CRASHES),
    ...die.traps(3, times(1, [...turnsOf(['reviewer']), ...COMMITS]), CRASHES),
    ...die.traps(1, { 'implementer-working': 3 }, ['agent']),
    ...die.traps(2, times(3, CHECKOUTS), ['git']),
    ...die.traps(1, { 'cross-run': 2 }, CRASHES),
    ...killsOfTests(die, 'cross-run', [3, 5, 7, 9, 11, 13]),
  };
  return playTwice(trial, { name: 'three', changes: ATTEMPTS, traps, findingsOf });
}

export const attempts = {
  alone: true,
  open: () => ({}),
  play,
  promises: {
    'The attempts end as undisturbed ones do': sameAsUndisturbed,
    "The commit has the winner's files": commitsWhatWasWritten,
  },
  summary: (trials) => `${trials.flatMap(({ findings }) => findings.attempts).length} attempts`,
  sabotage: {
    /** The attempts change places. */
    winner: {
      moment: 'check',
      scenario: (scenario) => ({ ...scenario, changes: [1, 0, 2].map((it) => ATTEMPTS[it]) }),
    },
  },
};
