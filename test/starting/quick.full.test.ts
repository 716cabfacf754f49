// Runs that start with no planner: --quick and --plan.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { changedFiles } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';

const world = World.shared();
const { client } = world;
const quick = { quick: true, yes: false };
const answering = (...items: number[]) => ({
  output: { checklist: items.map((item) => ({ item, pass: true, note: 'Seen.' })) },
});

describe('--quick', () => {
  test("takes two turns, with four items and the project's own, and no tester", async () => {
    const { status, agent, repo, story } = await world.run({
      request: quick,
      config: { review: { items: ['The changelog is updated.'] }, proof: { tester: true } },
      script: { reviewer: [answering(1, 4, 5, 7, 10)] },
    });

    expect(status).toMatchObject({ state: 'done', result: { verified: true } });
    expect(status.proof).toMatchObject({ grade: 'tested' });
    expect(agent.roles()).toEqual(['implementer', 'reviewer']);
    expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
    expect(agent.prompt('reviewer').match(/^\d+(?=\. )/gm)).toEqual(['1', '4', '5', '7', '10']);
    expect(await story()).toContain('approved by --quick');
  });

  test('holds a fix to the proof, whatever its implementer calls it later, and waits at a stop condition', async () => {
    const sh = 'echo "exports.a = 2;" > a.js';
    const { status } = await world.run({
      files: {
        'a.js': 'exports.a = 1;\n',
        'a.test.js': "require('node:test')('loads', () => require('./a.js').a.toFixed());\n",
      },
      config: { checks: [{ name: 'test', run: 'node --test' }] },
      request: { ...quick, stopIf: ['A table is dropped'] },
      script: { implementer: ['fix', 'chore'].map((kind) => ({ sh, output: { kind } })) },
    });

    expect(status).toMatchObject({ commit: null, gates: [{ id: 'sc-1' }] });
    expect(status.proof?.doubts).toContainEqual(expect.objectContaining({ kind: 'unreproduced' }));
    await client.cancel(status.id);
  });

  test('becomes a planned run, with a gate and the whole review, when the task is large', async () => {
    const { id, status, agent, wait } = await world.run({
      request: quick,
      script: {
        implementer: [{ sh: 'true', output: { needsPlan: 'It touches forty files.' } }, {}],
        reviewer: [answering(1, 4, 5, 7), {}],
      },
    });
    expect(status.gates).toMatchObject([{ id: 'plan-2' }]);
    expect(agent.roles()).toEqual(['implementer', 'explorer', 'planner']);
    expect(agent.prompt('planner')).toContain('It touches forty files.');

    await client.approve(id);
    expect(standing(await wait())).toBe('done');
    expect(agent.prompt('implementer', 1)).not.toContain('needsPlan');
    expect(agent.prompt('reviewer', 1)).toContain('checklist item 2 is missing');
  });

  test("a model's request waits for the person", async () => {
    const { agent, repo, config } = world.arrange();
    writeFiles(repo, { 'quintet.yaml': readFileSync(config, 'utf8') });
    const { status } = await client.startForModel({ task: 'Fix a typo', repo, quick: true });

    expect(standing(await client.wait(status.id))).toBe('plan');
    expect(agent.roles()).toEqual([]);
    await client.approve(status.id);
    expect(standing(await client.wait(status.id))).toBe('done');
    expect(agent.roles()).toEqual(['implementer', 'reviewer']);
  });
});

describe('--plan', () => {
  const markdown = '# Plan: Add the file\n\n## Steps\n\n1. Write change.txt, in lower case.\n';

  test('Markdown from stdin needs no task, and reaches the agents whole once it is approved', async () => {
    const script = { implementer: [{ output: { kind: 'chore' } }] };
    const { agent, repo, config } = world.arrange({ script });
    const { stdout, exitCode } = await world.cli(
      ['run', '--plan', '-', '--repo', repo, '--config', config, '--json'],
      { input: `${markdown}\n## Stop conditions\n\n- A table is dropped\n` },
    );
    const { id, ...status } = JSON.parse(String(stdout));
    expect(exitCode).toBe(3);
    expect(status).toMatchObject({ description: 'Add the file', gates: [{ id: 'plan-1' }] });
    expect(agent.roles()).toEqual([]);

    await client.clear(id, 'sc-1', 'None is.');
    await client.approve(id);
    expect(standing(await client.wait(id))).toBe('done');
    expect(agent.roles()).toEqual(['implementer', 'reviewer']);
    for (const { prompt } of agent.calls()) expect(prompt).toContain(markdown);
    expect((await client.show(id)).plans).toMatchObject([{ kind: 'chore' }]);
  });

  test('revise gives it to a planner, who is not asked to split', async () => {
    const plan = path.join(writeFiles(scratchDir(), { 'plan.md': markdown }), 'plan.md');
    const { id, agent, wait } = await world.run({ request: { plan, yes: false } });
    await client.revise(id, 'In upper case');

    expect((await wait()).gates).toMatchObject([{ id: 'plan-2' }]);
    expect(agent.roles()).toEqual(['planner']);
    expect(agent.prompt('planner')).toMatch(/`subIssues` empty[^]*in lower case[^]*In upper case/);
    await client.reject(id);
  });
});
