import { expect, test } from '@jest/globals';
import { Cluster } from '../support/cluster.js';
import { commitFiles } from '../support/repo.js';
import { does, subjects } from './support.js';

const cluster = new Cluster();

test("on a server of your own, a follow-up and a landing go to the run's host", async () => {
  await cluster.start();
  const { world } = cluster;
  await cluster.host([], { home: world.home });
  const { id, repo } = await world.run({
    script: { 'f1/implementer': does('touch more', 'feat: more') },
  });
  await world.client.wait((await world.client.followUp(id, 'More')).status.id);
  commitFiles(repo, { other: '' }, 'Other');
  expect((await world.client.land([id]))[0]!.delivery).toMatchObject({
    state: 'landed',
    verified: true,
  });
  expect(subjects(repo, 'main').slice(1)).toEqual([
    'Other',
    'feat: add the change file',
    'feat: more',
  ]);
});
