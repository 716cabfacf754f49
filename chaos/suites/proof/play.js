// Takes changes to the small project through a run: once in peace, and then with faults.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { done } from '../../harness/patience.js';
import { makeRepository } from '../../harness/repository.js';
import { Stage } from '../../harness/stage.js';
import { BASE } from './changes.js';

/** Kills the tests at these passings of a moment. Never twice running: code that kills them itself looks so. */
export function killsOfTests({ below, pick }, moment, passings) {
  const some = passings.filter(() => below(4) > 0);
  return Object.fromEntries(some.map((it) => [`${moment}.${it}`, pick(['runner', 'test'])]));
}

/** How many mutants are tried depends on the time that they take, so they are left out. */
export const proofIn = ({ proof, result }) => ({
  grade: proof.grade,
  verified: result.verified,
  reproduced: proof.reproduced,
  changedExpectations: proof.changedExpectations,
  doubts: proof.doubts.map(({ kind, path: file }) => `${kind} in ${file}`),
  untried: proof.untried.filter((line) => !/mutant/.test(line)),
});

/**
 * With several `changes`, each is an attempt's. `findingsOf(status, stage)` gives what the faults must
 * not change. The run in peace is made once for each `name`.
 */
export async function playTwice(trial, { name, changes, traps, findingsOf }) {
  const { id, die, shared: undisturbed, sabotage } = trial;
  const repo = makeRepository(trial, BASE);
  const before = repo.digests();

  async function run(runId, scenario) {
    const stage = new Stage(trial, {
      id: runId,
      agent: path.join(import.meta.dirname, 'agent.js'),
      scenario,
      config: { checks: [{ name: 'test', run: 'node --test' }], ...scenario.config },
    });
    const request = { repo: repo.dir, yes: true, attempts: changes.length };
    const work = () => stage.start(request).then(() => done(trial, runId));
    const status = await (scenario.traps ? stage.underFire(scenario, work) : work());
    const textOf = (file) => [file, `${repo.git('show', `${status.commit}:${file}`)}\n`];
    return {
      findings: await findingsOf(status, stage),
      committed: Object.fromEntries(Object.keys(BASE).map(textOf)),
    };
  }

  const calm = { base: BASE, changes, confined: die.below(2) === 1 };
  const expected = await (undisturbed[name] ??= run(`${id}-calm`, calm));
  const scenario = { ...calm, traps, blind: { afterMs: die.below(15_000), fault: 'worker' } };
  return {
    scenario,
    expected: expected.findings,
    ...(await run(id, sabotage?.scenario(scenario) ?? scenario)),
    user: { before, after: repo.digests() },
  };
}

export function* sameAsUndisturbed({ findings, expected }) {
  for (const [name, value] of Object.entries(expected)) {
    if (isDeepStrictEqual(findings[name], value)) continue;
    yield `It has ${name} ${JSON.stringify(findings[name])}, and in peace ${JSON.stringify(value)}.`;
  }
}

export function* commitsWhatWasWritten({ scenario, findings: { winner = 1 }, committed }) {
  for (const [file, text] of Object.entries(scenario.changes[winner - 1])) {
    if (committed[file] !== text) yield `The commit has another ${file} than the agent wrote.`;
  }
}
