// What the mutants' results say of a change's tests.
import { testNameOf } from '../../../checks/test-names.js';
import { clip, plural } from '../../../domain/text.js';
import type { Doubt } from '../../../domain/verdicts/proof.js';
import { languageOf } from '../../syntax/parse.js';
import type { Results } from '../trials.js';
import type { OwnTests } from './own-tests.js';
import type { MutantRuns } from './runs.js';

/** Whether a runner that gives results could load a file in this language. */
function isReachable(language: string, { after, hasUnseenTests }: Results): boolean {
  const known = new Set([...after.keys()].map((id) => testNameOf(id).language));
  return known.has('unknown') || (known as Set<string>).has(language) || !hasUnseenTests;
}

export function unnoticedFiles(runs: MutantRuns, results: Results): Doubt[] {
  const [caught, survived] = [runs.those('caught'), runs.those('survived')];
  return runs.files.flatMap(({ source: { file, newLines } }): Doubt[] => {
    const missed = survived.filter(({ path, line }) => path === file.path && newLines.has(line));
    // Where the tests catch something, a message or a constant may go untested.
    const first =
      missed.find(({ minor }) => !minor) ?? (caught.length === 0 ? missed[0] : undefined);
    if (!first || caught.some(({ path }) => path === file.path)) return [];
    if (!isReachable(file.language, results)) return [];
    const text = `No test noticed when this file's changed lines were broken in ${plural(missed.length, 'way')} (here, ${first.change}). The tests assert nothing of this code, or never load it.`;
    return [{ kind: 'unnoticed', path: file.path, line: first.line, text }];
  });
}

/** The old tests may catch every mutant, while the new ones check nothing of the change. */
export function weakNewTests(
  runs: MutantRuns,
  { ids, reproduce }: OwnTests,
  results: Results,
): Doubt[] {
  const missed = runs
    .those('caught', 'survived', 'missedBySelected')
    .filter(
      ({ minor, path }) => !minor && (reproduce || isReachable(languageOf(path) ?? '', results)),
    );
  const [first] = ids;
  if (!first || runs.catchers.length > 0 || missed.length === 0) return [];
  const test = clip(first, 200);
  const onBase = reproduce ? 'is red without the change, but' : 'passes without the change, and';
  const text = `"${test}" ${onBase} no assertion of the new tests noticed when the changed lines were broken in ${plural(missed.length, 'way')}. See that they check what the change does.`;
  return [{ kind: 'unnoticed', path: testNameOf(first).file ?? null, test, text }];
}

/** A well-tested new function says nothing of the edit to an old one beside it. */
export function unreachedOldCode(runs: MutantRuns, { ids, onlyMissNames }: OwnTests): Doubt[] {
  // Where the old tests catch every mutant, the edit may well be a refactoring.
  const survived = new Set(runs.those('survived'));
  const first = runs.inOldCode.find((each) => survived.has(each));
  if (ids.length === 0 || !onlyMissNames || !first || runs.reachesOldCode) return [];
  const text = `The new tests are red on the base only because they use a new name, and no test noticed when this edit to existing code was broken (${first.change}). Test what the edit changes.`;
  return [{ kind: 'unnoticed', path: first.path, line: first.line, text }];
}
