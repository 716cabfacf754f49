import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { applyRetention } from '../../src/client/disk/retention.js';
import { does, subjects } from '../branch/support.js';
import { commitFiles, git } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';
import { Release } from './release.js';

const world = new World();
const { client } = world;
const release = new Release(world);

test('runs that the last release finished are followed up and landed', async () => {
  const usage = { type: 'usage', inputTokens: 100, outputTokens: 10, costUsd: 0.25 };
  const script = {
    planner: [{ emit: [usage] }],
    'f1/implementer': does('echo more > more.txt', 'feat: more', { emit: [usage] }),
  };
  const one = await release.start('one', { script }, ['run', 'Add a file', '--yes']);
  const { repo } = one;
  const second = { repo, script: { implementer: does('touch two', 'feat: two') } };
  await release.start('two', second, ['run', 'Add another', '--yes']);
  for (const id of ['one', 'two']) expect((await release.quintet('wait', id)).state).toBe('done');
  await release.quintet('down');

  const more = await client.wait((await client.followUp('one', 'More')).status.id);
  expect(more).toMatchObject({ state: 'done', follows: 'one', proof: { grade: 'tested' } });
  expect(more.sandbox).not.toBeNull();
  expect(
    one.agent
      .calls()
      .slice(4)
      .map(({ conversation }) => conversation),
  ).toEqual(['implementer-1', 'reviewer-1']);

  // The second time, the release's histories are not read again.
  for (const cost of [await client.cost(), await client.cost({ since: '1h' })]) {
    expect(cost).toMatchObject({ costUsd: 0.5, inputTokens: 200, turns: 10, unpricedTurns: 8 });
    expect(cost.byRole).toMatchObject({ planner: { costUsd: 0.25, turns: 2 } });
  }

  commitFiles(repo, { other: '' }, 'Other');
  git(repo, 'branch', 'side');
  await expect(client.land(['two'])).rejects.toThrow('main, side. Name one with --onto');
  git(repo, 'branch', '--delete', 'side');
  await client.land(['two', 'one']);
  expect(subjects(repo, 'main').slice(1)).toEqual([
    'Other',
    'feat: two',
    'feat: add the change file',
    'feat: more',
  ]);
  expect((await client.status('two')).delivery).toMatchObject({ state: 'landed', verified: true });

  // The release removed nothing by itself, so only a person may remove what it left.
  writeFiles(world.env.HOME!, { '.config/quintet/config.yaml': 'retention: { age: 1ms }' });
  writeFiles(world.home, { 'gc/last.json': '0' });
  const { home } = client.machine;
  await applyRetention({ home, env: world.env }, new AbortController().signal);
  const left = () => ['one', 'two', 'one-f1'].filter((id) => existsSync(home.run(id, 'work')));
  expect(left()).toEqual(['one', 'two']);
  expect((await client.gc()).failed).toEqual([]);
  expect(left()).toEqual([]);
  expect((await world.cli(['diff', 'two'])).stdout).toContain('b/two');
});
