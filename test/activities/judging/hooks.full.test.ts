// Hooks that edit, and hooks that refuse what no agent can mend.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { changedFiles, git, makeRepo } from '../../support/repo.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();

const withHook = (name: string, body: string, repo = makeRepo({ BUILD: '1\n' })) =>
  writeFiles(repo, { [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` });

const RAISE = 'echo $(($(cat BUILD) + 1)) > BUILD; git add BUILD';

describe('one commit of a judged tree comes of a hook that', () => {
  const fix = (text: string) =>
    `grep -q ${text} change.txt || { echo ${text} >> change.txt; touch junk; exit 1; }`;
  test.each([
    [
      'fixes a file and exits 1, twice',
      'pre-commit',
      `${fix('one')}\n${fix('two')}`,
      'change.txt',
      /one\ntwo$/,
    ],
    ['raises a build number', 'pre-commit', RAISE, 'BUILD', /^2$/],
    ['does both', 'pre-commit', `${fix('one')}\n${RAISE}`, 'BUILD', /^2$/],
    [
      'raises it in a commit of its own',
      'post-commit',
      `${RAISE}; git -c core.hooksPath=/dev/null commit -qm Build`,
      'BUILD',
      /^2$/,
    ],
  ])('%s', async (_, name, body, file, text) => {
    const { id, status, repo, agent } = await world.run({
      repo: withHook(name, body),
      config: { limits: { rounds: 1 } },
      script: { implementer: [{ output: { commitMessage: 'feat: add it' } }] },
    });
    expect(standing(status)).toBe('done');
    expect(agent.roles().slice(2)).toEqual(['implementer', 'reviewer', 'reviewer']);
    const { verification } = (await world.client.show(id)).rounds.at(-1)!;
    const tree = git(repo, 'rev-parse', `${status.commit}^{tree}`);
    expect(verification?.tree).toBe(tree);
    expect(agent.prompt('reviewer', 1)).toContain(`+++ b/${file}`);
    expect(git(repo, 'log', '--format=%s', `main..${status.branch}`)).toBe('feat: add it');
    expect(git(repo, 'show', `${status.commit}:${file}`)).toMatch(text);
    expect(changedFiles(repo, status.commit)).not.toContain('junk');
  });
});

test("a hook's edit that breaks a check is not committed", async () => {
  const { status, repo } = await world.run({
    repo: withHook('pre-commit', RAISE),
    config: { limits: { rounds: 1 }, checks: [{ name: 'test', run: 'grep -q 1 BUILD' }] },
  });
  expect(standing(status)).toBe('stuck');
  expect(git(repo, 'branch', '--list', status.branch)).toBe('');
});

test('sub-issues get past a hook that raises a build number', async () => {
  const { status, repo } = await world.run({
    repo: withHook('pre-commit', RAISE),
    graph: [{ key: 'a' }, { key: 'b' }],
  });
  expect(status).toMatchObject({ state: 'done', result: { verified: true } });
  expect(git(repo, 'rev-list', '--count', `main..${status.branch}`)).toBe('2');
  expect(git(repo, 'show', `${status.commit}:BUILD`)).toBe('3');
});

test("a hook's `git add --all` brings in no copy, and rewrites no untouched file", async () => {
  const repo = makeRepo({ 'old.txt': 'a\r\n', '.gitignore': '.env\n' });
  git(
    writeFiles(repo, { '.gitattributes': '*.txt text\n', '.env': 'KEY=1' }),
    'add',
    '.gitattributes',
  );
  git(repo, 'commit', '--message=Attributes');
  const { status, agent } = await world.run({
    repo: withHook('pre-commit', 'touch -t 203001010000 old.txt; git add --all --force', repo),
    config: { copy: ['.env'] },
  });
  expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
  expect(agent.calls('reviewer')).toHaveLength(1);
  expect(status.warnings).toEqual([expect.stringContaining('left out: .env')]);
});

test('edits made while a hook changes files are kept', async () => {
  const id = 'edited-in-hook';
  // The hook stands in for the person, so it must reach the work checkout.
  const work = `'${world.home}/runs/${id}/work'`;
  const repo = withHook(
    'pre-commit',
    `echo mine > ${work}/mine.txt; echo 2 > BUILD; git add BUILD`,
  );
  const { status } = await world.run({
    repo,
    request: { id },
    config: { sandbox: { mode: 'off' } },
  });
  expect(changedFiles(repo, status.commit)).toEqual(['BUILD', 'change.txt', 'mine.txt']);
});

describe("a hook that refuses the branch's name", () => {
  const unless = (name: string) =>
    `case ${name} in *feat/*) ;; *) echo "Use feat/" >&2; exit 1;; esac`;
  test.each([
    ['pre-commit', unless('$(git rev-parse --abbrev-ref HEAD)')],
    ['commit-msg', unless('$(git branch --show-current)')],
    ['reference-transaction', `[ $1 = prepared ] || exit 0\n${unless('$(cat)')}`],
  ])('as %s opens a gate, at which the branch can be renamed', async (name, body) => {
    const { status, agent, answer, repo } = await world.run({ repo: withHook(name, body) });
    const gate = { kind: 'stuck', text: expect.stringMatching(/branch: "feat[^]*Use feat\//) };
    expect(status).toMatchObject({ round: 1, gates: [gate] });
    expect((await answer('rename', 'feat/a b')).gates[0]?.text).toContain('Git takes no branch');

    expect(standing(await answer('rename', 'feat'))).toBe('stuck');
    const done = await answer('rename', 'feat/mine');
    expect(done).toMatchObject({ state: 'done', branch: 'feat/mine', warnings: [] });
    expect(git(repo, 'rev-parse', 'feat/mine')).toBe(done.commit);
    expect(agent.calls()).toHaveLength(4);
  });

  test('is told from one that looks at the branch, and refuses the change', async () => {
    const body = 'echo "On branch $(git branch --show-current)"; ! grep -s 1 change.txt';
    const { status } = await world.run({ repo: withHook('pre-commit', body) });
    expect(status).toMatchObject({ state: 'done', round: 2 });
  });
});

test.each(['true', 'date +%N > change.txt'])(
  'a gate shows what a hook said twice, after `%s`',
  async (sh) => {
    const { status } = await world.run({
      repo: withHook('pre-commit', 'echo Sign the agreement; exit 1'),
      script: { implementer: [{}, { sh }] },
    });
    expect(status.round).toBe(2);
    expect(status.gates[0]?.text).toContain('Sign the agreement');
  },
);

test('a set-up that fails before the commit is named, and costs no round', async () => {
  const down = path.join(scratchDir(), 'down');
  const { id, wait, answer, agent } = await world.run({
    config: { setup: `if [ -e ${down} ]; then echo Registry is down; exit 1; fi` },
    request: { stopIf: ['Anything'] },
  });
  // A resumed run makes its verify checkout anew.
  await world.client.cancel(id);
  writeFiles(path.dirname(down), { down: '' });
  await world.client.resume(id);
  await wait();
  await world.client.clear(id, 'sc-1', 'Go on');
  expect((await wait()).gates).toMatchObject([
    { kind: 'stuck', text: expect.stringMatching(/set-up failed[^]*Registry is down/) },
  ]);
  rmSync(down);
  expect(await answer('continue')).toMatchObject({ state: 'done', round: 1 });
  expect(agent.calls()).toHaveLength(4);
});
