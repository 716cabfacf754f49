// The changed lines that the tests can be expected to run.
import { newLinesIn } from '../diff/change.js';
import type { Subject } from '../subject.js';
import { functionsIn, type NamedFunction } from '../syntax/functions.js';
import { languageOf, type SourceFile } from '../syntax/parse.js';

export interface ChangedSource {
  file: SourceFile;
  was: string | null;
  lines: Set<number>;
  /** Those that were not just moved or indented. */
  newLines: Set<number>;
  /** The functions with such lines that the base has too. */
  edited: NamedFunction[];
  addsFunction: boolean;
}

const GENERATED = /Code generated .* DO NOT EDIT|@generated/;
const OTHER_CODE = /\.(c|cc|cpp|h|cs|java|kt|scala|rb|php|swift|exs?|lua|vue|svelte|pyx|sh)$/;

/** `unread` are the files in other languages, and those that are too large to parse. `leftOut` is code that users do not run. */
export async function changedSource(subject: Subject) {
  const isNew = newLinesIn(subject.changes);
  const product = subject.changes.filter(
    ({ path, added, unread, deleted }) =>
      subject.isShipped(path) && !deleted && (added.length > 0 || unread),
  );
  // Beside other code, these are the project's own tools.
  const isTool = ({ path }: { path: string }) => /^(scripts?|tools?|hack)\//.test(path);
  const code = product.filter(({ path }) => languageOf(path));
  const wanted = code.every(isTool) ? code : code.filter((change) => !isTool(change));

  const sources: ChangedSource[] = [];
  const unread = product.map(({ path }) => path).filter((path) => OTHER_CODE.test(path));
  for (const { path, was, added } of wanted) {
    const file = added.length > 0 ? await subject.parse('candidate', path) : undefined;
    if (!file) unread.push(path);
    if (!file || GENERATED.test(file.text.slice(0, 1000))) continue;
    const numbers = (lines: typeof added) => new Set(lines.map(({ number }) => number));
    const newLines = numbers(added.filter(isNew));
    const old = was ? await subject.parse('base', was) : undefined;
    const oldNames = new Set(old && functionsIn(old).map(({ name }) => name));
    const functions = functionsIn(file);
    const addsFunction = functions.some(({ name }) => !oldNames.has(name));
    const edited = functions.filter(
      (each) => oldNames.has(each.name) && file.firstLineAmong(each, newLines) !== undefined,
    );
    sources.push({ file, was, lines: numbers(added), newLines, edited, addsFunction });
  }
  const leftOut = subject.changes
    .filter((change) => change.added.length > 0 && !wanted.includes(change))
    .map(({ path }) => path)
    .filter((path) => languageOf(path) && !subject.isForTests(path));
  return { sources: sources.sort((a, b) => b.newLines.size - a.newLines.size), unread, leftOut };
}
