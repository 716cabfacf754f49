// What `pause` says of the work checkout, and what becomes of the edits that follow it.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunStatus } from '../../../src/client/index.js';
import { repoWithHeldHook } from '../../support/held-hook.js';
import { git } from '../../support/repo.js';
import { until, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;

const changes = (repo: string, { commit }: RunStatus) =>
  git(repo, 'diff', '--name-status', 'main', commit!).replaceAll('\t', ' ').split('\n');

/** Waits until the run has heard of the pause, and has passed that on to the turn under way. */
const heard = (id: string) =>
  until('only the turn is under way', async () => {
    const [{ pausing }, activities] = [await client.status(id), await client.activities(id)];
    return pausing === true && activities.every(({ name }) => name !== 'allowEdits');
  });

test("a pause in a review says when to edit, and keeps an earlier edit apart from the reviewer's", async () => {
  const { id, agent, repo, wait } = await world.start({
    files: { 'old.txt': 'old\n', '.gitignore': '*.local\n' },
    script: { reviewer: [{ sh: 'mkdir x; echo x > x/junk', holdUntil: 'go' }, {}] },
  });
  const { cwd } = await agent.called('reviewer');
  await until('the reviewer has written', () => existsSync(path.join(cwd, 'x/junk')));
  expect((await world.cli(['pause', id])).stdout).toMatch(/Not paused yet.*Do not edit/s);
  writeFiles(cwd, { 'mine.txt': 'mine\n', 'README.md': 'mine\n', 'keys.local': 'mine\n' });
  rmSync(path.join(cwd, 'old.txt'));
  await heard(id);

  const waiting = world.cli(['pause', id, '--wait']);
  agent.release('go');
  expect((await waiting).stdout).toContain(`You may edit ${cwd}`);
  writeFiles(cwd, { 'later.txt': 'mine\n' });
  await client.resume(id);
  const done = await wait();
  expect(changes(repo, done)).toEqual([
    'M README.md',
    'A change.txt',
    'A later.txt',
    'A mine.txt',
    'D old.txt',
  ]);
  expect(existsSync(path.join(cwd, 'keys.local'))).toBe(true);
  expect(agent.prompt('reviewer', 1)).toContain('mine.txt');
  expect(done.warnings.filter((text) => text.includes('may only read'))).toEqual([
    expect.stringContaining('changed x/junk. That was put back'),
  ]);
});

test('edits are kept when the run is cancelled before it has paused', async () => {
  const { id, agent, repo, wait } = await world.start({
    script: { explorer: [{ holdUntil: 'never' }, {}] },
  });
  const { cwd } = await agent.called('explorer');
  await client.pause(id);
  writeFiles(cwd, { 'mine.txt': 'mine\n' });
  await heard(id);
  await client.cancel(id);
  await client.resume(id);
  expect(changes(repo, await wait())).toContain('A mine.txt');
});

test("a pause between a reader's attempts is complete at once", async () => {
  const limited = { error: { kind: 'usage_limit', retryAt: '2040-01-01T00:00:00Z' } };
  const { id, repo, wait } = await world.start({ script: { reviewer: [limited, {}] } });
  await until('it waits', async () => (await client.status(id)).waitingUntil !== null);
  const { worktree } = await client.pause(id, { wait: true });
  expect(standing(await client.status(id))).toBe('paused');
  writeFiles(worktree!, { 'mine.txt': 'mine\n' });
  await client.cancel(id);
  await client.resume(id);
  const done = await wait();
  expect([changes(repo, done), done.warnings]).toEqual([['A change.txt', 'A mine.txt'], []]);
});

test("a lead's pause reaches a sub-issue in its hooks, whose edits are then judged", async () => {
  const hook = repoWithHeldHook();
  const { id, agent, repo, wait } = await world.start({
    repo: hook.repo,
    graph: [{ key: 'a' }],
    request: { planApproval: 'none' },
  });
  await hook.reached();
  await client.pause(id);
  await heard(`${id}.a`);
  hook.release();
  const paused = await wait();
  writeFiles(paused.children[0]!.worktree!, { 'a/mine': 'mine\n' });
  const resumed = await client.resume(id);
  expect(resumed.children.map(standing)).toEqual([expect.stringMatching(/^(running|done)$/)]);
  expect(changes(repo, await wait())).toEqual(['A a/file', 'A a/mine']);
  expect(agent.prompt('a/reviewer', 1)).toContain('a/mine');
});

test('a lead says that it leaves out edits made in its combined review, and blames nobody', async () => {
  const { id, agent, wait } = await world.start({
    graph: [{ key: 'a' }],
    request: { planApproval: 'none' },
    script: { reviewer: [{ holdUntil: 'go' }] },
  });
  const { cwd } = await agent.called('reviewer');
  await client.pause(id);
  agent.release('go');
  await wait();
  writeFiles(cwd, { 'mine.txt': 'mine\n' });
  await client.resume(id);
  expect((await wait()).warnings).toEqual([
    expect.stringMatching(/takes no edits.*kept in commit/),
  ]);
});

test("a person's edit outside what a sub-issue owns is no trespass of its implementer's", async () => {
  const { id, agent, repo, wait } = await world.start({
    graph: [{ key: 'a' }],
    request: { planApproval: 'none' },
    script: { 'a/explorer': [{ holdUntil: 'go' }] },
  });
  const { cwd } = await agent.called('a/explorer');
  await client.pause(id);
  await heard(`${id}.a`);
  agent.release('go');
  await wait();
  writeFiles(cwd, { 'mine.txt': 'mine\n' });
  await client.resume(id);
  const done = await wait();
  expect(standing(done.children[0]!)).toBe('done');
  expect(changes(repo, done)).toEqual(['A a/file', 'A mine.txt']);
});
