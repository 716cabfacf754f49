// What the text of a review names, on real git.
import { expect, test } from '@jest/globals';
import { InputError } from '../../src/domain/errors.js';
import { gitIn } from '../../src/git/git.js';
import { reviewTarget } from '../../src/request/repository/review-target.js';
import { connect, repoFor } from '../mcp/support.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchEnv, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const repo = makeRepo({ 'api/src/auth.ts': '' });
git(repo, 'remote', 'add', 'origin', '/nowhere');
git(repo, 'remote', 'add', 'fork', '/nowhere');
git(repo, 'switch', '--create', 'payments');
const tip = commitFiles(repo, { 'new.txt': 'one\n' });
git(repo, 'update-ref', 'refs/remotes/origin/fetched', tip);
git(repo, 'update-ref', 'refs/remotes/fork/theirs', tip);
writeFiles(repo, { 'untracked.ts': '' });
const target = (text: string) => reviewTarget(gitIn(repo, { env: scratchEnv() }), text);

test.each([
  ['origin/not-fetched', 'git fetch origin not-fetched'],
  ['main..fork/gone', 'git fetch fork gone'],
  ['gone...main', '"gone" is no branch'],
  ['origin/not-fetched, for security', 'Give the name alone'],
  ['main..payments for security', 'Give the name alone'],
  ['feature/login', 'is no branch'],
  ['fix-login', 'is no branch'],
  ['v1.2.0', 'is no branch'],
  ['HEAD~40', 'is no branch'],
  ['1a2b3c4', 'is no branch'],
  ['deadbeef', 'is no branch'],
  ['develop', 'is no branch'],
  ['paymnets', 'Did you mean payments?'],
  ['theirs', 'Did you mean fork/theirs?'],
  ['src/auht.ts', 'commit or file'],
  ['feature/größe', 'is no branch'],
  ['#57', '--pr 57'],
  ['https://github.invalid/acme/app/pull/57', '--pr 57'],
])('%s is refused', async (text, mend) => {
  const error = await target(text).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect((error as Error).message).toContain(mend);
});

test.each([
  'The current change',
  'Is the read/write split in origin/main kept?',
  'Hmm... is this safe?',
  'Thoughts?',
  'セキュリティを確認して',
  'api/src/auth.ts',
  './src/',
  'auth.ts:12',
  'untracked.ts',
  `${repo}/api`,
])('"%s" is about the current change', async (text) => {
  expect((await target(text)).label).toMatch(/^your uncommitted changes/);
});

test('a plain word is what to look for, and the person is told so', async () => {
  expect((await target('security')).label).toMatch(/^your uncommitted.*"security" names no branch/);
});

test.each(['payments', 'origin/fetched', 'fetched', tip.slice(0, 7), 'main..fetched', 'main..'])(
  '%s is that change',
  async (text) => expect((await target(text)).to.commit).toBe(tip),
);

test('the CLI and MCP refuse it too', async () => {
  const world = World.shared();
  const { repo: cwd } = repoFor(world);
  const { exitCode, stderr } = await world.cli(['team', 'review', 'maim'], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Did you mean main?')]);
  const { call } = await connect(world, { forms: false, cwd });
  await expect(call('start_team', { template: 'review', task: 'origin/gone' })).rejects.toThrow(
    '"origin/gone" is no branch',
  );
});

test('--focus reaches the request', async () => {
  const world = World.shared();
  const { repo: cwd } = repoFor(world);
  const { exitCode, stderr } = await world.cli(['debug', 'It hangs', '--focus', 'locks'], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--focus is for a review')]);
});
