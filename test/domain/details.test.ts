import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { detailsOf, summaryOf } from '../../src/domain/render/details.js';
import { planSchema } from '../../src/domain/handoffs/handoffs.js';
import type { RunStatus } from '../../src/domain/run/status.js';
import { fullProof } from '../support/proofs.js';

const PIECES =
  '`,```,\n,\r,\n\n, ,    ,\\,# ,> ,- ,|,---,**,<b>,[x](y),www.example.com,\uD83D,word';
const markup = fc.string({ unit: fc.constantFrom(...PIECES.split(',')), maxLength: 40 });

/** All that a reader is shown outside code spans, and the kinds of its nodes. */
function frameOf(markdown: string): string {
  const walk = (node: Nodes): string => {
    if (node.type === 'inlineCode') return '';
    if (node.type === 'text') return node.value.replaceAll(/\s/g, '');
    return `<${node.type}>${'children' in node ? node.children.map(walk).join('') : ''}`;
  };
  return walk(
    fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
}

function detailsWith(text: string, steps = 1): string {
  const gate = {
    kind: 'plan',
    text,
    choices: ['approve'],
    questions: [{ id: 'q', default: text }],
  };
  const status = {
    state: 'waiting',
    stage: 'plan',
    planRevision: 1,
    description: text,
    gates: [gate],
    proof: fullProof(text),
  };
  const plan = planSchema.parse({
    description: 'x',
    goal: 'x',
    steps: [{ id: '1', text: 'x' }],
    acceptance: ['x'],
  });
  return detailsOf(status as RunStatus, {
    ...plan,
    goal: text,
    mayChange: [text],
    cuts: [{ what: 'The cache', evidence: text }],
    steps: Array.from({ length: steps }, () => ({ id: '1', text })),
  });
}

test("no text of a task's or an agent's becomes markup, or breaks the UI's URL", () => {
  const [details, summary] = [frameOf(detailsWith('x')), frameOf(summaryOf('x'))];
  fc.assert(
    fc.property(markup, markup, (before, after) => {
      const text = `${before}x${after}`;
      expect(frameOf(detailsWith(text))).toBe(details);
      expect(frameOf(summaryOf(`x${text}`))).toBe(summary);
      expect(() => encodeURIComponent(detailsWith(text))).not.toThrow();
    }),
  );
});

test('a proposed cut is shown as still in the plan, with its evidence', () => {
  expect(detailsWith('It exists')).toContain(
    '**Could be cut (revise the plan to cut it)**\n• `The cache (It exists)`',
  );
});

test('a long plan is cut between lines, and says so', () => {
  const details = detailsWith('<b>planted</b> '.repeat(20), 100);
  expect(details.length).toBeLessThan(15_000);
  expect(details).toContain('The plan goes on.');
  expect(frameOf(details)).not.toContain('planted');
});

test("a summary and its payload's metadata fit in Temporal's 400 bytes", () => {
  for (const unit of ['`', '"', '語', '😀']) {
    expect(Buffer.byteLength(JSON.stringify(summaryOf(unit.repeat(500))))).toBeLessThan(300);
  }
});
