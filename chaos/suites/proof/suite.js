// Kills inside the proof's experiments and mutants. The same change is first proved in peace.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CRASHES } from '../../harness/faults.js';
import { done } from '../../harness/patience.js';
import { makeRepository } from '../../harness/repository.js';
import { Stage } from '../../harness/stage.js';
import { BASE, CHANGES } from './changes.js';

/** How many mutants are tried depends on the time that they take, so they are left out. */
const findingsIn = ({ proof, result }) => ({
  grade: proof.grade,
  verified: result.verified,
  reproduced: proof.reproduced,
  changedExpectations: proof.changedExpectations,
  doubts: proof.doubts.map(({ kind, path: file }) => `${kind} in ${file}`),
  untried: proof.untried.filter((line) => !/mutant|survivor/.test(line)),
});

async function prove(trial, repo, id, scenario) {
  const stage = new Stage(trial, {
    id,
    agent: path.join(import.meta.dirname, 'agent.js'),
    scenario,
    config: { checks: [{ name: 'test', run: 'node --test' }], proof: scenario.proof },
  });
  const run = () => stage.start({ repo: repo.dir, yes: true }).then(() => done(trial, id));
  const status = await (scenario.traps ? stage.underFire(scenario, run) : run());
  const committed = Object.keys(scenario.change).map((file) => [
    file,
    `${repo.git('show', `${status.commit}:${file}`)}\n`,
  ]);
  return { findings: findingsIn(status), committed: Object.fromEntries(committed) };
}

/**
 * A crash starts the proof again, which would wipe out what an earlier kill did to it. So crashes come
 * first. Tests are never killed twice running: that is how code looks that kills them itself.
 */
function trapsFor({ traps, pick, below }) {
  const kills = ['experiment', 'mutant'].flatMap((moment) =>
    [1, 3, 5, 7, 9, 11, 13, 15].flatMap((passing) =>
      below(4) > 0 ? [[`${moment}.${passing}`, pick(['runner', 'test'])]] : [],
    ),
  );
  return { ...traps(4, { experiment: 4, mutant: 2 }, CRASHES), ...Object.fromEntries(kills) };
}

async function play(trial) {
  const { id, number, die, shared: undisturbed, sabotage } = trial;
  const name = Object.keys(CHANGES)[(number - 1) % Object.keys(CHANGES).length];
  const calm = { base: BASE, change: CHANGES[name], confined: die.below(2) === 1 };
  const repo = makeRepository(trial, BASE);
  const before = repo.digests();
  const expected = await (undisturbed[name] ??= prove(trial, repo, `${id}-calm`, calm));

  const scenario = {
    ...calm,
    traps: trapsFor(die),
    blind: { afterMs: die.below(15_000), fault: 'worker' },
  };
  return {
    scenario,
    expected: expected.findings,
    ...(await prove(trial, repo, id, sabotage?.scenario(scenario) ?? scenario)),
    user: { before, after: repo.digests() },
  };
}

function* sameAsUndisturbed({ findings, expected }) {
  for (const [name, value] of Object.entries(expected)) {
    if (isDeepStrictEqual(findings[name], value)) continue;
    yield `It has ${name} ${JSON.stringify(findings[name])}, and in peace ${JSON.stringify(value)}.`;
  }
}

function* noMutantCommitted({ scenario, committed }) {
  for (const [file, text] of Object.entries(scenario.change)) {
    if (committed[file] !== text) yield `The commit has another ${file} than the agent wrote.`;
  }
}

export const proof = {
  open: () => ({}),
  play,
  promises: {
    'The proof finds what an undisturbed one finds': sameAsUndisturbed,
    'No mutant gets into the commit': noMutantCommitted,
  },
  summary(trials) {
    const grades = trials.map(({ findings }) => findings.grade);
    const counted = (grade) => `${grades.filter((each) => each === grade).length} ${grade}`;
    return [...new Set(grades)].map(counted).join(', ');
  },
  sabotage: {
    /** The proof gets no time. */
    grade: { moment: 'check', scenario: (scenario) => ({ ...scenario, proof: { time: '1ms' } }) },
    /** The agent writes a mutant. */
    mutant: {
      moment: 'check',
      scenario: (scenario) => ({
        ...scenario,
        change: { ...scenario.change, 'fee.js': scenario.change['fee.js'].replace('>=', '>') },
      }),
    },
  },
};
