// Which tests a change has written or edited, and where a test is declared.
import path from 'node:path';
import { type TestName, testNameOf } from '../../checks/test-names.js';
import type { FileChange } from '../diff/change.js';
import type { Subject } from '../subject.js';
import type { SourceFile } from '../syntax/parse.js';
import { type TestCase, testCasesIn, testOnlyItems } from '../syntax/test-cases.js';
import { passedIn, type Results } from './trials.js';

const NO_BEHAVIOUR = /^\s*($|\/\/|#(?!\[)|\/?\*|import\b|from \S+ import\b|use )/;

/** Go's, cargo's and junit's ids name no file, so those are known by the titles that it declares. */
export function isDeclaredIn(name: TestName, file: string, titles: string[]): boolean {
  if (name.file) return name.file === file;
  const folder = path.basename(path.dirname(file));
  const isElsewhere = name.language === 'go' && folder !== '.' && !name.place.endsWith(folder);
  return !isElsewhere && titles.includes(name.title.replace(/\[.*/, ''));
}

export interface ChangedTests {
  /** Those whose result the change's edits to tests may have altered. */
  affected: string[];
  /** Of those, the ones that it wrote or edited itself. */
  written: Set<string>;
  /** The changed file that declares each. */
  files: Map<string, string>;
}

/** `between`: it also edited what the file's tests share, such as a table or a helper. */
function editsTo(
  file: SourceFile,
  cases: TestCase[],
  { added, removed }: FileChange,
  all: boolean,
) {
  const lines = new Set([...added, ...removed].map(({ number }) => number));
  const holds = (span: { from: number; to: number }, line: number) =>
    file.lineAt(span.from) <= line && line <= file.lineAt(span.to);
  const regions = all ? [file.root] : testOnlyItems(file);
  const edited = cases.filter((each) => file.firstLineAmong(each, lines) !== undefined);
  const between = [...added, ...removed].some(
    ({ number, text }) =>
      !NO_BEHAVIOUR.test(text) &&
      regions.some((region) => holds(region, number)) &&
      !edited.some((each) => holds(each, number)),
  );
  return { titles: new Set(edited.map(({ title }) => title)), between };
}

export async function changedTests(
  subject: Subject,
  { before, after }: Pick<Results, 'before' | 'after'>,
) {
  const green = passedIn(after).map((id) => ({ id, name: testNameOf(id) }));
  const written = new Set(green.map(({ id }) => id).filter((id) => before.get(id) !== 'passed'));
  const affected = new Set(written);
  const files = new Map<string, string>();

  for (const change of subject.changes.filter(({ deleted }) => !deleted)) {
    const isForTests = subject.isForTests(change.path);
    if (!isForTests && !change.path.endsWith('.rs')) continue;
    const file = await subject.parse('candidate', change.path);
    const cases = file ? testCasesIn(file) : [];
    const titles = cases.map(({ title }) => title);
    const own = green.filter(({ name }) => isDeclaredIn(name, change.path, titles));
    const edits = file ? editsTo(file, cases, change, isForTests) : undefined;
    const withNewCases = new Set(
      own.filter(({ id }) => written.has(id)).map(({ name }) => name.title),
    );
    for (const { id, name } of own) {
      const isEdited = edits?.titles.has(name.title) ?? false;
      files.set(id, change.path);
      if (isEdited || (edits?.between ?? true)) affected.add(id);
      // Where a table has gained rows, its other rows are as they were.
      if (isEdited && !withNewCases.has(name.title)) written.add(id);
    }
  }
  return { affected: [...affected], written, files } satisfies ChangedTests;
}

/** The tests that are named after a changed source file, or lie in its Go package. */
export function testsNear({ changes }: Subject, { after }: Results): string[] {
  const stem = (file: string) => path.parse(file).name.replace(/^test[_-]|[._-](test|spec)$/, '');
  const stems = new Set(changes.map((change) => stem(change.path)));
  const folders = new Set(changes.map((change) => path.basename(path.dirname(change.path))));
  return passedIn(after).filter((id) => {
    const { language, place, file } = testNameOf(id);
    return language === 'go' ? folders.has(path.basename(place)) : file && stems.has(stem(file));
  });
}
