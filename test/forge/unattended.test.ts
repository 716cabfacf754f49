import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { git } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { StandIn, TOKEN } from './stand-in.js';

const hub = await StandIn.start();
// The worker has no token of its own: only the shell that makes the schedule has.
const world = new World({ GITHUB_API_URL: hub.url });
const { client } = world;

const intake = async (...args: string[]) => {
  const { stdout, exitCode } = await world.cli(['intake', ...args, '--json'], { env: hub.env });
  return { exitCode, said: JSON.parse(stdout) };
};
const runs = async () => (await client.list()).map(({ id }) => id).toSorted();

test('each labelled issue gets one run, up to the limit, and each waits for approval', async () => {
  const { repo, site } = hub.open();
  const labels = ['for quintet'];
  site.add({ title: 'Unreadable', labels, body: '## Stop conditions\nWhenever.' });
  const part = site.add({ title: 'A part of the next', labels });
  const first = site.add({ title: 'First', labels, subIssues: [part] });
  site.add({ title: 'Not labelled' });
  site.add({ title: 'A pull request', labels, pull: { head: 'main', base: 'main' } });
  site.add({ title: 'Second', labels });
  site.add({ title: 'Third', labels });
  const { config } = world.arrange({ repo });
  const options = ['--label', labels[0]!, '--repo', repo, '--config', config, '--limit', '2'];
  await client.machine.up();

  expect((await intake(...options, '--every', 'often')).exitCode).toBe(2);
  const { said: made } = await intake(...options, '--every', '1s');
  git(repo, 'switch', '--orphan', 'elsewhere');
  const intakes = await client.intakes();
  const looksAgain = async () => {
    const now = new Date().toISOString();
    await until(
      'it has looked again',
      async () => ((await intakes.list())[0]?.last?.at ?? '') > now,
    );
  };
  await until('two runs have started', async () => (await runs()).length > 1);
  expect(standing(await client.wait('acme-app-3'))).toBe('plan');
  expect(standing(await client.wait('acme-app-6'))).toBe('plan');
  // Its run still counts, and still has its sub-issue to do.
  first.labels = [];
  await looksAgain();
  expect(await runs()).toEqual(['acme-app-3', 'acme-app-6']);

  await client.reject('acme-app-6');
  await until('the next has started', async () => (await runs()).length > 2);
  expect(await runs()).toEqual(['acme-app-3', 'acme-app-6', 'acme-app-7']);
  expect(await client.wait('acme-app-7')).toMatchObject({
    gates: [{ kind: 'plan' }],
    base: git(repo, 'rev-parse', 'main'),
  });
  await client.reject('acme-app-7');
  await looksAgain();
  expect((await client.list()).map(({ state }) => state).toSorted()).toEqual([
    'rejected',
    'rejected',
    'waiting',
  ]);

  const { said: listed } = await intake('list');
  expect(listed).toMatchObject([{ id: made.id, label: labels[0], limit: 2 }]);
  expect(listed[0].last.problems).toEqual([expect.stringContaining('Line 2 of acme/app#1')]);
  expect(JSON.stringify(listed) + (await world.historyText('acme-app-7'))).not.toContain(TOKEN);

  expect((await intake('remove', labels[0]!)).exitCode).toBe(0);
  expect(await intakes.list()).toEqual([]);
  expect(readdirSync(`${world.home}/intakes`)).toEqual([]);
  expect((await intake('remove', made.id)).exitCode).toBe(2);
});
