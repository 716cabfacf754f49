// What --watch and --add-to-pr refuse, and the terms that they settle, before a run starts.
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { checkModelRequest, type ModelRequest } from '../../src/request/model-request.js';
import type { RunRequest } from '../../src/request/request.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { StandIn } from '../forge/stand-in.js';
import { git } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const hub = await StandIn.start();
let repo: string;

beforeAll(() => {
  const opened = hub.open();
  ({ repo } = opened);
  git(repo, 'push', 'origin', 'HEAD:refs/heads/topic');
  const pull = { head: 'topic', base: 'main' };
  const threads = [{ path: 'a', isResolved: false, says: ['A thread of anyone'] }];
  opened.site.add({ title: 'Own', pull: { ...pull, threads } });
  opened.site.add({ title: 'Closed', pull, state: 'closed' });
  opened.site.add({ title: 'Fork', pull: { ...pull, fork: 'visitor' } });
  opened.site.add({ title: 'Release', pull: { head: 'main', base: 'topic' } });
});

async function built(request: RunRequest, settings: object = {}) {
  const agents = { idle: { type: 'command', command: ['true'] } };
  const dir = writeFiles(scratchDir(), {
    'quintet.yaml': JSON.stringify({ agent: 'idle', agents, ...settings }),
  });
  return buildSpec(
    { task: 'Do it', repo, config: path.join(dir, 'quintet.yaml'), ...request },
    { env: scratchEnv(hub.env), home: new Home(path.join(dir, 'home')), fleet: null },
  );
}

const pushes = { allow: ['push' as const] };

test.each<[RunRequest, string]>([
  [{ watch: true }, '--watch needs --allow push,pr'],
  [{ watch: true, pr: 1, allow: ['comment'] }, '--watch needs --allow push.'],
  [{ allow: ['push', 'pr', 'merge'] }, 'Add --watch'],
  [{ addToPr: true, ...pushes }, 'needs --pr'],
  [{ addToPr: true, pr: 1 }, 'needs --allow push'],
  [{ watch: true, panel: { template: 'research' } }, 'is for `quintet run`'],
  [{ watch: true, pr: 2, ...pushes }, 'is closed'],
  [{ watch: true, pr: 3, ...pushes }, 'the fork visitor/app'],
  [{ addToPr: true, pr: 4, ...pushes }, 'never pushes to a default branch'],
])('%j is refused', async (request, why) => {
  await expect(built(request)).rejects.toThrow(why);
});

test("a fork's default branch is refused too, and its other branches are not", async () => {
  const { site } = hub;
  git(repo, 'remote', 'add', 'fork', `${hub.url}/visitor/app.git`);
  site.fork = { name: 'visitor/app', tokenMayShare: true };
  const { number } = site.add({
    title: 'Main',
    pull: { head: 'main', base: 'topic', fork: 'visitor' },
  });
  const onFork = (pr: number) =>
    built({ pr, watch: true, ...pushes }, { github: { remote: 'fork' } });
  await expect(onFork(number)).rejects.toThrow('never pushes to a default branch');
  expect((await onFork(3)).spec.github).toMatchObject({
    addsTo: 'topic',
    pushTo: { remote: 'fork' },
  });
});

test('a configured merge holds only for a watched run, and never for a model', async () => {
  const settings = { github: { allow: ['push', 'pr', 'merge'] }, watch: { followUps: 2 } };
  expect((await built({}, settings)).spec.github?.allow).toEqual(['push', 'pr']);
  expect((await built({ watch: true, budget: 3 }, settings)).spec.github).toMatchObject({
    allow: ['push', 'pr', 'merge'],
    watch: { pollMs: 60_000, followUps: 2, budgetUsd: 3 },
  });
  const asked = { task: 'Do it', repo, watch: true, allow: ['merge'] } as ModelRequest;
  const request = await checkModelRequest(asked, scratchEnv());
  await expect(built(request, settings)).rejects.toThrow('--watch needs');
});

test("only when asked does a run push to a pull request's own branch", async () => {
  expect((await built({ pr: 1, ...pushes })).spec.github?.addsTo).toBeUndefined();
  const { spec } = await built({ pr: 1, addToPr: true, ...pushes });
  expect([spec.github?.addsTo, spec.task.text.includes('A thread')]).toEqual(['topic', true]);
});

test('a watched run leaves the threads to its watcher, and says what that may not do', async () => {
  const { spec, notices } = await built({ pr: 1, watch: true, ...pushes });
  expect(spec.task.text).not.toContain('A thread');
  expect(notices.join()).toMatch(/Without --allow comment.*Without --allow pr/);
});
