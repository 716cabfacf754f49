// The order in which mutants are worth trying.
import { type Mutant, mutantsIn } from '../../syntax/mutants.js';
import { BOUNDARY_RANK } from '../../syntax/mutations.js';
import type { ChangedSource } from '../changed-source.js';

export interface FileMutants {
  source: ChangedSource;
  /** The likeliest to be caught come first, since one that is shows that the tests reach the file. */
  mutants: Mutant[];
}

/** More than any proof has the time for. */
const KEPT = { perFile: 300, inAll: 3000 };

/** The best of each group, then the second best of each, and so on. */
function roundRobinByLine(mutants: Mutant[], rank: (mutant: Mutant) => number): Mutant[] {
  const taken = new Map<string, number>();
  return mutants
    .toSorted((a, b) => rank(a) - rank(b))
    .map((mutant) => {
      const line = `${mutant.path}:${mutant.line}`;
      const turn = taken.get(line) ?? 0;
      taken.set(line, turn + 1);
      return { mutant, turn: turn + (mutant.minor ? 2 : 0) };
    })
    .sort((a, b) => a.turn - b.turn)
    .map(({ mutant }) => mutant);
}

export function mutantsByFile(sources: ChangedSource[]): { files: FileMutants[]; total: number } {
  let [total, room] = [0, KEPT.inAll];
  const files = sources.map((source) => {
    const best = (some: Mutant[]) =>
      roundRobinByLine(some, ({ rank }) => rank).slice(0, Math.min(KEPT.perFile, room));
    let found: Mutant[] = [];
    for (const mutant of mutantsIn(source.file, source.lines)) {
      total += 1;
      found.push(source.newLines.has(mutant.line) ? mutant : { ...mutant, minor: true });
      // All those of a large file would take more memory than the rest of the worker.
      if (found.length > 4 * KEPT.perFile) found = best(found);
    }
    const mutants = best(found);
    room -= mutants.length;
    return { source, mutants };
  });
  return { files: files.filter(({ mutants }) => mutants.length > 0), total };
}

/** Once a file is known to be tested, a missed boundary is the likeliest gap. */
export function byLikelyGap(mutants: Mutant[]): Mutant[] {
  return roundRobinByLine(mutants, ({ rank }) => (rank === BOUNDARY_RANK ? 0 : rank));
}
