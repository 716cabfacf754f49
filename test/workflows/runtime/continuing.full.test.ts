// A run that continues as new must look like one that does not, from every side.
import { expect, test } from '@jest/globals';
import { refusal } from '../../support/script.js';
import { until } from '../../support/scratch.js';
import { type Scenario, standing, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;
const AT_EVERY_STEP = { limits: { historyEvents: 1 } };

const executionsOf = async (id: string) => (await world.histories(id)).length;

async function storyOf(config: object) {
  const run = await world.run({
    config,
    request: { yes: false, stopIf: ['It is Friday'], sequential: true },
    script: { reviewer: [refusal('a'), {}] },
  });
  const { id } = run;
  async function watch() {
    const texts: string[] = [];
    for await (const update of client.follow(id)) {
      if (update.type === 'event') texts.push(update.event.text);
    }
    return texts;
  }
  const watched = watch();
  const gates = [run.status.gates[0]!.id];
  await client.revise(id, 'Smaller, please.');
  gates.push((await client.wait(id)).gates[0]!.id);
  await client.approve(id);
  gates.push((await client.wait(id)).gates[0]!.id);
  await client.clear(id, 'sc-1', 'It is Monday.');
  const { state, usage, round } = await run.wait();

  const { plans, rounds, events } = await client.show(id);
  const anywhere = (text: string) =>
    text.replaceAll(id, 'ID').replace(/^Committed \w+/, 'Committed');
  expect(await watched).toEqual(events.map(({ text }) => text));
  expect(await watch()).toEqual(await watched);
  expect((await client.list()).filter((each) => each.id === id)).toMatchObject([{ state: 'done' }]);
  return {
    executions: await executionsOf(id),
    story: {
      status: { state, usage, round },
      gates,
      plans,
      reviews: rounds.map(({ round: number, review }) => [number, review?.verdict]),
      events: events.map(({ at: _at, request: _request, text, ...rest }) => ({
        ...rest,
        text: anywhere(text),
      })),
      turns: run.agent.calls().map(({ role, conversation }) => [role, conversation]),
    },
  };
}

test('its gates, turns, record and live story are the same', async () => {
  const [plain, continued] = await Promise.all([storyOf({}), storyOf(AT_EVERY_STEP)]);
  expect(plain.executions).toBe(1);
  expect(continued.executions).toBeGreaterThan(10);
  expect(plain.story).toMatchObject({
    status: { state: 'done', round: 2 },
    gates: ['plan-1', 'plan-2', 'sc-1'],
    reviews: [
      [1, 'needs_changes'],
      [2, 'approved'],
    ],
  });
  expect(continued.story).toEqual(plain.story);
});

test('a pause and a message outlast the execution in which they came', async () => {
  const run = await world.start({
    config: AT_EVERY_STEP,
    script: { planner: [{ holdUntil: 'told' }] },
  });
  await run.agent.called('planner');
  await client.pause(run.id);
  await client.tell(run.id, 'Use tabs.');
  const before = await executionsOf(run.id);
  run.agent.release('told');
  await until('it is held before the implementer', async () => {
    const { state, stage } = await client.status(run.id);
    return state === 'paused' && stage === 'implement';
  });
  expect(await executionsOf(run.id)).toBeGreaterThan(before);
  expect(run.agent.calls('implementer')).toEqual([]);

  await client.resume(run.id);
  expect(standing(await run.wait())).toBe('done');
  expect(run.agent.prompt('implementer')).toContain('Use tabs.');
});

test('a lead reaches, cancels and resumes sub-issues that have continued', async () => {
  const team: Scenario = {
    config: AT_EVERY_STEP,
    graph: [{ key: 'a' }, { key: 'b', after: ['a'] }],
    script: { 'b/implementer': [{ holdUntil: 'never' }, {}] },
  };
  const run = await world.start(team);
  await run.agent.called('b/implementer');
  expect(await executionsOf(`${run.id}.b`)).toBeGreaterThan(1);
  const cancelled = await client.cancel(run.id);
  expect([cancelled, ...cancelled.children].map(standing)).toEqual([
    'cancelled',
    'done',
    'cancelled',
  ]);

  await client.resume(run.id);
  const status = await run.wait();
  expect([status, ...status.children].map(standing)).toEqual(['done', 'done', 'done']);
  expect(status.subIssues.map(({ state }) => state)).toEqual(['integrated', 'integrated']);
  expect(run.agent.calls('b/planner')).toHaveLength(1);
  // Its plan was made in neither the first nor the last execution of its first attempt.
  expect((await client.show(`${run.id}.b`)).plans).toHaveLength(1);
});
