// Comparing a branch with its target, and moving the target, on real git.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { planReplay } from '../../src/activities/branch/replay.js';
import { listCommits, requireTip } from '../../src/git/history/commits.js';
import { compareBranches, newMarkers } from '../../src/git/history/compare.js';
import { fastForward } from '../../src/git/history/fast-forward.js';
import { Repository } from '../../src/git/repository.js';
import { commitOn, tipOf } from '../branch/support.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

/** `main` has two commits, and `topic` two more. */
function arrange() {
  const dir = makeRepo();
  const base = commitFiles(dir, { 'base.txt': 'Base\n' }, 'Base');
  git(dir, 'switch', '--create', 'topic');
  commitFiles(dir, { 'README.md': 'Topic\n' }, 'One');
  const head = commitFiles(dir, { 'new.txt': 'New\n' }, 'Two');
  git(dir, 'switch', 'main');
  const repo = new Repository(
    { root: dir, gitDir: path.join(dir, '.git'), startDir: '.' },
    scratchEnv(),
  );
  async function compare() {
    const [topic, tip] = await Promise.all([requireTip(repo, 'topic'), requireTip(repo, 'main')]);
    return { tip, ...(await compareBranches(repo, { first: 'run', base }, topic, tip)) };
  }
  return {
    dir,
    repo,
    base,
    head,
    compare,
    forward: () => fastForward(repo, 'main', { from: base, to: head }),
  };
}

const squash = (dir: string) => (git(dir, 'merge', '--squash', 'topic'), commitFiles(dir, {}));
const edit = (dir: string) => commitFiles(dir, { 'README.md': 'Main\n' });
const other = (dir: string) => commitFiles(dir, { 'other.txt': 'Other\n' });
const pick = (dir: string) => git(dir, 'cherry-pick', 'main..topic');

describe('what a branch would bring', () => {
  test.each([
    ['untouched', [], false, []],
    ['moved on', [other], false, []],
    ['edited alike', [edit], false, ['README.md']],
    ['merged', [other, (dir: string) => git(dir, 'merge', '--no-edit', 'topic'), edit], true, []],
    ['squashed', [other, squash], true, []],
    ['squashed, and edited', [other, squash, edit], true, ['README.md']],
    ['cherry-picked, and edited', [other, pick, edit], true, []],
  ])('to a target that was %s', async (_name, steps, contained, conflicts) => {
    const { dir, compare } = arrange();
    for (const step of steps) step(dir);
    expect(await compare()).toMatchObject({ contained, conflicts });
  });

  test('a commit that the target has dropped does not come back', async () => {
    const { dir, repo, compare } = arrange();
    git(dir, 'reset', '--hard', 'HEAD^');
    expect(await repo.filesIn((await compare()).tree)).toEqual(['README.md', 'new.txt']);
  });

  test('a merge of the target into it leaves no commit', async () => {
    const { dir, repo, compare } = arrange();
    other(dir);
    git(dir, 'switch', 'topic');
    git(dir, 'merge', '--no-edit', 'main');
    const { fork, tip, tree } = await compare();
    const commits = await listCommits(repo, '--first-parent', `${fork}..topic`);
    const planned = await planReplay(repo, commits, { fork, tip, whole: tree });
    expect(planned.map(({ message }) => message)).toEqual(['One', 'Two']);
    expect(await repo.changedPaths(tip.tree, planned[0]!.tree)).toEqual(['README.md']);
    expect(planned[1]!.tree).toBe(tipOf(dir, 'topic^{tree}'));
  });

  test('only new conflict markers count', async () => {
    const { dir, repo } = arrange();
    const marked = '<<<<<<< ours\n=======\n>>>>>>> theirs\n';
    const from = commitFiles(dir, { kept: marked, mended: marked });
    const to = commitFiles(dir, { kept: `${marked}More\n`, mended: '', half: '>>>>>>> theirs\n' });
    expect(await newMarkers(repo, from, to)).toEqual(['half']);
  });
});

describe('a fast-forward', () => {
  test('keeps other edits, staged or not, and can be repeated', async () => {
    const { dir, head, forward } = arrange();
    git(writeFiles(dir, { 'staged.txt': 'Staged\n' }), 'add', '--all');
    writeFiles(dir, { 'base.txt': 'Edited\n', 'draft.txt': 'Draft\n' });
    const { status } = userState(dir);
    expect([await forward(), await forward()]).toEqual([{ kind: 'done' }, { kind: 'done' }]);
    expect([tipOf(dir, 'HEAD'), userState(dir).status]).toEqual([head, status]);
    expect(readFileSync(path.join(dir, 'new.txt'), 'utf8')).toBe('New\n');
  });

  test.each([
    ['nowhere', false],
    ['in another worktree', true],
  ])('moves a branch that is checked out %s', async (_name, linked) => {
    const { dir, base, head, forward } = arrange();
    git(dir, 'switch', '--detach');
    const elsewhere = path.join(scratchDir(), 'elsewhere');
    git(dir, 'worktree', 'add', elsewhere, linked ? 'main' : base);
    expect(await forward()).toEqual({ kind: 'done' });
    expect([tipOf(dir, 'main'), tipOf(dir, 'HEAD')]).toEqual([head, base]);
    expect(git(elsewhere, 'status', '--porcelain')).toBe('');
  });

  test.each([
    ['on', other],
    ['back', (dir: string) => git(dir, 'reset', '--hard', 'HEAD^')],
    [
      'on elsewhere',
      (dir: string) => (git(dir, 'switch', '--detach'), commitOn(dir, 'main', {}, 'On')),
    ],
  ])('leaves a branch that has moved %s', async (_name, move) => {
    const { dir, forward } = arrange();
    move(dir);
    const before = userState(dir);
    expect(await forward()).toEqual({ kind: 'moved' });
    expect(userState(dir)).toEqual(before);
  });

  const stopInRebase = (dir: string) =>
    git(dir, '-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD');

  test.each([
    ['new.txt', (dir: string) => writeFiles(dir, { 'new.txt': 'Mine\n' })],
    [
      'README.md',
      (dir: string) =>
        git(writeFiles(dir, { 'README.md': 'Mine\n' }), 'config', 'merge.autoStash', 'true'),
    ],
    ['A rebase of main', stopInRebase],
    ['index.lock', (dir: string) => writeFiles(dir, { '.git/index.lock': '' })],
  ])('names what is in the way, and changes nothing: %s', async (name, obstruct) => {
    const { dir, forward } = arrange();
    obstruct(dir);
    const { index: _index, ...before } = userState(dir);
    expect(await forward()).toEqual({ kind: 'blocked', why: expect.stringContaining(name) });
    expect(userState(dir)).toMatchObject(before);
  });
});
