import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { cardOf } from '../../src/board/card.js';
import { changesIn, MOST } from '../../src/board/changes.js';
import { isCheapToParse } from '../../src/board/page/parts/markdown-limits.js';
import { inFormWords } from '../../src/board/form-words.js';
import { markdownTree } from '../../src/board/page/parts/markdown-tree.js';
import { highlight } from '../../src/board/page/run/changes/highlight.js';
import { arrange, BOX_WIDTH } from '../../src/board/page/run/graph/layout.js';
import { LogLines, patternFor } from '../../src/board/page/run/output/log-lines.js';
import { type Line, readPatch } from '../../src/board/page/run/changes/patch.js';
import { compare, type Piece } from '../../src/board/page/run/plan/revisions.js';
import { groupByRound } from '../../src/board/page/run/event-groups.js';
import type { RunRecord, RunStatus } from '../../src/client/index.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';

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
      'a-huge.lock': `${'x'.repeat(MOST.fileChars)}\n`,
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

test('a graph is drawn with no box on another, and each beyond what it comes after', () => {
  const keys = ['constructor', 'toString', 'a', 'b', 'c', 'd'];
  const box = fc.record({ after: fc.subarray(keys), height: fc.integer({ min: 80, max: 180 }) });
  fc.assert(
    fc.property(
      fc.array(box, { minLength: 1, maxLength: keys.length }),
      fc.constantFrom('x' as const, 'y' as const),
      (given, axis) => {
        const boxes = given.map(({ after, height }, index) => ({
          key: keys[index]!,
          after: after.filter((key) => keys.indexOf(key) < index),
          height,
        }));
        const { corners } = arrange(boxes, axis);
        const placed = boxes.map((each, index) => ({ ...each, ...corners[index]! }));
        for (const [index, later] of placed.entries()) {
          for (const earlier of placed.slice(0, index)) {
            const beyond = {
              x: later.x >= earlier.x + BOX_WIDTH,
              y: later.y >= earlier.y + earlier.height,
            };
            const before = earlier.x >= later.x + BOX_WIDTH || earlier.y >= later.y + later.height;
            expect(
              later.after.includes(earlier.key) ? beyond[axis] : beyond.x || beyond.y || before,
            ).toBe(true);
          }
        }
      },
    ),
    { numRuns: 40 },
  );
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

test.each([
  ['src/__init__.py and _private_', []],
  ['a*b*c, 2**3**4 and a *b*c', []],
  ['src/*.ts and lib/*.js, or **/a/** and *.d.*', []],
  [String.raw`C:\_tmp, /\.js$/, &amp; ~/a and b~`, []],
  ['**1.** It is *so*, (*really*).', ['1.', 'so', 'really']],
])('in a report, %s has the emphasis %j and loses nothing else', (source, emphasised) => {
  type Node = { type: string; value?: string; children?: Node[] };
  const found: string[] = [];
  function textOf({ type, value = '', children = [] }: Node): string {
    const text = value + children.map(textOf).join('');
    if (type === 'emphasis' || type === 'strong') found.push(text);
    return text;
  }
  const text = textOf(markdownTree(source)!);
  expect([text, found]).toEqual([
    emphasised.length > 0 ? source.replaceAll('*', '') : source,
    emphasised,
  ]);
});

test("a log's lines are numbered through, and only its start is ever dropped", () => {
  const text = fc
    .array(fc.string(), { minLength: 1, maxLength: 150, size: 'max' })
    .map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(fc.array(text), fc.string({ minLength: 1, maxLength: 2 }), (texts, search) => {
      const log = new LogLines({ lines: 300, chars: Infinity });
      for (const each of texts) log.add({ at: '', source: '', type: 'output', text: each });
      const all = texts.flatMap((each) => each.split('\n')).map((each, at) => `${at + 1} ${each}`);
      const shown = (blocks: typeof log.blocks) =>
        blocks.flatMap(({ lines }) => lines.map((line) => `${line.number} ${line.text}`));
      const kept = all.slice(log.dropped);
      expect(shown(log.blocks)).toEqual(kept);
      expect(kept.length).toBeLessThanOrEqual(300);
      expect(kept.length).toBeGreaterThanOrEqual(Math.min(all.length, 200));
      expect(shown(log.where((line) => patternFor(search).test(line.text)))).toEqual(
        kept.filter((each) =>
          each.replace(/^\d+ /, '').toLowerCase().includes(search.toLowerCase()),
        ),
      );
    }),
    { numRuns: 30 },
  );
});

test.each([
  [
    'The base "--repo" is wrong. Give --base a branch.',
    'The base "--repo" is wrong. Give “Base” a branch.',
    'base',
  ],
  [
    'To limit tokens, set --budget-tokens.',
    'To limit tokens, set “Budget in tokens”.',
    'budgetTokens',
  ],
  [
    'It needs your answer first (--answer q1=TEXT): Which?',
    'It needs your answer first: Which?',
    undefined,
  ],
  ['Move it to the root, or pass it with --config.', 'Move it to the root.', undefined],
  [
    'Use: quintet team review --pr 3 --base x',
    'Use: quintet team review --pr 3 --base x',
    undefined,
  ],
  [
    'It is no git repository. Give --repo the path of one.',
    'It is no git repository. Give “Repository” the path of one.',
    'repo',
  ],
])('in a form, %s', (message, text, field) => {
  expect(inFormWords(message)).toEqual({ text, field });
});

test('a card does not call a run verified that was unverified where it landed', () => {
  const run = { subIssues: [], children: [], gates: [], result: { verified: true } };
  const landed = (verified?: boolean) =>
    cardOf({ ...run, delivery: { state: 'landed', verified } } as unknown as RunStatus).verified;
  expect([landed(true), landed(), landed(false)]).toEqual([true, true, false]);
});
