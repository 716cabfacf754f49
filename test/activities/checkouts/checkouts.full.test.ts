// Repositories as people have them, and the commit that is made in them.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { identify } from '../../../src/processes/table.js';
import { changedFiles, commitFiles, git, makeRepo, userState } from '../../support/repo.js';
import { scratchDir, until, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const implementer = (sh: string) => ({ implementer: [{ sh }] });

describe('a run starts from', () => {
  const starts: Record<string, (repo: string) => string> = {
    'a subfolder': (repo) => path.join(repo, 'sub dir'),
    'a detached HEAD': (repo) => (git(repo, 'checkout', '--detach'), repo),
    'a linked worktree': (repo) => {
      const linked = path.join(scratchDir(), 'linked');
      git(repo, 'worktree', 'add', '-b', 'other', linked);
      commitFiles(linked, { 'later.txt': '' });
      return linked;
    },
    'a shallow clone': (repo) => {
      commitFiles(repo, { 'later.txt': '' });
      const clone = path.join(scratchDir(), 'clone');
      git(
        repo,
        'clone',
        '--depth=1',
        '-c',
        'user.name=A',
        '-c',
        'user.email=a@example.com',
        `file://${repo}`,
        clone,
      );
      return clone;
    },
    'a sparse checkout': (repo) => (git(repo, 'sparse-checkout', 'set', 'nothing'), repo),
  };

  test.each(Object.entries(starts))(
    '%s, at a path with spaces and any script',
    async (_, arrange) => {
      const dir = arrange(makeRepo({ 'sub dir/a.txt': 'a' }, `my "répo" 日本語 $x`));
      const before = userState(dir);
      const { status } = await world.run({
        repo: dir,
        script: implementer(`git log > /dev/null && echo b > 'sub dir/新しい *.txt'`),
      });
      expect(standing(status)).toBe('done');
      expect(git(dir, 'rev-parse', `${status.commit}^`)).toBe(git(dir, 'rev-parse', 'HEAD'));
      expect(changedFiles(dir, status.commit)).toEqual(['sub dir/新しい *.txt']);
      expect(userState(dir)).toEqual(before);
    },
  );

  test('the base that is named', async () => {
    const repo = makeRepo();
    git(repo, 'tag', '--annotate', '--message=v1', 'v1');
    commitFiles(repo, { 'later.txt': '' });
    const { status } = await world.run({ repo, request: { base: 'v1' } });
    expect(git(repo, 'rev-parse', `${status.commit}^`)).toBe(git(repo, 'rev-parse', 'v1^{commit}'));
  });
});

test('submodules are there for agents and checks, without their remote', async () => {
  const [repo, library] = [makeRepo(), makeRepo({ 'lib.txt': 'lib\n' })];
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'vendor/lib');
  commitFiles(repo, {});
  rmSync(library, { recursive: true });
  const before = userState(repo);

  const { status } = await world.run({
    repo,
    script: {
      explorer: [{ sh: 'echo spoilt > vendor/lib/lib.txt' }],
      ...implementer(
        'cp vendor/lib/lib.txt change.txt; cd vendor/lib; echo mine > lib.txt; git -c user.name=A -c user.email=a@b commit -qam mine',
      ),
    },
    config: { checks: [{ name: 'test', run: 'test -f vendor/lib/lib.txt' }] },
  });
  expect(status).toMatchObject({
    result: { verified: true },
    warnings: [
      expect.stringMatching(/explorer.*vendor\/lib/),
      expect.stringMatching(/vendor\/lib.*a patch/),
    ],
  });
  expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
  expect(git(repo, 'show', `${status.commit}:change.txt`)).toBe('lib');
  expect(userState(repo)).toEqual(before);
});

test("what set-up makes and what is copied are usable, and are no agent's change", async () => {
  const repo = writeFiles(makeRepo({ '.gitignore': '.env\ndeps/\n' }), { '.env': 'SECRET=1' });
  const before = userState(repo);
  const { status } = await world.run({
    repo,
    script: implementer('cat .env deps/x gen/made > gen/mine; echo "!.env" > .gitignore'),
    config: {
      copy: ['.env'],
      setup:
        'mkdir -p deps gen; touch deps/x gen/made; echo more >> README.md; git config core.hooksPath none',
      checks: [{ name: 'test', run: 'cat .env deps/x gen/made' }],
    },
  });
  expect(status).toMatchObject({ result: { verified: true }, warnings: [] });
  expect(changedFiles(repo, status.commit)).toEqual(['.gitignore', 'gen/mine']);
  expect(userState(repo)).toEqual(before);
});

test('a submodule that the user does without, and that is out of reach, stops nothing', async () => {
  const repo = makeRepo({ '.gitmodules': '[submodule "x"]\npath = x\nurl = /nowhere\n' });
  git(repo, 'update-index', '--add', '--cacheinfo', `160000,${git(repo, 'rev-parse', 'HEAD')},x`);
  git(repo, 'commit', '--message=Add x');
  const { status } = await world.run({ repo });
  expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
});

test('a folder in which a tool ran `git init` is committed as its files', async () => {
  const sh =
    'for d in a b; do git init -q $d; touch $d/f; done; cd b; git add f; git -c user.name=A -c user.email=a@b commit -qm f';
  const { status, repo } = await world.run({ script: implementer(sh) });
  expect(changedFiles(repo, status.commit)).toEqual(['a/f', 'b/f']);
});

test('cancelling ends a git filter that hangs', async () => {
  const [repo, dir] = [makeRepo({ '.gitattributes': '*.md filter=slow' }), scratchDir()];
  git(
    repo,
    'config',
    'filter.slow.smudge',
    `echo $$ > ${dir}/new; mv ${dir}/new ${dir}/pid; sleep 600`,
  );
  const { id } = await world.start({ repo });
  await until('the filter runs', () => existsSync(path.join(dir, 'pid')));
  expect(standing(await world.client.cancel(id))).toBe('cancelled');
  expect(identify(Number(readFileSync(path.join(dir, 'pid'), 'utf8')))).toBeUndefined();
});

test('an agent cannot push', async () => {
  const [repo, remote] = [makeRepo(), scratchDir()];
  git(remote, 'init', '--bare');
  git(repo, 'remote', 'add', 'origin', remote);
  git(repo, 'remote', 'add', 'fork', 'elsewhere');
  git(repo, 'remote', 'set-url', '--push', 'fork', `file://${remote}`);
  const { status } = await world.run({
    repo,
    script: implementer('git push origin HEAD; git push fork HEAD; touch change.txt'),
  });
  expect(standing(status)).toBe('done');
  expect(git(remote, 'for-each-ref')).toBe('');
});

describe('the commit', () => {
  const withHook = (name: string, body: string) =>
    writeFiles(makeRepo(), { [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` });

  test.each([
    ['fails', 'echo "Not round 1"; exit 1', /Not round 1/],
    ['hangs', 'sleep 600', /timed out/],
  ])('a hook that %s is a failed check', async (_, failure, told) => {
    const repo = withHook('pre-commit', `if grep -q 1 change.txt; then ${failure}; fi`);
    const { status, agent } = await world.run({ repo, config: { limits: { hooks: '3s' } } });
    expect(status).toMatchObject({ state: 'done', round: 2 });
    expect(agent.prompt('implementer', 1)).toMatch(told);
  });

  test("a hook's edits are reviewed and verified before they are committed", async () => {
    const repo = withHook('pre-commit', 'echo formatted > change.txt; git add change.txt');
    const { id, status, agent } = await world.run({ repo });
    expect(agent.roles().slice(2)).toEqual(['implementer', 'reviewer', 'reviewer']);
    expect(agent.prompt('reviewer', 1)).toContain('+formatted');
    const judged = (await world.client.show(id)).rounds.at(-1)?.verification?.tree;
    expect(git(repo, 'rev-parse', `${status.commit}^{tree}`)).toBe(judged);
    expect(git(repo, 'rev-list', '--count', `main..${status.branch}`)).toBe('1');
  });

  test('a refused message can be reworded with no edit, by hooks that set-up installed', async () => {
    const { status, repo } = await world.run({
      files: { 'hooks/commit-msg': '#!/bin/sh\ngrep -q TICKET "$1"\n' },
      config: { setup: 'git config core.hooksPath hooks' },
      script: {
        implementer: [{}, { sh: 'true', output: { commitMessage: 'fix: TICKET-1\n\n# Kept' } }],
      },
    });
    expect(git(repo, 'log', '-1', '--format=%B', status.branch)).toBe('fix: TICKET-1\n\n# Kept');
  });

  test('is signed with a key from a conditional include; a missing key waits for a person', async () => {
    const [repo, dir] = [makeRepo(), scratchDir()];
    const key = path.join(dir, 'key');
    writeFiles(dir, {
      work: `[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n`,
    });
    git(repo, 'config', `includeIf.gitdir:${repo}/.path`, path.join(dir, 'work'));
    const { status, agent, answer } = await world.run({ repo });
    expect(status.gates).toMatchObject([
      { kind: 'stuck', text: expect.stringContaining('Git could not') },
    ]);

    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: world.env });
    const { commit } = await answer('continue');
    expect(git(repo, 'cat-file', 'commit', commit!)).toContain('BEGIN SSH SIGNATURE');
    expect(agent.calls()).toHaveLength(4);
  });

  test('keeps its bytes in a repository that is not in UTF-8', async () => {
    const repo = makeRepo({
      '.git/hooks/commit-msg': `#!/bin/sh\nprintf '\\nSeen-by: Zo\\353\\n' >> "$1"\n`,
    });
    git(repo, 'config', 'i18n.commitEncoding', 'ISO-8859-1');
    const { status } = await world.run({ repo });
    expect(git(repo, 'log', '-1', '--encoding=UTF-8', '--format=%b', status.branch)).toBe(
      'Seen-by: Zoë',
    );
  });

  test("follows the log's habit", async () => {
    const repo = makeRepo();
    for (const subject of ['[ui] One', '[db] Two', '[ui] Three']) commitFiles(repo, {}, subject);
    const { status, agent } = await world.run({
      repo,
      script: { implementer: [{ output: { commitMessage: '[ui] Four' } }] },
    });
    expect(agent.prompt('implementer')).toMatch(/as the log does[^]*\[db\] Two/);
    expect(status.result?.subject).toBe('[ui] Four');
  });

  test('is conventional where commitlint is configured, even if the agent will not be', async () => {
    const { status, agent } = await world.run({
      files: { 'commitlint.config.js': '' },
      script: { implementer: [{ output: { commitMessage: 'Add a file' } }] },
    });
    expect(agent.prompt('implementer', 1)).toContain('must follow Conventional Commits');
    expect(status.result?.subject).toBe('chore: add a file');
  });
});

test('ten runs at once in one repository all succeed', async () => {
  const repo = makeRepo();
  const runs = await Promise.all(
    Array.from({ length: 10 }, (_, index) =>
      world.run({ repo, script: implementer(`touch ${index}.txt`) }),
    ),
  );
  expect(runs.map(({ status }) => changedFiles(repo, status.commit))).toEqual(
    runs.map((_, index) => [`${index}.txt`]),
  );
  expect(readFileSync(path.join(repo, '.git/HEAD'), 'utf8')).toBe('ref: refs/heads/main\n');
});
