// Simple-git's typed calls run git's porcelain, and the shortcuts skip git. Neither may change an answer.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunSpec } from '../../src/domain/run/spec.js';
import { moveBranch } from '../../src/git/branches.js';
import { Repository } from '../../src/git/repository.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { checkOut, shell } from './support.js';

const open = (root: string) =>
  new Repository({ root, gitDir: path.join(root, '.git'), startDir: '.' }, scratchEnv());

test("a change's size depends neither on file names nor on the user's settings", async () => {
  const root = makeRepo({ old: 'kept\n'.repeat(9) });
  const base = git(root, 'rev-parse', 'HEAD');
  git(root, 'mv', 'old', 'new');
  const head = commitFiles(root, { '7 files changed': 'a\n', 'a\nb | 3': 'b\n', 'README.md': '' });
  const settings = { 'diff.orderFile': 'gone', 'diff.renames': 'false', 'color.ui': 'always' };
  for (const setting of Object.entries(settings)) git(root, 'config', ...setting);
  expect(await open(root).diffStat(base, head)).toEqual({ files: 4, insertions: 2, deletions: 1 });
  expect(await open(root).diffStat(head, head)).toEqual({ files: 0, insertions: 0, deletions: 0 });
});

test('recent subjects are whole, and start at the given commit', async () => {
  const root = makeRepo();
  const from = commitFiles(root, {}, 'fix: però ò no\n\nA body');
  commitFiles(root, {}, 'Later');
  expect(await open(root).recentSubjects(from)).toEqual(['fix: però ò no', 'Start']);
});

test('a typed call that fails in silence is an error, unless its exit code is allowed', async () => {
  const typed = open(makeRepo()).git;
  const args = ['--quiet', '--verify', 'nothing'];
  await expect(typed.revparse(args)).rejects.toThrow('git rev-parse failed: exit code 1');
  expect(await typed.with({ allow: [1] }).revparse(args)).toBe('');
});

test('a command that is given empty input sees its end', async () => {
  const root = makeRepo();
  const tree = await open(root).git(['mktree'], { input: '' });
  expect(git(root, 'cat-file', '-s', tree)).toBe('0');
});

test("a run's first commit does not replace a branch that has appeared meanwhile", async () => {
  const root = makeRepo();
  git(root, 'branch', 'taken');
  const commit = commitFiles(root, {}, 'Ours');
  const move = (branch: string) =>
    moveBranch(open(root), { id: 'run', branch, repo: {} } as RunSpec, commit, null);
  await expect(move('taken')).rejects.toThrow('already holds other work');
  await move('free');
  await move('free');
  expect(git(root, 'rev-parse', 'free')).toBe(commit);
});

test("the user's own excludes file counts in a checkout", async () => {
  const root = makeRepo();
  const folder = writeFiles(scratchDir(), { ignore: '*.swp\n' });
  git(root, 'config', 'core.excludesFile', path.join(folder, 'ignore'));
  expect(await (await checkOut(root)).turn('touch a a.swp')).toEqual(['A a']);
});

test.each(['git tag v1', 'git tag v1; git pack-refs --all'])('a tag is kept: %s', async (line) => {
  const root = makeRepo();
  const { work, dir } = await checkOut(root);
  shell(dir, line);
  await work().remove();
  expect(git(root, 'for-each-ref', 'refs/quintet/run/kept')).toMatch(/\/tags\/v1$/);
});
