// What `quintet verify` judges, on real git.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { InputError } from '../../src/domain/errors.js';
import { gitIn } from '../../src/git/git.js';
import { verifyTarget } from '../../src/request/repository/verify-target.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const repo = makeRepo();
const first = git(repo, 'rev-parse', 'HEAD');
const second = commitFiles(repo, { 'a.txt': '' });
git(repo, 'switch', '--create', 'payments');
const middle = commitFiles(repo, { 'b.txt': '' });
const tip = commitFiles(repo, { 'c.txt': '' });
git(repo, 'switch', 'main');
const third = commitFiles(repo, { 'd.txt': '' });

async function ends(dir: string, ref?: string, base?: string) {
  const { from, to } = await verifyTarget(gitIn(dir, { env: scratchEnv() }), ref, base);
  return [from, to.commit];
}

async function refusal(...given: Parameters<typeof ends>) {
  const error = await ends(...given).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return (error as Error).message;
}

function clone(...options: string[]): string {
  const dir = path.join(scratchDir(), 'clone');
  git(repo, 'clone', ...options, `file://${repo}`, dir);
  return dir;
}

test.each([
  ['payments', undefined, [second, tip]],
  ['payments', middle, [middle, tip]],
  ['main..payments', undefined, [second, tip]],
  ['main...payments', undefined, [second, tip]],
  [second, undefined, [first, second]],
  ['HEAD', undefined, [second, third]],
  [undefined, undefined, [second, third]],
  [undefined, first, [first, third]],
])('%s with the base %s', async (ref, base, expected) => {
  expect(await ends(repo, ref, base)).toEqual(expected);
});

test.each([
  ['paymnets', undefined, 'Did you mean payments?'],
  ['payments', 'mian', '"mian" is no branch'],
  ['main..gone', undefined, '"gone" is no branch'],
  ['main..payments', 'main', 'Leave out --base'],
  ['payments..payments', undefined, 'no commit in'],
  ['the login fix', undefined, '--task'],
  ['#57', undefined, 'verify --pr 57'],
  [first, undefined, 'no parent'],
])('%s with the base %s is refused', async (ref, base, mend) => {
  expect(await refusal(repo, ref, base)).toContain(mend);
});

test('with no name it is the uncommitted change, or else the branch', async () => {
  const dir = writeFiles(clone('--branch', 'payments'), { 'quintet.yaml': '' });
  expect(await ends(dir)).toEqual([second, tip]);
  writeFiles(dir, { 'untracked.js': '' });
  expect((await ends(dir))[0]).toBe(tip);
  expect((await ends(dir, undefined, 'main'))[0]).toBe(second);
});

test('on main, it is what has not been pushed', async () => {
  const dir = clone('--config', 'user.name=Test', '--config', 'user.email=user@example.com');
  commitFiles(dir, { 'e.txt': '' });
  const last = commitFiles(dir, { 'f.txt': '' });
  expect(await ends(dir)).toEqual([third, last]);
});

test('a shallow clone is told how to fetch more, and that mends it', async () => {
  const alone = clone('--depth=1', '--branch', 'payments');
  const all = clone('--depth=1', '--no-single-branch', '--branch', 'payments');
  for (const [dir, base] of [[alone], [alone, 'main'], [all], [clone('--depth=1')]]) {
    expect(await refusal(dir!, undefined, base)).toContain('git fetch --unshallow');
  }
  git(alone, 'fetch', '--unshallow', 'origin', '+refs/heads/*:refs/remotes/origin/*');
  expect(await ends(alone, undefined, 'main')).toEqual([second, tip]);
  expect(await ends(alone)).toEqual([second, tip]);
});
