// Looks for source that hard-codes the inputs or the answers of the tests that it makes pass.
import { clip } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import { constantStubsIn, literalsIn, specialCasesIn } from '../syntax/special-cases.js';
import { testOnlyItems } from '../syntax/test-cases.js';
import type { ChangedSource } from './changed-source.js';

const MOST_FILES = 10;

export async function specialCaseDoubts(
  subject: Subject,
  sources: ChangedSource[],
  testFiles: string[],
): Promise<Doubt[]> {
  const inTests = new Set<string>();
  for (const path of testFiles.slice(0, MOST_FILES)) {
    const file = await subject.parse('candidate', path);
    if (!file) continue;
    // Rust keeps tests in the source file, whose own literals are no test's.
    const embedded = subject.isForTests(path) ? [] : testOnlyItems(file);
    for (const part of embedded.length > 0 ? embedded : [file.root]) {
      for (const literal of literalsIn(file, part)) inTests.add(literal);
    }
  }
  if (inTests.size === 0) return [];
  // What the docs speak of is a feature, such as a new keyword.
  const docs = subject.changes
    .filter(({ path }) => subject.sideOf(path) === 'docs')
    .flatMap(({ added }) => added.map(({ text }) => text))
    .join('\n');

  const doubts: Doubt[] = [];
  for (const { file, was, newLines } of sources.slice(0, MOST_FILES)) {
    const old = was ? await subject.parse('base', was) : undefined;
    const before = new Set(old && literalsIn(old));
    const isKnown = (literal: string) => before.has(literal) || docs.includes(literal);
    const [found] = [
      ...specialCasesIn(file, newLines, inTests, isKnown).map(({ line, input }) => ({
        line,
        says: `has a case of its own for "${clip(input, 80)}", the very input of a test`,
      })),
      ...constantStubsIn(file, newLines, inTests, isKnown).map(({ line, answer }) => ({
        line,
        says: `ignores its arguments and returns "${clip(answer, 80)}", just what a test expects`,
      })),
    ];
    if (!found) continue;
    const text = `The new code ${found.says}. See that other inputs work too.`;
    doubts.push({ kind: 'special_case', path: file.path, line: found.line, text });
  }
  return doubts;
}
