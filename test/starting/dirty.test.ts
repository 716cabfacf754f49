// What --dirty takes, and how its commit lands on a checkout that still has the edits.
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { gitIn } from '../../src/git/git.js';
import { fastForward } from '../../src/git/history/fast-forward.js';
import { replaceTakenEdits } from '../../src/git/history/taken-edits.js';
import { Repository } from '../../src/git/repository.js';
import type { RunRequest } from '../../src/request/request.js';
import { commitOn } from '../branch/support.js';
import { changedFiles, commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchEnv, writeFiles } from '../support/scratch.js';
import { png, saved, specFor } from './support.js';

const dirty = { dirty: true };
const STAGED = 'refs/quintet/run/staged';
const TOKEN = `ghp_${'aB3dE6'.repeat(6)}`;

describe('what is taken', () => {
  test("is every edit and new file, but for the ignored ones, the run's inputs and other repositories", async () => {
    const repo = makeRepo({ '.gitignore': '*.log\n', gone: 'x', 'src/a': 'x' });
    writeFiles(repo, { staged: 'x', 'new/é *.txt': 'x', 'src/a': 'y', 'a.log': 'x' });
    writeFiles(repo, { 'quintet.yaml': '{}', 'plan.md': '# Plan', local: 'x', 'other/a': 'x' });
    rmSync(path.join(repo, 'gone'));
    git(repo, 'add', 'staged');
    git(path.join(repo, 'other'), 'init');
    const request = { plan: path.join(repo, 'plan.md'), attach: [saved('shot.png', png(), repo)] };
    const before = userState(repo);

    const { spec, notices } = await specFor(
      path.join(repo, 'src'),
      { ...dirty, ...request },
      { copy: ['local'] },
    );

    const taken = changedFiles(repo, spec.uncommitted!.commit);
    expect(taken).toEqual(['gone', 'new/é *.txt', 'src/a', 'staged']);
    expect(spec.base.commit).toBe(git(repo, 'rev-parse', 'HEAD'));
    expect(userState(repo)).toEqual(before);
    expect(notices).toEqual([
      expect.stringMatching(/4 files.*judged and committed/),
      expect.stringMatching(/^other is a repository/),
    ]);
  });

  test("is nothing in a clean checkout, and is a panel's base", async () => {
    const repo = makeRepo();
    expect(await specFor(repo, dirty)).toMatchObject({
      spec: { uncommitted: undefined },
      notices: [expect.stringContaining('no uncommitted change')],
    });
    writeFiles(repo, { draft: 'x' });
    const { spec } = await specFor(repo, { ...dirty, panel: { template: 'debug' } });
    expect(changedFiles(repo, spec.base.commit)).toEqual(['draft']);
  });

  test('holds no secret, unless that is allowed', async () => {
    const repo = writeFiles(makeRepo(), { '.env': `\nTOKEN=${TOKEN}\n` });
    const refusal = await specFor(repo, dirty).catch(String);
    expect(refusal).toMatch(/secret: .env:2 \(GITHUB_TOKEN\)/);
    expect(refusal).not.toContain(TOKEN);
    const { spec } = await specFor(repo, dirty, { proof: { allowSecrets: ['.env'] } });
    expect(spec.uncommitted).toBeDefined();
  });

  const subIssues = [{ key: 'a', title: 'A' }];
  const plan = { description: 'd', goal: 'g', steps: ['s'], acceptance: ['a'], subIssues };

  test.each<[string, (repo: string) => unknown, RunRequest, RegExp]>([
    ['another base', (repo) => commitFiles(repo, {}), { base: 'HEAD^' }, /no other --base/],
    [
      'a merge',
      (repo) => {
        git(repo, 'branch', 'topic');
        commitOn(repo, 'topic', { a: 'x' }, 'A');
        git(repo, 'merge', '--no-ff', '--no-commit', 'topic');
      },
      {},
      /middle of a merge/,
    ],
    [
      'a huge file',
      (repo) => truncateSync(saved('dump', '', repo), 200_000_001),
      {},
      /largest file is dump/,
    ],
    [
      'a plan with sub-issues',
      (repo) => saved('draft', 'x', repo),
      { plan: { text: JSON.stringify(plan) } },
      /cannot split/,
    ],
  ])('%s is refused', async (_name, arrange, request, message) => {
    const repo = makeRepo();
    arrange(repo);
    await expect(specFor(repo, { ...dirty, ...request })).rejects.toThrow(message);
  });
});

describe('landing', () => {
  /** The run keeps most of the edits, goes on with two, and undoes one. */
  async function finished() {
    const repo = makeRepo({
      kept: '1',
      more: '1',
      undone: '1',
      gone: '1',
      other: '1',
      dir: '1',
      old: 'moved',
      script: '1',
    });
    for (const file of ['gone', 'dir']) {
      rmSync(path.join(repo, file));
    }
    git(repo, 'mv', 'old', 'renamed');
    chmodSync(path.join(repo, 'script'), 0o755);
    writeFiles(repo, { kept: '2', more: '2', undone: '2', new: '2', 'dir/in': '2' });
    chmodSync(path.join(repo, 'new'), 0o755);
    git(repo, 'add', 'kept');
    const { spec } = await specFor(repo, dirty);
    const snapshot = spec.uncommitted!.commit;
    git(repo, 'branch', 'run', snapshot);
    const to = commitOn(repo, 'run', { more: '3', new: '3', undone: '1', added: '3' }, 'Finish');
    const move = { from: spec.base.commit, to, taken: { snapshot, stagedRef: STAGED } };
    const repository = new Repository(spec.repo, scratchEnv());
    const land = () => fastForward(repository, 'main', move);
    const replace = () =>
      replaceTakenEdits(repository, gitIn(repo, repository), { ...move, ...move.taken, dir: repo });
    return {
      repo,
      to,
      land,
      replace,
      read: (file: string) => readFileSync(path.join(repo, file), 'utf8'),
    };
  }

  test('replaces the edits that the run took, and leaves all others', async () => {
    const { repo, to, land, read } = await finished();
    writeFiles(repo, { other: 'later' });

    expect(await land()).toEqual({ kind: 'done' });
    expect(git(repo, 'rev-parse', 'HEAD')).toBe(to);
    expect(git(repo, 'status', '--porcelain')).toBe('M other\n M undone');
    expect(['more', 'new', 'other', 'undone'].map(read)).toEqual(['3', '3', 'later', '2']);
    expect(git(repo, 'for-each-ref', STAGED)).toBe('');
  });

  test.each(['more', 'new', 'added'])('changes nothing if %s was written since', async (file) => {
    const { repo, land, read } = await finished();
    writeFiles(repo, { [file]: 'later' });
    const before = userState(repo);

    expect(await land()).toEqual({
      kind: 'blocked',
      why: expect.stringMatching(`'${file}'[^]*Stash or commit`),
    });
    expect(userState(repo)).toEqual(before);
    expect(read(file)).toBe('later');
  });

  test('takes a folder that has become a link, and leaves what the link leads to', async () => {
    const repo = makeRepo({ 'lib/file': '1', 'lib/deep/file': '1', 'real/file': 'real' });
    rmSync(path.join(repo, 'lib'), { recursive: true });
    symlinkSync('real', path.join(repo, 'lib'));
    const { spec } = await specFor(repo, dirty);
    const snapshot = spec.uncommitted!.commit;
    git(repo, 'branch', 'run', snapshot);
    const to = commitOn(repo, 'run', { added: '' }, 'Finish');
    const move = { from: spec.base.commit, to, taken: { snapshot, stagedRef: STAGED } };

    const repository = new Repository(spec.repo, scratchEnv());
    expect(await fastForward(repository, 'main', move)).toEqual({ kind: 'done' });
    expect(git(repo, 'status', '--porcelain')).toBe('');
    expect(readFileSync(path.join(repo, 'lib/file'), 'utf8')).toBe('real');
  });

  test('keeps a version that was only staged', async () => {
    const { repo, land } = await finished();
    writeFiles(repo, { more: 'only staged' });
    git(repo, 'add', 'more');
    writeFiles(repo, { more: '2' });

    expect(await land()).toEqual({ kind: 'done' });
    expect(git(repo, 'show', `${STAGED}:more`)).toBe('only staged');
  });

  test('puts the files and the index back when git refuses the merge itself', async () => {
    const { repo, land, read } = await finished();
    writeFiles(repo, { '.git/info/exclude': 'added\n', added: 'ignored' });
    const state = () => ({ ...userState(repo), index: git(repo, 'ls-files', '--stage') });
    const before = state();

    expect(await land()).toEqual({ kind: 'blocked', why: expect.stringContaining('added') });
    expect(state()).toEqual(before);
    expect(['more', 'new', 'added'].map(read)).toEqual(['2', '2', 'ignored']);
  });

  test('goes on after a crash between replacing the edits and the merge', async () => {
    const { repo, land, replace } = await finished();
    await replace();

    expect(await land()).toEqual({ kind: 'done' });
    expect(existsSync(path.join(repo, 'gone'))).toBe(false);
    expect(git(repo, 'status', '--porcelain')).toBe('M undone');
  });
});
