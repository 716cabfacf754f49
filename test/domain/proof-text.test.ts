import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { defuse } from '../../src/domain/render/inert-text.js';
import { endNotice } from '../../src/domain/render/notice.js';
import { proofMarkdown } from '../../src/domain/render/markdown/proof.js';
import { proofLine } from '../../src/domain/render/proof-words.js';
import { proofOfRound } from '../../src/domain/render/round-proofs.js';
import type { RoundRecord } from '../../src/domain/run/records.js';
import type { RunStatus } from '../../src/domain/run/status.js';
import { emptyProof, type GradedProof } from '../../src/domain/verdicts/proof.js';
import { fullProof } from '../support/proofs.js';

const PIECES =
  '`,```,\n,\r,\n\n, ,    ,\\,# ,> ,- ,+ ,1. ,|,---,**,_,~~,<b>,<!--,[x](y),![x](y),[ ] ,www.example.com,https://example.com,@me,fixes #1,word';
const markup = fc.string({ unit: fc.constantFrom(...PIECES.split(',')), minLength: 1 });

/** The kinds of the nodes that are not text. */
function frameOf(markdown: string): string {
  const walk = (node: Nodes): string =>
    node.type === 'text'
      ? ''
      : `<${node.type}>${'children' in node ? node.children.map(walk).join('') : ''}`;
  return walk(
    fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
}

test.each<[Partial<GradedProof>, string]>([
  [
    { reproduced: ['a', 'b'], mutants: fullProof().mutants },
    'proved: 2 tests went from red to green; 7 of 8 mutants were caught',
  ],
  [{ reproduced: ['a', '(12 more)'] }, 'proved: 13 tests went from red to green'],
  [
    { reproduced: ['a'], untried: ['The time ran out.'] },
    'proved: 1 test went from red to green; not everything was tried',
  ],
  [
    { grade: 'doubtful', doubts: fullProof().doubts },
    'doubtful: 1 doubt; no test was seen to go from red to green',
  ],
])('a proof in a line: %#', (found, line) =>
  expect(proofLine({ ...emptyProof(), grade: 'proved', ...found })).toBe(line),
);

test('the Markdown has all that was found, and what was not tried', () => {
  expect(proofMarkdown(fullProof())).toMatch(
    /^\*\*Proof: doubtful[^]*`a.js:7`: Look at this[^]*rounds up[^]*rounds down[^]*-old\n\+new[^]*`a.js:3`: `< became <=`[^]*Not tried[^]*time ran out/,
  );
});

test('where nothing could be tried, the Markdown is one line that says why', () => {
  const proof = { ...emptyProof(), grade: 'tested' as const, untried: ['No results.'] };
  expect(proofMarkdown(proof)).toMatch(/^\*\*Proof: tested.*No results\.$/);
});

test("no text of a change's becomes markup, a mention or a closing reference", () => {
  const frame = frameOf(proofMarkdown(fullProof('x')));
  fc.assert(
    fc.property(markup, markup, (before, after) => {
      const markdown = proofMarkdown(fullProof(`${before}x${after}`));
      expect(frameOf(markdown)).toBe(frame);
      expect(defuse(markdown)).toBe(markdown);
    }),
  );
});

test('the Markdown of a huge proof fits in a comment, and counts what it leaves out', () => {
  const proof = fullProof('word '.repeat(2000));
  const many = <Item>(items: Item[]) => Array.from({ length: 100 }, () => items).flat();
  const markdown = proofMarkdown({
    ...proof,
    reproduced: [...many(proof.reproduced), '(50 more)'],
    changedExpectations: many(proof.changedExpectations),
    expectationDiffs: many(proof.expectationDiffs),
    mutants: { tried: 100, survived: many(proof.mutants.survived) },
    doubts: many(proof.doubts),
    untried: many(proof.untried),
  });
  expect(markdown.length).toBeLessThan(50_000);
  expect(markdown).toMatch(/\(80 more\)[^]*\(140 more\)[^]*95 more files/);
});

test("a round's proof leaves out a tester's test once a review has ruled it wrong", () => {
  const doubts = [{ kind: 'tester', text: 'It is red.', path: null, test: 't' }];
  const proof = { ...emptyProof(), tree: '', doubts };
  const rounds = [
    { round: 1, proof },
    { round: 2, proof, review: { wrongTests: [{ test: 't' }] } },
    { round: 3, proof },
  ] as RoundRecord[];
  expect(rounds.map((each) => proofOfRound(each, rounds)?.doubts.length)).toEqual([1, 0, 0]);
});

test("the notice of a run's end has its doubts, even in the title", () => {
  const status = { state: 'done', description: '', commit: 'abc', result: {}, proof: fullProof() };
  expect(endNotice(status as RunStatus)).toMatchObject({
    title: 'Quintet: done, with 1 doubt',
    text: expect.stringMatching(/doubtful: 1 doubt.*not everything was tried\na.js:7: Look at/),
  });
});
