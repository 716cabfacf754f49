// Stop conditions, outages, budgets and memory.
import { describe, expect, test } from '@jest/globals';
import { Connection, WorkflowClient } from '@temporalio/client';
import { makeRepo } from '../../support/repo.js';
import { until } from '../../support/scratch.js';
import { refusal } from '../../support/script.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;

describe('stop conditions', () => {
  test('the implementer stops, and its conversation gets the decision', async () => {
    const stopCondition = { id: 'sc-1', situation: 'The table has 40 rows' };
    const { id, agent, status, wait } = await world.run({
      request: { stopIf: ['Data would be lost'] },
      script: { implementer: [{ raw: { summary: 'Stopped.', stopCondition } }, {}] },
    });
    expect(status.gates).toMatchObject([
      { id: 'sc-1', text: expect.stringMatching(/Data would be lost[^]*40 rows/) },
    ]);
    await expect(client.answer(id, 'sc-1', 'clear', 'x')).rejects.toThrow(/quintet clear/);

    await client.clear(id, 'sc-1', 'Drop it, we have a backup');
    expect(await wait()).toMatchObject({
      state: 'done',
      round: 1,
      stopConditions: [
        {
          cleared: { by: 'tester', decision: 'Drop it, we have a backup', at: expect.any(String) },
        },
      ],
    });
    expect(agent.calls('implementer')[1]).toMatchObject({ conversation: 'implementer-1' });
    expect(agent.prompt('implementer', 1)).toMatch(/Cleared by tester at .*: Drop it/);
  });

  test("every open one gates the commit, the plan's too, but not a ticked one", async () => {
    const { id, status, wait } = await world.run({
      request: { task: 'Do it\n## Stop conditions\n- [x] Ticked\n- [ ] Open' },
      script: { planner: [{ output: { stopConditions: ['Open', 'From the plan'] } }] },
    });
    expect(status.gates.map((gate) => gate.id)).toEqual(['sc-2', 'sc-3']);
    await client.clear(id, 'sc-3', 'Fine');
    expect(await wait()).toMatchObject({ commit: null, gates: [{ id: 'sc-2' }] });
    await client.clear(id, 'sc-2', 'Fine');
    expect(standing(await wait())).toBe('done');
  });
});

test('plain signals decide, and malformed or misdirected ones are recorded and ignored', async () => {
  const { id, wait, story } = await world.run({ request: { yes: false, stopIf: ['Careful'] } });
  const connection = await Connection.connect({ address: (await client.machine.up()).address });
  const handle = new WorkflowClient({ connection }).getHandle(id);
  const recorded = (text: string) => until(text, async () => (await story()).includes(text));

  for (const junk of [null, 'yes', [1], { revision: '1' }]) {
    await handle.signal('approvePlan', junk);
  }
  await handle.signal('revisePlan', { revision: 1 });
  await recorded('revisePlan was ignored');
  expect((await story()).match(/approvePlan was ignored/g)).toHaveLength(4);

  await handle.signal('approvePlan', { revision: 1 });
  await recorded('chose approve');
  expect(standing(await wait())).toBe('stop_condition');
  await handle.signal('answerGate', { gate: 'sc-1', choice: 'clear', note: 'Go' });
  await recorded('answerGate was ignored');
  await handle.signal('clearStopCondition', { id: 'sc-1', decision: 'Go' });
  expect(await handle.result()).toMatchObject({ state: 'done' });
  await connection.close();
});

describe('outages', () => {
  const config = { limits: { backoff: '10ms' } };
  const overloaded = { error: { kind: 'overloaded' } };

  test('overload is retried a few times, and then waits for a person', async () => {
    const { status, agent, answer } = await world.run({
      config,
      script: { reviewer: [...Array.from({ length: 4 }, () => overloaded), {}] },
    });
    expect(standing(status)).toBe('agent_unavailable');
    expect(agent.calls('reviewer')).toHaveLength(4);
    expect(standing(await answer('retry'))).toBe('done');
  });

  test('an agent that keeps crashing gets a new conversation after the gate', async () => {
    const crash = { noResult: true };
    const { agent, answer } = await world.run({
      config,
      script: { explorer: [crash, crash, crash, {}] },
    });
    expect(standing(await answer('retry'))).toBe('done');
    expect(agent.calls('explorer').map((call) => call.conversation)).toEqual([
      null,
      'explorer-1',
      'explorer-1',
      null,
    ]);
  });

  test('a usage limit is waited out in the open, and uses no retries', async () => {
    const limited = (retryAt: string) => ({ error: { kind: 'usage_limit', retryAt } });
    const past = Array.from({ length: 5 }, () => limited('2020-01-01T00:00:00Z'));
    const { id, agent } = await world.start({
      config,
      script: { explorer: [...past, limited('2040-01-01T00:00:00Z')] },
    });
    await until(
      'the long wait is shown',
      async () => (await client.status(id)).waitingUntil === '2040-01-01T00:00:00.000Z',
    );
    expect(await client.status(id)).toMatchObject({ state: 'running', gates: [] });
    expect(agent.calls().map((call) => call.conversation)).toEqual([
      null,
      ...Array(5).fill('explorer-1'),
    ]);
    expect((await client.cancel(id)).state).toBe('cancelled');
  });

  test("a bad key asks at once, and retry takes the answering shell's", async () => {
    const { id, status, agent, wait } = await world.run(
      { script: { explorer: [{ error: { kind: 'auth' } }, {}] } },
      world.clientWith({ SOME_API_KEY: 'the-wrong-key' }),
    );
    expect(standing(status)).toBe('agent_unavailable');
    await world
      .clientWith({ SOME_API_KEY: 'the-right-key' })
      .answer(id, 'agent_unavailable-1', 'retry');
    expect(standing(await wait())).toBe('done');
    expect(agent.calls('explorer').map((call) => call.env.SOME_API_KEY)).toEqual([
      'the-wrong-key',
      'the-right-key',
    ]);
  });

  test('a reviewer whose conversation is lost is replaced, with the whole history', async () => {
    const reviewer = [refusal('F1'), refusal('F2'), { error: { kind: 'conversation_lost' } }, {}];
    const { status, agent } = await world.run({ script: { reviewer } });
    expect(standing(status)).toBe('done');
    expect(agent.calls('reviewer')[3]).toMatchObject({ conversation: null });
    expect(agent.prompt('reviewer', 3)).toMatch(
      /Add a file[^]*Problem F1[^]*`F1` fixed[^]*Problem F2[^]*`F2` fixed/,
    );
  });
});

test('a spent budget asks before the next turn, and usage is counted by role', async () => {
  const costly = [{ emit: [{ type: 'usage', inputTokens: 100, outputTokens: 10, costUsd: 1 }] }];
  const { status, agent, answer } = await world.run({
    request: { budget: 1.5 },
    script: { explorer: costly, planner: costly, implementer: costly },
  });
  expect(standing(status)).toBe('budget');
  expect(agent.roles()).toEqual(['explorer', 'planner']);
  expect(await answer('continue')).toMatchObject({
    state: 'done',
    usage: { inputTokens: 300, outputTokens: 30, costUsd: 3 },
    usageByRole: { planner: { costUsd: 1 }, reviewer: { costUsd: null } },
  });
});

test('a proposal to remember holds up nothing, and reaches prompts only once saved', async () => {
  const repo = makeRepo();
  const remember = [{ text: 'Prefer small files.', quote: 'I like small files', scope: 'project' }];
  const first = await world.run({ repo, script: { implementer: [{ output: { remember } }] } });
  expect(standing(first.status)).toBe('done');
  const told = async (where: string) =>
    (await world.run({ repo: where })).agent.prompt('implementer').includes('Prefer small files.');
  expect(await told(repo)).toBe(false);

  const [proposal] = JSON.parse((await world.cli(['memory', '--json'])).stdout);
  expect(proposal).toMatchObject({ state: 'proposed', runId: first.id });
  expect((await world.cli(['memory', 'save', proposal.id])).stdout).toMatch(/Saved in .*\.md/);
  expect([await told(repo), await told(makeRepo())]).toEqual([true, false]);

  await world.cli(['memory', 'forget', proposal.id]);
  expect((await world.cli(['memory', 'list'])).stdout).toBe('Nothing is saved or proposed.');
});
