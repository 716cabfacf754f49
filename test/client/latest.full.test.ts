// What a list of the latest runs keeps, and what reading an old home costs.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import which from 'which';
import { does } from '../branch/support.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = new World();
const { client } = world;
const repo = makeRepo();
const idsIn = async (filter: object) => (await client.list(filter)).map(({ id }) => id);
const writing = (id: string, file: string) =>
  world.run({
    repo,
    script: { implementer: does(`echo ${id} > ${file}`, 'feat: add') },
    request: { id },
  });

beforeAll(async () => {
  await world.run({ request: { id: 'open', yes: false } });
  const held = await world.run({
    request: { id: 'held' },
    config: { checks: [{ name: 'test', run: 'test ! -f broken' }] },
  });
  commitFiles(held.repo, { broken: '' }, 'Break it');
  await client.land(['held']);

  // Its first sub-issue ends before these two runs do, and it ends after them.
  const team = await world.start({
    graph: [{ key: 'a' }, { key: 'b', after: ['a'] }],
    script: { 'b/implementer': [{ holdUntil: 'go' }] },
    request: { id: 'team' },
  });
  await team.agent.called('b/implementer');
  await writing('landed', 'landed');
  await writing('conflicts', 'README.md');
  await client.land(['landed']);
  commitFiles(repo, { 'README.md': 'Main\n' }, 'Say main');
  team.agent.release('go');
  await team.wait();
  await until('the list has its end', async () =>
    (await client.list()).some(({ id, endedAt }) => id === 'team' && endedAt),
  );
}, 300_000);

test('it has what is open or waits to land, however old, and the whole tree of each', async () => {
  expect(await idsIn({ latest: 0 })).toEqual(['held', 'open']);
  expect(await idsIn({ latest: 2 })).toEqual(['conflicts', 'team', 'held', 'open']);
  const [team] = await client.list({ latest: 1 });
  expect(team!.children.map(({ id }) => id)).toEqual(['team.a', 'team.b']);
  expect(await idsIn({ latest: 1, repo })).toEqual(['conflicts']);
  expect(await client.list({ latest: 99 })).toEqual(await client.list());
  await expect(client.list({ latest: -1 })).rejects.toThrow('number of runs');
});

test('the command takes the number as --latest', async () => {
  const { stdout } = await world.cli(['list', '--latest', '0', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ id: 'held' }, { id: 'open' }]);
  expect((await world.cli(['list', '--latest', 'ten'])).stderr).toContain('number of runs');
});

test('a run that has landed costs a list no git of its own', async () => {
  const bin = scratchDir();
  writeFiles(bin, { git: `#!/bin/sh\necho "$*" >>${bin}/log\nexec '${which.sync('git')}' "$@"\n` });
  const env = { PATH: `${bin}:${world.env.PATH}` };
  const { stdout } = await world.cli(['list', '--repo', repo], { env });
  expect(stdout).toMatch(/^landed +done +landed/m);
  const asked = readFileSync(`${bin}/log`, 'utf8');
  expect(asked).toContain(git(repo, 'rev-parse', 'quintet/conflicts'));
  expect(asked).not.toContain(git(repo, 'rev-parse', 'quintet/landed'));
});

test('listing again adds no object to the repository', async () => {
  const objectsAfterList = async () => (await world.cli(['list']), git(repo, 'count-objects'));
  const first = await objectsAfterList();
  // A commit's date is in whole seconds.
  const second = Math.floor(Date.now() / 1000);
  await until('the next second', () => Date.now() >= (second + 1) * 1000);
  expect(await objectsAfterList()).toBe(first);
});
