// What happens to a repository under a run, and the names and the git that a run needs.
import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { describeWith } from '../../checks/support.js';
import { shell } from '../../git/support.js';
import { changedFiles, commitFiles, git, makeRepo, userState } from '../../support/repo.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const atThePlan = { yes: false };

function onTopic(): string {
  const repo = makeRepo();
  git(repo, 'switch', '--create', 'topic');
  commitFiles(repo, { 'topic.txt': 'topic\n' });
  return repo;
}

function dropTopic(repo: string): void {
  git(repo, 'switch', 'main');
  git(repo, 'branch', '--delete', '--force', 'topic');
  git(repo, 'reflog', 'expire', '--expire=now', '--all');
  git(repo, 'gc', '--prune=now');
}

test('a run outlives the branch that it started from, and a gc', async () => {
  const { id, repo, wait } = await world.run({ repo: onTopic(), request: atThePlan });
  dropTopic(repo);
  await world.client.approve(id);
  const status = await wait();
  expect(standing(status)).toBe('done');
  expect(git(repo, 'show', `${status.commit}:topic.txt`)).toBe('topic');
});

test('a base that is gone all the same is named, and nothing says that the work is kept', async () => {
  const { id, repo, wait, answer } = await world.run({ repo: onTopic(), request: atThePlan });
  git(repo, 'update-ref', '-d', `refs/quintet/${id}/base`);
  dropTopic(repo);
  await world.client.approve(id);
  expect((await wait()).gates).toMatchObject([
    { kind: 'host', text: expect.stringContaining('started from is no longer in') },
  ]);
  await answer('abort');
  const { stdout } = await world.cli(['status', id]);
  expect(stdout).toContain('git fetch CLONE');
  expect(stdout).not.toContain('is kept');
});

test('a run waits for a repository that has moved, and goes on through a link', async () => {
  const { id, repo, wait, answer, agent } = await world.run({ request: atThePlan });
  renameSync(repo, `${repo}-moved`);
  await world.client.approve(id);
  expect((await wait()).gates).toMatchObject([
    { kind: 'host', text: expect.stringContaining(`ln -s NEW_PLACE ${repo}`) },
  ]);
  expect(agent.calls('implementer')).toEqual([]);
  symlinkSync(`${repo}-moved`, repo);
  expect(changedFiles(repo, (await answer('retry')).commit)).toEqual(['change.txt']);
});

describe('the setting `branch`', () => {
  test("names a lead's branch and its sub-issues'", async () => {
    const { id, status, repo } = await world.run({
      config: { branch: 'feat/{id}' },
      graph: [{ key: 'a' }],
    });
    expect(status).toMatchObject({ state: 'done', branch: `feat/${id}` });
    expect(git(repo, 'branch', '--format=%(refname:short)').split('\n')).toEqual([
      `feat/${id}`,
      `feat/${id}.a`,
      'main',
    ]);
  });

  test.each([
    ['feat/x', /branch.*\{id\}/],
    ['feat/{slug}-{id}', /one placeholder/],
    [{ id: null }, /in quotes/],
    ['a b/{id}', /Git takes no branch named "a b\//],
    ['feat//{id}', /Git takes no branch/],
    ['-{id}', /Git takes no branch/],
    ['{id}.lock', /Git takes no branch/],
    ['main/{id}', /A branch named "main" keeps git/],
  ])('refuses %j', async (branch, said) => {
    await expect(world.start({ config: { branch } })).rejects.toThrow(said);
  });
});

test('a git that is too old is refused at the start, and by doctor', async () => {
  const git =
    '#!/bin/sh\ncase "$*" in *--version) echo git version 2.34.1;; *) exec /usr/bin/git "$@";; esac\n';
  const env = { PATH: `${writeFiles(scratchDir(), { git })}${path.delimiter}${world.env.PATH}` };
  const said = /2\.34\.1, which is too old\. Install git 2\.38/;
  await expect(world.start({}, world.clientWith(env))).rejects.toThrow(said);
  const { repo, config } = world.arrange();
  const doctor = await world.cli(['doctor', '--repo', repo, '--config', config], { env });
  expect(doctor).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(said) });
});

test('the run of a deleted repository can be closed, and its files are set aside', async () => {
  const { id, repo, status } = await world.run();
  rmSync(repo, { recursive: true });
  expect((await world.cli(['diff', id])).stderr).toContain('no longer at');
  const { exitCode, stdout } = await world.cli(['close', id, '--yes']);
  expect(exitCode).toBe(0);
  expect(existsSync(status.worktree!)).toBe(false);
  const [, aside] = /now at (.+), because its repository is gone/.exec(stdout)!;
  expect(readFileSync(path.join(aside!, 'change.txt'), 'utf8')).toContain('1');
});

describe("a person's work in the checkout", () => {
  const WORK = 'git switch -qc idea; git commit -q --allow-empty -m Idea; git switch -q -';
  const refsIn = (text: string) => text.match(/refs\/quintet\/[\w./-]+\w/g) ?? [];
  const subjects = (repo: string, text: string) =>
    refsIn(text).map((ref) => git(repo, 'for-each-ref', '--format=%(subject)', ref));

  test('outlives `close`, which says where it is', async () => {
    const { id, repo, status } = await world.run();
    shell(status.worktree!, `git stash -qm Later; ${WORK}; echo mine > notes.txt`);
    const { stdout } = await world.cli(['close', id, '--yes']);
    expect(subjects(repo, stdout)).toEqual(
      expect.arrayContaining([
        'Idea',
        expect.stringMatching(/^On .*: Later$/),
        'Edits made before closing',
      ]),
    );
    expect(git(repo, 'show', `refs/quintet/${id}/work:notes.txt`)).toBe('mine');
  });

  test('outlives the next turn and `close: auto`', async () => {
    const { id, repo, status, wait } = await world.run({
      config: { close: 'auto' },
      request: atThePlan,
    });
    shell(status.worktree!, `${WORK}; touch mine; git add mine; git commit -qm Mine`);
    await world.client.approve(id);
    const { warnings, commit } = await wait();
    expect(subjects(repo, warnings.join(' '))).toEqual(expect.arrayContaining(['Mine', 'Idea']));
    expect(changedFiles(repo, commit)).toEqual(['change.txt', 'mine']);
  });
});

// git-crypt 0.7 shows a file of under 23 bytes as empty in any diff.
describeWith('git-crypt', () => {
  test('works for agents, the reviewer, hooks and the commit', async () => {
    const repo = makeRepo();
    shell(repo, 'git-crypt init');
    commitFiles(repo, { '.gitattributes': '*.key filter=git-crypt diff=git-crypt\n' });
    git(repo, 'config', 'diff.git-crypt.cachetextconv', 'true');
    commitFiles(repo, { 'a.key': 'old secret, of some length\n' });
    writeFiles(repo, { '.git/hooks/pre-commit': '#!/bin/sh\ntouch a.key; git diff --quiet\n' });
    const before = userState(repo);
    const sh =
      'echo new secret, of some length > a.key; git diff > "$STAGE/diff" 2>&1; rm -r .git/git-crypt';
    const { status, agent } = await world.run({ repo, script: { implementer: [{ sh }] } });

    expect(status).toMatchObject({ state: 'done', round: 1 });
    expect(agent.read('diff')).toContain('+new secret, of some length');
    expect(agent.prompt('reviewer')).toContain(
      '-old secret, of some length\n+new secret, of some length',
    );
    expect(git(repo, 'cat-file', 'blob', `${status.commit}:a.key`)).toContain('GITCRYPT');
    expect(git(repo, 'cat-file', '--filters', `${status.commit}:a.key`)).toBe(
      'new secret, of some length',
    );
    expect(userState(repo)).toEqual(before);
  });
});

test("a filter finds its key by a path into the checkout's .git", async () => {
  const repo = writeFiles(makeRepo(), { '.git/vault/run': '#!/bin/sh\ntr a-z n-za-m\n' });
  for (const way of ['clean', 'smudge']) {
    git(repo, 'config', `filter.vault.${way}`, '.git/vault/run');
  }
  git(repo, 'config', 'filter.vault.required', 'true');
  commitFiles(repo, { '.gitattributes': '*.txt filter=vault\n', 'a.txt': 'abc\n' });
  const script = { implementer: [{ sh: 'grep abc a.txt > b.txt' }] };
  const { status } = await world.run({ repo, script });
  expect(git(repo, 'cat-file', 'blob', `${status.commit}:b.txt`)).toBe('nop');
});
