// Chooses which mutants to try: first those that could decide the verdict.
import type { Mutant } from '../../syntax/mutants.js';
import { byLikelyGap } from './order.js';
import type { MutantRuns } from './runs.js';

/** If this many survive in a file, more would too. Those that do not compile are not counted. */
const TRIES_PER_FILE = 6;

async function tryUntil(runs: MutantRuns, mutants: Mutant[], isDone: () => boolean): Promise<void> {
  let tries = 0;
  for (const mutant of mutants.filter((each) => !runs.outcomes.has(each))) {
    if (isDone() || tries >= TRIES_PER_FILE) return;
    tries += (await runs.try(mutant)) === 'invalid' ? 0.5 : 1;
  }
}

async function searchForOwnCatch(runs: MutantRuns, all: Mutant[]): Promise<void> {
  const hasCaught = () => runs.catchers.length > 0;
  if (runs.own.onlyMissNames) await tryUntil(runs, runs.inOldCode, () => runs.reachesOldCode);
  if (runs.own.reproduce) return tryUntil(runs, all, hasCaught);
  // Nothing says which file these tests are for. Time must be left to confirm the survivors.
  const isLate = () => !runs.trials.hasTimeFor(runs.slowestMs + 1.5 * runs.results.checkMs);
  for (const { mutants } of runs.files) {
    await tryUntil(runs, mutants, () => hasCaught() || isLate());
  }
}

/** Looks for a caught mutant in each file, and for one that the change's own tests catch. */
export async function searchForCatches(runs: MutantRuns): Promise<void> {
  for (const { mutants } of runs.files) {
    await tryUntil(runs, mutants, () => mutants.some((each) => runs.isCaught(each)));
  }
  const all = runs.files.flatMap(({ mutants }) => mutants);
  if (runs.own.ids.length > 0) await searchForOwnCatch(runs, all);
  runs.hasSearched = true;
}

/** Tries the remaining mutants while that is cheap. */
export async function searchForGaps(runs: MutantRuns): Promise<void> {
  const all = runs.files.flatMap(({ mutants }) => mutants);
  for (const mutant of byLikelyGap(all.filter((each) => !runs.outcomes.has(each)))) {
    if (!runs.isCheap()) break;
    await runs.try(mutant);
  }
}
