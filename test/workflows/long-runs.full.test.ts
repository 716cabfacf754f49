import { expect, test } from '@jest/globals';
import { Connection, WorkflowClient } from '@temporalio/client';
import { refusal } from '../support/script.js';
import { standing, World } from '../support/world.js';

const world = new World();
const { client } = world;

const ROUNDS = 50;
const HANDOFF_BYTES = 60_000;

test('50 rounds of the largest hand-offs and messages finish, and each stores only what is new', async () => {
  const large = (round: number, role: string) =>
    `${role} ${round} `.padEnd(HANDOFF_BYTES / 3, '語');
  const rounds = Array.from({ length: ROUNDS }, (_, index) => index + 1);
  const run = await world.run({
    config: { limits: { rounds: ROUNDS } },
    request: { yes: false },
    script: {
      implementer: rounds.map((round) => ({
        output: { summary: large(round, 'implementer') },
        holdUntil: round === 30 ? 'restarted' : undefined,
      })),
      reviewer: rounds.map((round) =>
        round === ROUNDS
          ? {}
          : { output: { ...refusal(`f${round}`).output, nits: [large(round, 'reviewer')] } },
      ),
    },
  });
  const { id, agent } = run;
  const messages = Array.from({ length: 12 }, (_, index) => `${index} `.padEnd(16_000, '話'));
  for (const message of messages) await client.tell(id, message);
  await client.approve(id);

  // The new worker has none of the parts that the turn's input names.
  await agent.called('implementer', 30);
  await world.kill('worker');
  agent.release('restarted');
  const status = await run.wait();
  expect([standing(status), status.result?.verified]).toEqual(['done', true]);
  for (const text of [...messages, large(status.round - 1, 'reviewer')]) {
    expect(agent.prompt('reviewer', -1).includes(text)).toBe(true);
  }

  const record = await client.show(id);
  expect(record.rounds.map(({ round }) => round)).toEqual(rounds);
  // Any other server is read over gRPC, and a page of this history is over its default limit.
  const outside = world.clientWith({ TEMPORAL_ADDRESS: (await client.machine.up()).address });
  expect((await outside.show(id)).rounds).toHaveLength(ROUNDS);
  const histories = await world.histories(id);
  const stored = histories.reduce((sum, { bytes }) => sum + bytes, 0);
  expect(histories.length).toBeGreaterThan(1);
  expect(Math.max(...histories.map(({ bytes }) => bytes))).toBeLessThan(6e6);
  // A round adds 0.4 MB, and each execution holds the state of 1.1 MB three times.
  // Whole inputs alone would be over 2 MB a round.
  expect((stored - histories.length * 3.4e6) / ROUNDS).toBeLessThan(450_000);
}, 900_000);

test('an update, which a run rejects, leaves a history that replays', async () => {
  const { id, wait } = await world.run({ request: { yes: false } });
  const connection = await Connection.connect({ address: (await client.machine.up()).address });
  const handle = new WorkflowClient({ connection }).getHandle(id);
  await expect(handle.executeUpdate('approve')).rejects.toThrow('Update failed');
  await handle.query('state');
  await connection.close();

  await client.tell(id, 'Use tabs.');
  await world.kill('worker');
  await client.approve(id);
  expect(standing(await wait())).toBe('done');
});
