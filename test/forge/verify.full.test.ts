// `quintet verify` on several pull requests.
import { statfsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commitFiles, git, userState } from '../support/repo.js';
import { scratchDir } from '../support/scratch.js';
import { World } from '../support/world.js';
import { StandIn } from './stand-in.js';

const hub = await StandIn.start();
const world = new World(hub.env);

/** A pull request for each name, which adds a file of that name. */
function withPulls(names: string[]) {
  const { repo, bare, site } = hub.open();
  for (const head of names) {
    git(repo, 'switch', '--detach', 'main');
    commitFiles(repo, { [head]: '' });
    git(repo, 'push', bare, `HEAD:refs/heads/${head}`);
    site.add({ title: `Add ${head}`, pull: { head, base: 'main' } });
  }
  git(repo, 'switch', 'main');
  return repo;
}

async function cli(repo: string, config: object, pulls: number[], command = ['verify']) {
  const script = {
    '*/panelist': [{ raw: { summary: 'Fine.' } }],
    lead: [{ raw: { summary: 'Go.' } }],
  };
  const file = world.arrange({ repo, config, script }).config;
  const options = pulls.flatMap((pull) => ['--pr', String(pull)]);
  const ran = await world.cli([...command, ...options, '--config', file, '--json'], { cwd: repo });
  return { exitCode: ran.exitCode, printed: JSON.parse(ran.stdout) };
}

/** The most runs that were open at one time. */
function mostAtOnce(runs: { startedAt: string; endedAt: string }[]): number {
  const openAt = (time: string) =>
    runs.filter((run) => run.startedAt <= time && time < run.endedAt);
  return Math.max(...runs.map(({ startedAt }) => openAt(startedAt).length));
}

const statusesOf = (printed: { id: string }[]) =>
  Promise.all(printed.map(async ({ id }) => (await world.client.status(id)) as never));

test('they take turns, and nothing is written, whatever the configuration allows', async () => {
  const repo = withPulls(['a', 'broken', 'c', 'd', 'e']);
  const before = userState(repo);
  const checks = [{ name: 'test', run: 'sleep 0.3; test ! -e broken' }];
  const github = { allow: ['comment', 'push', 'pr'] };
  const { exitCode, printed } = await cli(repo, { checks, github }, [1, 2, 3, 4, 5]);

  const passed = [true, false, true, true, true];
  expect(printed).toMatchObject(passed.map((each) => ({ verifies: { passed: each } })));
  expect(exitCode).toBe(1);
  expect(mostAtOnce(await statusesOf(printed))).toBe(3);
  expect([hub.writes(), userState(repo)]).toEqual([[], before]);
});

test('one that does not exist leaves the others their verdicts', async () => {
  const { exitCode, printed } = await cli(withPulls(['a']), {}, [9, 1]);
  expect(printed).toMatchObject([{ pr: '9', error: expect.any(String) }, { state: 'done' }]);
  expect(exitCode).toBe(2);
});

test('with little room they go one at a time, and with none they are refused', async () => {
  const repo = withPulls(['a', 'b']);
  const { bavail, bsize } = statfsSync(scratchDir());
  const needing = (share: number) => ({
    limits: { freeDisk: `${Math.round((bavail * bsize * share) / 2 ** 20)}MB` },
  });
  const { printed } = await cli(repo, needing(0.6), [1, 2]);
  expect(mostAtOnce(await statusesOf(printed))).toBe(1);
  expect(await cli(repo, needing(2), [1, 2])).toEqual({
    exitCode: 1,
    printed: {
      error: expect.stringContaining('Make room'),
      hint: expect.stringContaining('quintet close'),
    },
  });
});

test('panels that verify take turns too', async () => {
  const command = ['team', 'review', '--verify', '--reviewers', '1'];
  const { printed } = await cli(withPulls(['a', 'b']), {}, [1, 2], command);
  const judged = { report: expect.stringContaining('Go.'), proof: { grade: 'tested' } };
  expect(printed).toMatchObject([judged, judged]);
  expect(mostAtOnce(await statusesOf(printed))).toBe(1);
});
