import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { changesIn, MOST } from '../../src/board/changes.js';
import { isCheapToParse } from '../../src/board/page/parts/markdown-limits.js';
import { notesOf } from '../../src/board/page/run/review/findings.js';
import { highlight } from '../../src/board/page/run/changes/highlight.js';
import { arrange, BOX_WIDTH } from '../../src/board/page/run/graph/layout.js';
import { KEPT, tailOf } from '../../src/board/page/run/output/log-tail.js';
import { type Line, readPatch } from '../../src/board/page/run/changes/patch.js';
import { compare, type Piece } from '../../src/board/page/run/plan/revisions.js';
import { groupByRound } from '../../src/board/page/run/event-groups.js';
import type { RoundRecord, RunRecord } from '../../src/client/index.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { finding } from '../support/script.js';

describe('a patch', () => {
  test('is read whatever git has done, and a huge file hides no other', async () => {
    const repo = makeRepo({
      'crlf.txt': 'one\r\ntwo\r\n',
      'gone.txt': 'gone\n',
      'old name.txt': 'it moves, and stays the same\n',
      'run.sh': 'true\n',
    });
    for (const name of ['gone.txt', 'old name.txt']) rmSync(path.join(repo, name));
    chmodSync(path.join(repo, 'run.sh'), 0o755);
    commitFiles(repo, {
      'a-huge.lock': 'line\n'.repeat(MOST.fileChars / 4),
      'binary.png': '\0\0\0',
      'crlf.txt': 'one\r\n2\rdiff --git a/fake b/fake\r\n',
      'new näme.txt': 'it moves, and stays the same\n',
      'unended.txt': '++ b/fake',
    });
    const patch = `${git(repo, 'diff-tree', '-r', '-p', '-M', '--binary', 'HEAD~', 'HEAD')}\n`;
    const { files, cut } = await changesIn([Buffer.from(patch)]);
    const read = files.flatMap((file) => readPatch(file.patch));

    expect([cut, files.findLastIndex(({ tooLarge }) => tooLarge)]).toEqual([false, 0]);
    expect(read.map((file) => [file.path, ...file.remarks].join(': '))).toEqual([
      'a-huge.lock: new',
      'binary.png: new: binary',
      'crlf.txt',
      'gone.txt: deleted',
      'new näme.txt: was old name.txt',
      'run.sh: mode 100644 to 100755',
      'unended.txt: new',
    ]);
    expect(read[2]!.hunks.flat()).toEqual([
      { kind: 'kept', text: 'one', before: 1, after: 1 },
      { kind: 'removed', text: 'two', before: 2 },
      { kind: 'added', text: '2⟨U+000D⟩diff --git a/fake b/fake', after: 2 },
    ]);
    expect(read[6]!.hunks.flat().map(({ kind }) => kind)).toEqual(['added', 'note']);
  });

  test('of too many files says that it was cut', async () => {
    const one = Buffer.from('diff --git a/x b/x\nnew file mode 100644\n');
    const { files, cut } = await changesIn(Array.from({ length: MOST.files + 1 }, () => one));
    expect([files.length, cut]).toEqual([MOST.files, true]);
  });

  test('keeps its text when it is coloured', () => {
    const text = fc.string({ unit: fc.constantFrom('/*', '*/', '`', '"', 'if', '<a>', ' ', '&') });
    fc.assert(
      fc.property(fc.array(text), (texts) => {
        const hunk = texts.map((each, after): Line => ({ kind: 'added', text: each, after }));
        const tokens = highlight('src/a.ts', hunk);
        const shown = (line: Line) =>
          tokens
            .get(line)!
            .map((token) => token.text)
            .join('');
        expect(hunk.map(shown)).toEqual(texts);
      }),
    );
  });
});

test('a comparison of revisions holds both of them, whole and in order', () => {
  const item = fc.string({ unit: fc.constantFrom('add ', 'the ', 'file', 'test '), minLength: 1 });
  const side = (items: Piece[][], without: 'added' | 'removed') =>
    items
      .map((pieces) => pieces.flatMap((piece) => (piece[without] ? [] : piece.value)).join(''))
      .filter(Boolean);
  fc.assert(
    fc.property(fc.array(item), fc.array(item), (before, after) => {
      const items = compare(before, after);
      expect([side(items, 'added'), side(items, 'removed')]).toEqual([before, after]);
    }),
  );
});

test('a graph is drawn with no box on another, and each below what it comes after', () => {
  const keys = ['constructor', 'toString', 'a', 'b', 'c', 'd'];
  const box = fc.record({ after: fc.subarray(keys), height: fc.integer({ min: 80, max: 180 }) });
  fc.assert(
    fc.property(fc.array(box, { minLength: 1, maxLength: keys.length }), (given) => {
      const boxes = given.map(({ after, height }, index) => ({
        key: keys[index]!,
        after: after.filter((key) => keys.indexOf(key) < index),
        height,
      }));
      const { corners } = arrange(boxes);
      const placed = boxes.map((each, index) => ({ ...each, ...corners[index]! }));
      for (const [index, later] of placed.entries()) {
        for (const earlier of placed.slice(0, index)) {
          const below = later.y >= earlier.y + earlier.height;
          const clear =
            Math.abs(later.x - earlier.x) >= BOX_WIDTH || earlier.y >= later.y + later.height;
          expect(below || (clear && !later.after.includes(earlier.key))).toBe(true);
        }
      }
    }),
    { numRuns: 40 },
  );
});

test('a finding is open until a review leaves it out, and keeps its answer', () => {
  const fixes = [{ finding: 'F1', status: 'fixed', note: 'Done.' }];
  const rounds = [
    { round: 1, review: { findings: [finding('F1'), finding('F2')] } },
    { round: 2, implementation: { fixes }, review: { findings: [finding('F2')] } },
    { round: 3, implementation: { fixes: [] } },
  ] as RoundRecord[];
  expect(notesOf(rounds)).toMatchObject([
    { id: 'F1', open: false, round: 1, answer: fixes[0] },
    { id: 'F2', open: true, round: 2 },
  ]);
});

test('a timeline has a chapter for each round, and one for each stretch of planning', () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const events = [
    { stage: 'explore', round: 0, at: at(1) },
    { stage: 'plan', round: 0, at: at(3) },
    { stage: 'review', round: 1, at: at(7) },
    { stage: 'plan', round: 1, at: at(8) },
    { stage: 'implement', round: 2, at: at(9) },
  ] as RunRecord['events'];
  expect(
    groupByRound(events, at(0)).map(({ round, entries }) => [
      round,
      ...entries.map((m) => m.tookMs),
    ]),
  ).toEqual([
    [0, 1000, 2000],
    [1, 4000],
    [0, 1000],
    [2, 1000],
  ]);
});

test('Markdown that would freeze the page is not parsed, and a long report is', () => {
  const wild = ['*a '.repeat(2000), '- '.repeat(2000), '> 1. '.repeat(500), 'a'.repeat(300_000)];
  expect(wild.filter(isCheapToParse)).toEqual([]);
  expect(
    isCheapToParse('**1.** A `claim`\n\n- [source](x)\n  - more\n\n---\n\n'.repeat(1000)),
  ).toBe(true);
});

test("a log's tail is its end, and as long as the limits allow", () => {
  const entryOf = (length: number) => ({
    at: '',
    source: '',
    type: 'output' as const,
    text: 'x'.repeat(length),
  });
  const charsIn = (entries: { text: string }[]) =>
    entries.reduce((sum, { text }) => sum + text.length, 0);
  fc.assert(
    fc.property(fc.array(fc.nat(200_000).map(entryOf), { minLength: 1 }), (log) => {
      const tail = tailOf(log);
      expect(tail.at(-1)).toBe(log.at(-1));
      expect(charsIn(tail)).toBeLessThanOrEqual(KEPT.chars);
      const oneMore = log.slice(-tail.length - 1);
      expect(tail.length === log.length || charsIn(oneMore) > KEPT.chars).toBe(true);
    }),
  );
  expect(tailOf(Array.from({ length: 1500 }, () => entryOf(1)))).toHaveLength(KEPT.entries);
});
