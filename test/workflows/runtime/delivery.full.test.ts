// What a person says reaches an agent, or is refused, or is reported as not delivered.
import { renameSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { sendAnswer } from '../../../src/client/control/answering.js';
import { Cluster, makeRemote } from '../../support/cluster.js';
import { repoWithHeldHook } from '../../support/held-hook.js';
import { git } from '../../support/repo.js';
import { scratchDir, until, writeFiles } from '../../support/scratch.js';
import { type Scenario, standing, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;
const NOTE = 'Use tabs';
const unjudged = { planApproval: 'none' } as const;

describe('a note', () => {
  const costly = { emit: [{ type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 2 }] };
  const badKey = { script: { reviewer: [{ error: { kind: 'auth' } }, {}] } };

  test.each<[string, string, Scenario]>([
    ['plan', 'approve', { request: { yes: false } }],
    ['budget', 'continue', { request: { budget: 1 }, script: { explorer: [costly] } }],
    ['agent_unavailable', 'retry', badKey],
    ['agent_unavailable', 'abort', badKey],
  ])('at %s, with %s, reaches the implementer', async (kind, choice, scenario) => {
    const { id, status, agent, answer, wait } = await world.run(scenario);
    expect(standing(status)).toBe(kind);
    await answer(choice, NOTE);
    if (choice === 'abort') await client.resume(id);
    expect(await wait()).toMatchObject({ state: 'done', result: { unresolved: [] } });
    expect(agent.prompt('implementer', -1)).toContain(NOTE);
  });

  test('that no turn follows is reported', async () => {
    const accepted = await world.run({ config: { checks: [{ name: 'test', run: 'false' }] } });
    const { result } = await accepted.answer('accept', NOTE);
    expect(result?.unresolved[0]).toMatch(/^Not delivered.*unverified-1.*Use tabs/);

    const rejected = await world.run({ request: { yes: false } });
    const { warnings } = await rejected.answer('reject', NOTE);
    expect(warnings).toEqual([expect.stringMatching(/^Not delivered.*Use tabs/)]);
  });

  test("at a lead's gate reaches the sub-issue that it retries", async () => {
    const { id, agent, answer, wait } = await world.start({
      graph: [{ key: 'a' }],
      request: unjudged,
      script: { 'a/explorer': [{ holdUntil: 'never' }, {}] },
    });
    await agent.called('a/explorer');
    await client.cancel(`${id}.a`);
    await wait();
    expect(standing(await answer('retry', NOTE))).toBe('done');
    expect(agent.prompt('a/implementer')).toContain(NOTE);
  });
});

describe('revisions of a plan', () => {
  test('keep every note, up to a limit that is refused by name', async () => {
    const { id, agent, answer } = await world.run({ request: { yes: false } });
    for (let number = 1; number <= 12; number++) {
      await answer('revise', `Note ${number}.`.padEnd(16_000, 'x'));
    }
    await expect(client.revise(id, 'x'.repeat(16_000))).rejects.toThrow('200000 characters');
    await answer('approve');
    for (const role of ['planner', 'implementer'] as const) {
      expect(agent.prompt(role, -1).match(/Note \d+\./g)).toContain('Note 1.');
    }
  });

  test('keep the answers that came with them, whether the planner asks again or not', async () => {
    const colour = { id: 'q1', text: 'Which colour?', default: 'Red' };
    const size = { id: 'q2', text: 'Which size?', default: 'Small' };
    const planner = [[colour, size], [{ ...colour, id: 'q2' }]].map((questions) => ({
      output: { questions },
    }));
    const { status, agent, answer, wait } = await world.run({
      request: { yes: false },
      script: { planner },
    });
    const given = { choice: 'revise', note: 'Shorter', answers: { q1: 'Green', q2: 'Large' } };
    await sendAnswer(client, status, status.gates[0]!, given);
    expect((await wait()).gates[0]!.questions).toMatchObject([{ default: 'Green' }]);
    await answer('approve');
    expect(agent.prompt('implementer').match(/Answer: \w+/g)).toEqual([
      'Answer: Green',
      'Answer: Large',
    ]);
  });
});

describe('tell', () => {
  test('to a lead whose last sub-issue is in its hooks', async () => {
    const hook = repoWithHeldHook();
    const { id, agent, wait } = await world.start({
      repo: hook.repo,
      graph: [{ key: 'a' }],
      request: unjudged,
    });
    await hook.reached();
    await client.tell(id, NOTE);
    hook.release();
    expect(standing(await wait())).toBe('done');
    expect(agent.prompt('a/implementer', -1)).toContain(NOTE);
  });

  test('during the commit is refused, unless the run is held there', async () => {
    const hook = repoWithHeldHook();
    const { id, agent, repo, wait } = await world.start({ repo: hook.repo });
    await hook.reached();
    await expect(client.tell(id, NOTE)).rejects.toThrow('too late');
    await client.pause(id);
    hook.release();
    expect(standing(await wait())).toBe('paused');
    await client.tell(id, NOTE);
    await client.resume(id);
    const { branch } = await wait();
    expect(agent.prompt('implementer', 1)).toContain(NOTE);
    expect(git(repo, 'rev-list', '--count', `main..${branch}`)).toBe('1');
    expect(git(repo, 'show', `${branch}:change.txt`)).toBe('round 2');
  });

  test('at a gate that opens when the commit is made, but cannot be pushed', async () => {
    const [cluster, remote] = [new Cluster(), makeRemote()];
    const away = `${remote.dir}.away`;
    const hooks = writeFiles(scratchDir(), {
      'post-commit': `#!/bin/sh\nmkdir '${remote.dir}.once' && mv '${remote.dir}' '${away}'\n`,
    });
    await cluster.start();
    const home = writeFiles(scratchDir(), { '.gitconfig': `[core]\nhooksPath = ${hooks}\n` });
    await cluster.host([], { env: { HOME: home } });
    const { id, agent, answer, wait } = await cluster.run(remote.url, {
      config: { limits: { backoff: '1ms' } },
    });
    expect(await wait()).toMatchObject({ stage: 'commit', gates: [{ kind: 'host' }] });
    await cluster.world.client.tell(id, NOTE);
    renameSync(away, remote.dir);
    expect(standing(await answer('retry'))).toBe('done');
    expect(agent.prompt('implementer', 1)).toContain(NOTE);
    expect(remote.git('show', `refs/quintet/${id}/branch:change.txt`)).toBe('round 2');
  });

  test("to a paused sub-issue in its lead's queue", async () => {
    const { id, agent, repo, answer, wait } = await world.start({
      graph: [{ key: 'a' }, { key: 'b', after: ['a'] }, { key: 'c', after: ['a'] }],
      request: unjudged,
      script: { 'b/reviewer': [{ holdUntil: 'b' }], 'c/reviewer': [{ holdUntil: 'c' }] },
    });
    // With its branch checked out, the lead cannot integrate b, and c waits behind it.
    await agent.called('b/reviewer');
    git(repo, 'switch', `quintet/${id}`);
    agent.release('b');
    await until('the lead asks', async () => (await client.status(id)).gates.length > 0);
    agent.release('c');
    await wait();
    await client.pause(`${id}.c`);
    expect(standing(await client.wait(`${id}.c`))).toBe('paused');
    await client.tell(`${id}.c`, NOTE);
    await client.resume(`${id}.c`);
    git(repo, 'switch', 'main');
    expect(standing(await answer('continue'))).toBe('done');
    expect(agent.prompt('c/implementer', -1)).toContain(NOTE);
  });

  test('to a panel whose lead is concluding', async () => {
    const assignments = ['A race', 'A cache'].map((title) => ({ title, brief: 'Test it.' }));
    const { id, agent, wait } = await world.start({
      request: { panel: { template: 'debug', size: 2 } },
      script: {
        lead: [{ raw: { assignments } }, { raw: { summary: 'Unsure.' }, holdUntil: 'go' }],
        '*/panelist': [{ raw: { summary: 'Unsure.', verdict: 'inconclusive' } }],
      },
    });
    await agent.called('lead', 2);
    await client.tell(id, NOTE);
    agent.release('go');
    expect(standing(await wait())).toBe('done');
    expect(agent.prompt('lead', -1)).toContain(NOTE);
  });
});
