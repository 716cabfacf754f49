// Kills inside the proof's experiments and mutants.
import { CRASHES } from '../../harness/faults.js';
import { CHANGES, halvedFrom } from './changes.js';
import {
  commitsWhatWasWritten,
  killsOfTests,
  playTwice,
  proofIn,
  sameAsUndisturbed,
} from './play.js';

const EVERY_OTHER = [1, 3, 5, 7, 9, 11, 13, 15];

function play(trial) {
  const { number, die } = trial;
  const names = Object.keys(CHANGES);
  const name = names[(number - 1) % names.length];
  // A crash starts the proof again, which would undo what an earlier kill did to it. So crashes come early.
  const traps = {
    ...die.traps(4, { experiment: 4, mutant: 2 }, CRASHES),
    ...killsOfTests(die, 'experiment', EVERY_OTHER),
    ...killsOfTests(die, 'mutant', EVERY_OTHER),
  };
  return playTwice(trial, { name, changes: [CHANGES[name]], traps, findingsOf: proofIn });
}

export const proof = {
  open: () => ({}),
  play,
  promises: {
    'The proof finds what an undisturbed one finds': sameAsUndisturbed,
    'No mutant gets into the commit': commitsWhatWasWritten,
  },
  summary(trials) {
    const grades = trials.map(({ findings }) => findings.grade);
    const counted = (grade) => `${grades.filter((each) => each === grade).length} ${grade}`;
    return [...new Set(grades)].map(counted).join(', ');
  },
  sabotage: {
    /** The proof gets no time. */
    grade: {
      moment: 'check',
      scenario: (scenario) => ({ ...scenario, config: { proof: { time: '1ms' } } }),
    },
    /** The commit gets a mutated line. */
    mutant: {
      moment: 'check',
      scenario: (scenario) => ({
        ...scenario,
        changes: [{ ...scenario.changes[0], 'fee.js': halvedFrom(101) }],
      }),
    },
  },
};
