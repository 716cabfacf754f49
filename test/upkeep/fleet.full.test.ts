import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { Cluster, makeRemote } from '../support/cluster.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';

test("a fleet's host drops its mirror, and the run can still be read", async () => {
  const cluster = new Cluster();
  await cluster.start();
  const { client } = cluster.world;
  const first = await cluster.host();
  const { home } = first;
  const emit = [{ type: 'usage', inputTokens: 3, outputTokens: 1, costUsd: 2 }];
  const run = await cluster.run(makeRemote().url, { script: { implementer: [{ emit }] } });
  expect((await run.wait()).state).toBe('done');
  await until('the search has it', async () => (await client.list())[0]?.endedAt !== undefined);
  await first.end('SIGTERM');

  const second = await cluster.host([], { home });
  await until('its folder is gone', () => !existsSync(path.join(home, 'runs', run.id)));
  await second.end('SIGTERM');
  expect(readdirSync(path.join(home, 'mirrors'))).toHaveLength(1);

  const config = writeFiles(scratchDir(), { 'quintet/config.yaml': 'retention: { age: 1ms }' });
  writeFiles(home, { 'gc/last.json': '0' });
  const third = await cluster.host([], { home, env: { XDG_CONFIG_HOME: config } });
  await until('it says so', () => third.log.some(({ msg }) => msg.startsWith('Retention has')));
  expect(readdirSync(path.join(home, 'mirrors'))).toEqual([]);

  const cli = async (...args: string[]) => (await cluster.world.cli(args)).stdout;
  expect(await cli('diff', run.id.slice(0, 5))).toContain('b/change.txt');
  expect(await cli('complete', '--', 'show', '')).toBe(run.id);
  expect(await client.cost({ since: '1h' })).toMatchObject({ costUsd: 2, turns: 4 });
});
