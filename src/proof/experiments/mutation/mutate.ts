// Tries the mutants, and adds to the proof what they showed and what they left open.
import { plural, someOf } from '../../../domain/text.js';
import type { Proof } from '../../../domain/verdicts/proof.js';
import type { Subject } from '../../subject.js';
import type { changedSource } from '../changed-source.js';
import { confirmSurvivors } from './confirm.js';
import { mutantsByFile } from './order.js';
import { weakNewTests, unnoticedFiles, unreachedOldCode } from './doubts.js';
import type { OwnTests } from './own-tests.js';
import { MutantRuns } from './runs.js';
import { searchForCatches, searchForGaps } from './search.js';
import { inTime, type Results, type Trials } from '../trials.js';

interface Setting {
  subject: Subject;
  results: Results;
  trials: Trials;
  source: Awaited<ReturnType<typeof changedSource>>;
}

/** `selected` are the tests to run against each mutant. */
export async function mutate(
  { subject, results, trials, source: changed }: Setting,
  proof: Proof,
  selected: string[] | undefined,
  own: OwnTests,
) {
  const { sources, unread, leftOut } = changed;
  const { files, total } = mutantsByFile(sources);
  const runs = new MutantRuns(subject, results, trials, files, selected, own);
  await inTime(proof, 'try every changed file with mutants', async () => {
    await searchForCatches(runs);
    await searchForGaps(runs);
    await confirmSurvivors(runs);
  });

  const survived = runs.those('survived', 'missedBySelected');
  const tried = survived.length + runs.those('caught', 'hung').length;
  proof.mutants = {
    tried,
    survived: survived
      .map((mutant) => ({
        path: mutant.path,
        line: mutant.line,
        change: mutant.change,
        ...(!runs.isSettled(mutant) && { unconfirmed: true as const }),
      }))
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line),
  };
  const unnoticed = unnoticedFiles(runs, results);
  const weak = runs.hasSearched
    ? [weakNewTests(runs, own, results), unreachedOldCode(runs, own)]
    : [];
  // These doubts overlap, so only the first kind that applies is kept.
  proof.doubts.push(...([unnoticed, ...weak].find((doubts) => doubts.length > 0) ?? []));

  const left = total - runs.outcomes.size;
  const judged = new Set(
    runs.those('caught', 'survived', 'missedBySelected').map(({ path }) => path),
  );
  const skipped = [
    ...unread,
    ...files.map(({ source }) => source.file.path).filter((path) => !judged.has(path)),
  ];
  if (skipped.length > 0) proof.untried.push(`No mutant could be tried in ${someOf(skipped)}.`);
  if (leftOut.length > 0) {
    proof.untried.push(`Not mutated, as docs, examples or tools: ${someOf(leftOut)}.`);
  }
  if (left > 0) proof.untried.push(`${left} of ${plural(total, 'mutant')} went untried.`);
  if (proof.mutants.survived.some(({ unconfirmed }) => unconfirmed)) {
    proof.untried.push(
      'An unconfirmed mutant was not seen to get past all the tests by itself, so one of them may catch it.',
    );
  }
  return runs;
}
