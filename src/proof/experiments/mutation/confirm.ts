// Runs all the tests on the mutants that the selected ones missed.
import type { Mutant } from '../../syntax/mutants.js';
import { overlap } from '../../syntax/parse.js';
import type { MutantRuns } from './runs.js';

/** The time for survivors to meet all the tests one by one. */
const ALONE_MS = 5000;
const MOST_SHARED_RUNS = 4;

function notOverlapping(mutants: Mutant[]): Mutant[] {
  const taken: Mutant[] = [];
  for (const mutant of mutants) {
    if (!taken.some((each) => each.path === mutant.path && overlap(each, mutant))) {
      taken.push(mutant);
    }
  }
  return taken;
}

/** Runs all the tests with many survivors applied at once, which is enough to decide on a doubt. */
async function confirmTogether(runs: MutantRuns): Promise<void> {
  for (let round = 0; round < MOST_SHARED_RUNS; round++) {
    const reached = new Set(runs.those('caught').map(({ path }) => path));
    // After the first run, only a file that would get a doubt is worth more.
    const left = runs
      .those('missedBySelected')
      .filter(({ path }) => round === 0 || !reached.has(path) || runs.isCheap());
    if (left.length === 0) return;
    const { selected } = runs;
    await runs.tryWithAllTests(notOverlapping(left));
    const isAsBefore = left.every((each) => runs.outcomes.get(each)?.result === 'missedBySelected');
    if (isAsBefore && runs.selected === selected) return;
  }
}

/** One mutant can hide another, so each survivor also runs by itself while that is quick. */
async function confirmAlone(runs: MutantRuns): Promise<void> {
  const until = runs.trials.spentMs + ALONE_MS;
  for (const [mutant, known] of runs.outcomes) {
    if (known.result !== 'missedBySelected' && !known.wasWithOthers) continue;
    const { checkMs } = runs.results;
    if (runs.trials.spentMs + checkMs > until || !runs.trials.hasTimeFor(3 * checkMs)) return;
    await runs.tryWithAllTests([mutant]);
    // A flaky test must not take back what the shared run showed.
    if (!runs.isCaught(mutant) && !runs.isSettled(mutant)) runs.outcomes.set(mutant, known);
  }
}

export async function confirmSurvivors(runs: MutantRuns): Promise<void> {
  await confirmTogether(runs);
  await confirmAlone(runs);
}
