// What is read and refused before a run starts.
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { itemsAsked } from '../../src/domain/handoffs/checklist.js';
import { implementationWithKindSchema, reviewSchema } from '../../src/domain/handoffs/handoffs.js';
import { reviewProblems } from '../../src/domain/handoffs/rules.js';
import { jsonSchemaOf } from '../../src/domain/schema.js';
import { readPlan } from '../../src/request/files/plan-file.js';
import { checkModelRequest } from '../../src/request/model-request.js';
import type { RunRequest } from '../../src/request/request.js';
import { makeRepo } from '../support/repo.js';
import { scratchEnv } from '../support/scratch.js';
import { png, saved, specFor } from './support.js';

const data = { description: 'd', goal: 'g', steps: ['One', 'Two'], acceptance: ['a'], kind: 'fix' };
const yaml = 'description: d\ngoal: g\nsteps:\n  - One\n  - Two\nacceptance: [a]\nkind: fix\n';

describe('a plan', () => {
  test.each([
    ['# Plan: Add rate limits\n\nText', 'Add rate limits'],
    ['# Implementation Plan\n\n## Context\n\nLogins are slow.', 'Logins are slow.'],
    ['---\nname: x\n---\n# **Plan for** caching', 'Plan for caching'],
    ['Planets need names', 'Planets need names'],
  ])('%j is called %j', async (text, description) => {
    expect((await readPlan({ text })).plan).toMatchObject({
      description,
      goal: text,
      steps: [{ id: 's1' }],
    });
  });

  test('with a BOM and CRLF is the same plan', async () => {
    expect(await readPlan(saved('plan.md', '\uFEFF# Title\r\n\r\n- One\r\n'))).toEqual(
      await readPlan({ text: '# Title\n\n- One' }),
    );
  });

  test('as data is known by its name or its shape, and can be read back', async () => {
    const { plan } = await readPlan(saved('plan.yml', yaml));
    expect(plan).toMatchObject({ kind: 'fix', steps: [{ id: 's1' }, { id: 's2', text: 'Two' }] });
    for (const text of [yaml, JSON.stringify(data), JSON.stringify(plan)]) {
      expect(await readPlan({ text })).toEqual({ plan });
    }
  });

  test.each([`# Add a manifest\n\n\`\`\`yaml\n${yaml}\`\`\``, `---\n${yaml}---\n# Add a manifest`])(
    '%j is Markdown, whatever data it holds',
    async (text) => expect(await readPlan({ text })).toMatchObject({ markdown: text }),
  );

  test('of a quick run shows the whole task to whoever approves it', async () => {
    const task = `Fix the typo. ${'Really. '.repeat(400)}Then drop the table.`;
    expect((await specFor(makeRepo(), { task, quick: true })).plan?.goal).toBe(task);
  });

  test("of a model's cannot clear a stop condition", async () => {
    const plan = { text: '# Plan\n\n## Stop conditions\n\n- [x] A table is dropped' };
    await expect(
      checkModelRequest({ task: 'Do it', repo: makeRepo(), plan }, scratchEnv()),
    ).rejects.toThrow(/only a person may clear/);
  });
});

const json = (plan: object) => ({ text: JSON.stringify(plan) });
const step = { id: 'a', text: 't' };

test.each<[string, RunRequest, RegExp]>([
  ['--quick --plan', { quick: true, plan: 'x' }, /--quick does not go with --plan/],
  ['--quick --split', { quick: true, split: true }, /--quick does not go with --split/],
  ['--plan --graph', { plan: 'x', graph: 'y' }, /--plan does not go with --graph/],
  ['a quick panel', { quick: true, panel: { template: 'debug' } }, /--quick is for a run that/],
  ['--dirty --split', { dirty: true, split: true }, /--dirty does not go with --split/],
  ['--dirty --pr', { dirty: true, pr: 1 }, /--dirty does not go with --pr/],
  ['a dirty review', { dirty: true, panel: { template: 'review' } }, /by default/],
  ['stdin twice', { file: '-', plan: '-' }, /--file and --plan both read stdin/],
  ['a missing plan', { plan: 'nowhere.md' }, /nowhere.md: it does not exist/],
  ['an empty plan', { plan: { text: ' \n' } }, /The plan is empty/],
  ['a long plan', { plan: { text: 'a'.repeat(64_001) } }, /over 64000 bytes/],
  ['a misspelt key', { plan: json({ ...data, risk: [] }) }, /not a valid plan[^]*"risk"/],
  ['a step twice', { plan: json({ ...data, steps: [step, step] }) }, /Step a appears more/],
  ['a graph as a plan', { plan: json({ title: 't', subIssues: [] }) }, /Give it to --graph/],
])('%s is refused', async (_name, request, message) => {
  await expect(specFor(makeRepo(), request)).rejects.toThrow(message);
});

test('a quick review may answer more than it was asked, and must pass what it answers', () => {
  const asked = itemsAsked([], true).map(({ item }) => item);
  const problems = (passed: number[], failed: number[] = []) => {
    const checklist = [...passed, ...failed].map((item) => ({
      item,
      pass: passed.includes(item),
      note: 'Seen.',
    }));
    const review = reviewSchema.parse({ verdict: 'approved', summary: 's', checklist });
    return reviewProblems(review, 9, asked);
  };
  expect(problems([1, 4, 5, 7])).toEqual([]);
  expect(problems([1, 2, 3, 4, 5, 6, 7, 8, 9])).toEqual([]);
  expect(problems([1, 4, 7])).toEqual(['You approved, but checklist item 5 is missing.']);
  expect(problems([1, 4, 5, 7], [2])).toEqual(['You approved, but checklist item 2 failed.']);
});

test("an implementer's hand-off stays valid with a `kind` of its own", () => {
  const kindOf = (kind?: unknown) =>
    implementationWithKindSchema.parse({ summary: 's', steps: [], kind }).kind;
  expect(['fix', 'implementation', undefined].map(kindOf)).toEqual(['fix', null, null]);
  const { properties, required } = jsonSchemaOf(implementationWithKindSchema);
  expect(JSON.stringify(properties)).toContain('"refactor"');
  expect(required).not.toContain('kind');
});

test("a model's paths may start with ~", async () => {
  const repo = makeRepo();
  const [home, name] = [path.dirname(repo), path.basename(repo)];
  const files = [saved('a.log', 'x', repo), saved('b.png', png(), repo)];
  const request = { task: 'Do it', repo: `~/${name}`, attach: ['a.log', `~/${name}/b.png`] };
  expect((await checkModelRequest(request, { ...scratchEnv(), HOME: home })).attach).toEqual(files);
});
