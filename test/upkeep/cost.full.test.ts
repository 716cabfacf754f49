import { expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { refusal, type Step } from '../support/script.js';
import { World } from '../support/world.js';

const world = World.shared();
const { client } = world;

const spends = (costUsd: number | null, more: Step = {}): Step => ({
  emit: [{ type: 'usage', inputTokens: 100, outputTokens: 10, costUsd }],
  ...more,
});

test('counts each turn once, through a cancel, a resume, new executions, a follow-up and a close', async () => {
  const model = `model-${process.pid}`;
  const run = await world.start({
    config: {
      limits: { historyEvents: 30 },
      roles: { implementer: { model }, reviewer: { model: `${model}-reads` } },
    },
    script: {
      explorer: [spends(1)],
      planner: [spends(2)],
      implementer: [
        spends(4, { holdUntil: 'never' }),
        spends(8),
        spends(16, { sh: 'echo two > change.txt' }),
      ],
      reviewer: [spends(32, refusal('f1')), spends(null, { output: { resolved: ['f1'] } })],
      'f1/implementer': [spends(64, { sh: 'touch more' })],
      'f1/reviewer': [spends(128)],
    },
  });
  const cost = async (since?: string) => (await client.cost({ since })).byRepository[run.repo];
  await until('it has spent', async () =>
    (await client.activities(run.id)).some((it) => it.usage?.costUsd === 4),
  );
  await until('the turn is unfinished', async () => (await client.cost()).unfinishedTurns > 0);
  expect((await client.cost()).complete).toBe(false);

  await client.cancel(run.id);
  await client.resume(run.id);
  expect((await run.wait()).state).toBe('done');
  const more = await client.wait((await client.followUp(run.id, 'More')).status.id);
  expect(more.state).toBe('done');
  await client.close(run.id);

  await until('the search has caught up', async () => (await cost())?.turns === 9);
  expect(await cost('1h')).toEqual({
    costUsd: 255,
    inputTokens: 900,
    outputTokens: 90,
    turns: 9,
    unpricedTurns: 1,
  });
  const { byModel } = await client.cost();
  expect(byModel[model]).toMatchObject({ costUsd: 92, turns: 4 });
  expect(byModel[`${model}-reads`]).toMatchObject({ costUsd: 160, unpricedTurns: 1 });
  expect(await cost('0')).toBeUndefined();
});

test("counts a sub-issue's turns once, though its lead's usage has them too", async () => {
  const { status, repo } = await world.run({
    graph: [{ key: 'a' }, { key: 'b' }],
    script: { '*/implementer': [spends(1)] },
  });
  expect(status).toMatchObject({ state: 'done', usage: { costUsd: 2 } });
  const total = async () => (await client.cost()).byRepository[repo];
  await until('the search has caught up', async () => ((await total())?.costUsd ?? 0) >= 2);
  expect(await total()).toMatchObject({ costUsd: 2, inputTokens: 200 });
});
