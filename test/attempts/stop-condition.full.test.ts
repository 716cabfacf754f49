import { expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { phases, writes } from './scenes.js';

const world = World.shared();
const { client } = world;

test('a stop condition is asked once for all attempts, and a take does not answer it', async () => {
  const stops = { output: { stopCondition: { id: 'sc-1', situation: 'Here.' } } };
  const run = await world.start({
    script: {
      '1/implementer': [stops, writes('good')],
      '2/implementer': [{ ...stops, holdUntil: 'answered' }, stops],
    },
    request: { quick: true, attempts: 2, stopIf: ['Careful'] },
  });
  const { id, agent } = run;
  await agent.called('2/implementer');
  await until('the first asks', async () => (await client.status(id)).gates.length > 0);
  await client.answer(id, 'sc-1', 'revise', 'Find another way');
  agent.release('answered');

  // The second stopped before it heard that. It is sent back unasked, and stops again.
  const asking = await run.wait();
  expect([asking.gates[0]?.asked, phases(asking)]).toEqual([2, ['finished', 'waiting']]);
  expect(agent.prompt('2/implementer', 1)).toContain('Find another way');

  await client.take(id, 1);
  const { gates, commit } = await run.wait();
  expect([gates[0]?.text, commit]).toEqual([expect.stringContaining('is reviewed'), null]);
  await client.clear(id, 'sc-1', 'Fine');
  expect(standing(await run.wait())).toBe('done');
});
