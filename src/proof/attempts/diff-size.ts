// How large an attempt's change is. Its tests, docs and comments do not count against it.
import type { DiffSize } from '../../domain/attempts/evidence.js';
import type { Line } from '../diff/change.js';
import type { Subject } from '../subject.js';
import { testOnlyItems } from '../syntax/test-cases.js';

const LOCKFILE = /(\.lockb?|-lock\.(json|yaml)|(^|\/)go\.sum)$/;
const NO_CODE = /^\s*($|\/\/|\/\*|\*(\s|\/|$)|#(\s|$))/;

/** Rust keeps tests in the source file. */
async function outsideTests(subject: Subject, path: string, lines: Line[]) {
  const file = path.endsWith('.rs') ? await subject.parse('candidate', path) : undefined;
  const tests = file ? testOnlyItems(file) : [];
  return lines.filter(({ number }) =>
    tests.every((item) => file?.firstLineAmong(item, new Set([number])) === undefined),
  );
}

export async function diffSize(subject: Subject): Promise<DiffSize> {
  const size = { files: subject.changes.length, added: 0, removed: 0, sourceLines: 0 };
  for (const { path, added, removed } of subject.changes) {
    size.added += added.length;
    size.removed += removed.length;
    if (subject.sideOf(path) !== 'source' || LOCKFILE.test(path)) continue;
    const code = async (lines: Line[]) =>
      (await outsideTests(subject, path, lines)).filter(({ text }) => !NO_CODE.test(text)).length;
    // A rewritten line counts once. Otherwise a guard in front of a faulty line beats mending it.
    size.sourceLines += Math.max(await code(added), await code(removed));
  }
  return size;
}
