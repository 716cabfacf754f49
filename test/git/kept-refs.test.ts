// What a person makes in a checkout's own .git outlives the checkout.
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { checkOut, shell } from './support.js';

const commit = (subject: string) => `git commit -q --allow-empty -m ${subject}`;

/** "name: subject" of each ref that is kept. */
function kept(repo: string): string[] {
  const format = '--format=%(refname:lstrip=5): %(subject)';
  return git(repo, 'for-each-ref', format, 'refs/quintet/run/kept')
    .split('\n')
    .filter(Boolean)
    .sort();
}

const MAKE_ALL = [
  'git switch -qc try/this',
  commit('Branch'),
  'git tag -am Tag v1',
  'echo 1 > README.md; git stash -qm First; echo 2 > new; git stash -qum Second',
  'git switch -q quintet/run',
  commit('Run'),
  'git switch -q --detach HEAD~',
  commit('Detached'),
].join('; ');
const ALL = [
  'HEAD: Detached',
  'HEAD: Run',
  'heads/try/this: Branch',
  'stash: On try/this: First',
  'stash: On try/this: Second',
  'tags/v1: Tag',
];

type Scene = Awaited<ReturnType<typeof checkOut>>;

describe('branches, tags, stashes and commits outlive', () => {
  const endings: Record<string, (scene: Scene) => Promise<void>> = {
    'a removal': ({ work }) => work().remove(),
    'a rebuild': ({ build }) => build(),
    'a reset, and then a removal': async ({ work, base }) => {
      await work().restore(base.commit, base.commit);
      await work().remove();
    },
    'a gc in the checkout': ({ work, dir }) => (shell(dir, 'git gc -q'), work().remove()),
  };
  test.each(Object.entries(endings))('%s', async (_, end) => {
    const repo = makeRepo();
    const scene = await checkOut(repo);
    shell(scene.dir, MAKE_ALL);
    await end(scene);
    git(repo, 'gc', '--prune=now');
    expect(kept(repo)).toEqual(ALL);
    expect(scene.work().notices.take().join()).toMatch(
      /refs\/quintet\/run\/kept\/\w{7}\/heads\/try/,
    );
  });
});

test("the user's own refs are not kept, whatever has become of them", async () => {
  const repo = makeRepo();
  shell(repo, `git switch -qc gone; ${commit('Gone')}; git tag old; git switch -q main`);
  const { work, dir } = await checkOut(repo);
  shell(dir, `git switch -qc mine; ${commit('Mine')}; git switch -q --detach main`);
  shell(repo, `${commit('Later')}; git branch -D gone; git tag -d old`);
  shell(repo, 'git reflog expire --expire=now --all; git gc -q --prune=now');
  await work().remove();
  expect(kept(repo)).toEqual(['heads/mine: Mine']);
});

test('a checkout in which nothing was made goes without a word', async () => {
  const { work, turn } = await checkOut(makeRepo());
  await turn('touch new; git add new');
  await work().close('Closing');
  expect(work().notices.take()).toEqual([]);
});

test("a submodule's branch is kept", async () => {
  const [repo, library] = [makeRepo(), makeRepo()];
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib');
  commitFiles(repo, {});
  const { work, dir } = await checkOut(repo);
  const as = '-c user.name=A -c user.email=a@b';
  shell(
    `${dir}/lib`,
    `git switch -qc fix; git ${as} commit -q --allow-empty -m Fix; git switch -q --detach HEAD~`,
  );
  await work().close('Closing');
  expect(kept(repo)).toEqual(['submodule/heads/fix: Fix']);
});

test('what cannot be copied is set aside', async () => {
  const { work, dir } = await checkOut(makeRepo());
  shell(dir, `git switch -qc mine; ${commit('Mine')}; echo junk > .git/HEAD`);
  await work().remove();
  const [aside] = readdirSync(work().setAside);
  expect(work().notices.take()).toEqual([expect.stringContaining(aside!)]);
  expect(readdirSync(path.join(work().setAside, aside!, 'refs/heads'))).toContain('mine');
});

test('a rebuild sets aside files that it can no longer save', async () => {
  const { work, dir, build } = await checkOut(makeRepo());
  shell(dir, 'echo mine > notes.txt');
  rmSync(work().stateDir, { recursive: true });
  await build();
  expect(shell(work().setAside, 'cat */notes.txt')).toBe('mine');
});
