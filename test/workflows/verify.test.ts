// `quintet verify`, through the built CLI.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunStatus } from '../../src/client/index.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { type Scenario, World } from '../support/world.js';

const world = World.shared();
const CHECKS = [{ name: 'test', run: 'test ! -e broken' }];

/** A repository on `topic`, one commit past main. */
function branched(files: Record<string, string> = { 'new.txt': 'one\n' }) {
  const repo = makeRepo();
  git(repo, 'switch', '--create', 'topic');
  commitFiles(repo, files);
  return repo;
}

async function verify(repo: string, args: string[] = [], scenario: Scenario = {}) {
  const settings = { checks: CHECKS, ...scenario.config };
  const { config, agent } = world.arrange({ ...scenario, repo, config: settings });
  const ran = await world.cli(['verify', ...args, '--config', config, '--json'], { cwd: repo });
  return {
    exitCode: ran.exitCode,
    stderr: ran.stderr,
    agent,
    status: JSON.parse(ran.stdout) as RunStatus,
  };
}

test('a sound change passes with no agent, and leaves nothing behind', async () => {
  const repo = branched();
  writeFiles(repo, { 'untracked.txt': 'two\n' });
  const before = userState(repo);
  const { exitCode, status, stderr } = await verify(repo, [], { config: { agent: 'missing' } });

  expect(status).toMatchObject({
    state: 'done',
    commit: null,
    worktree: null,
    base: git(repo, 'rev-parse', 'HEAD'),
    verifies: { label: 'your uncommitted changes', passed: true },
    verification: { checks: [{ name: 'test', outcome: 'passed' }] },
    proof: { grade: 'tested' },
    result: { verified: true, stat: { files: 1 } },
  });
  expect(exitCode).toBe(0);
  expect(stderr).not.toMatch(/agent/i);
  expect(userState(repo)).toEqual(before);
  expect(git(repo, 'branch', '--list', 'quintet/*')).toBe('');
  for (const name of ['work', 'verify']) {
    expect(existsSync(path.join(world.home, 'runs', status.id, name))).toBe(false);
  }
  expect((await world.cli(['diff', status.id])).stdout).toContain('+two');
  expect((await world.client.list()).map(({ id }) => id)).toContain(status.id);
});

test('a check that the change breaks is exit 1, also from `wait`', async () => {
  const { exitCode, status } = await verify(branched({ broken: '' }), ['topic']);
  expect(status).toMatchObject({
    state: 'done',
    verifies: { label: 'topic since it left main', objections: ['test failed.'] },
    result: { verified: false },
  });
  expect(exitCode).toBe(1);
  expect((await world.cli(['wait', status.id])).exitCode).toBe(1);
});

test.each([
  ['a check that was red already', { checks: [{ name: 'test', run: 'false' }] }],
  ['a check that cannot run', { checks: [{ name: 'test', run: 'no-such-program' }] }],
  ['a set-up that fails', { setup: ['false'] }],
])('%s is exit 1, and no gate', async (_name, config) => {
  const { exitCode, status } = await verify(branched(), [], { config });
  expect(status).toMatchObject({ state: 'done', result: { verified: false } });
  expect(exitCode).toBe(1);
});

test('with no check it passes and says so, unless a grade is required', async () => {
  const [repo, config] = [branched(), { checks: undefined }];
  const plain = await verify(repo, [], { config });
  expect([plain.exitCode, plain.status.proof?.grade]).toEqual([0, 'unchecked']);
  expect(plain.stderr).toContain('NOTHING WAS TESTED');
  expect((await verify(repo, ['--require', 'tested'], { config })).exitCode).toBe(1);
});
