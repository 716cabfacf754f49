// What happens to a repository under a run, and the names and the git that a run needs.
import { renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { changedFiles, commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';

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
    '#!/bin/sh\ncase "$*" in *\\ version) echo git version 2.34.1;; *) exec /usr/bin/git "$@";; esac\n';
  const env = { PATH: `${writeFiles(scratchDir(), { git })}${path.delimiter}${world.env.PATH}` };
  const said = /2\.34\.1, which is too old\. Install git 2\.38/;
  await expect(world.start({}, world.clientWith(env))).rejects.toThrow(said);
  const { repo, config } = world.arrange();
  const doctor = await world.cli(['doctor', '--repo', repo, '--config', config], { env });
  expect(doctor).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(said) });
});
