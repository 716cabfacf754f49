// What a checkpoint holds: what was staged on purpose, and nothing that git alone has changed.
import { describe, expect, test } from '@jest/globals';
import { putBack } from '../../src/git/checkout/put-back.js';
import { git, makeRepo } from '../support/repo.js';
import { checkOut, shell } from './support.js';

describe("the checkout's own index", () => {
  const files = { '.gitignore': 'lib/\n*.log\n', 'a.txt': 'a\n', 'run.sh': 'true\n' };
  const modeOf = (repo: string, file: string) =>
    git(repo, 'ls-tree', '--format=%(objectmode)', 'refs/quintet/run/work', file);

  test.each([
    ['a forced file', 'mkdir lib; touch lib/a lib/b; git add -f lib/a', ['A lib/a']],
    ['an intent to add', 'echo 1 > "é *.log"; git add -Nf .', ['A "\\303\\251 *.log"']],
    ['a file moved among the ignored', 'git mv a.txt a.log', ['A a.log', 'D a.txt']],
    [
      'a file that is no longer tracked',
      'echo a.txt >> .gitignore; git rm -q --cached a.txt',
      ['M .gitignore', 'D a.txt'],
    ],
    [
      'a forced file that was committed',
      'touch x.log; git add -f x.log; git commit -qm x',
      ['A x.log'],
    ],
    [
      'a forced file in a split index',
      'touch x.log; git add -f x.log; git update-index --split-index',
      ['A x.log'],
    ],
    ['no forced file that is gone again', 'touch x.log; git add -f x.log; rm x.log', []],
  ])('adds %s, for good', async (_, line, changes) => {
    const { turn, build } = await checkOut(makeRepo(files));
    expect(await turn(line)).toEqual(changes);
    expect(await turn('git status')).toEqual(changes);
    await build();
    expect(await turn('touch *; git status')).toEqual(changes);
  });

  test.each(['true', 'false'])('sets a mode, with core.fileMode %s', async (trusted) => {
    const repo = makeRepo(files);
    git(repo, 'config', 'core.fileMode', trusted);
    const { turn } = await checkOut(repo);
    await turn('git update-index --chmod=+x run.sh; touch new; git add --chmod=+x new');
    await turn('echo more >> run.sh');
    expect([modeOf(repo, 'run.sh'), modeOf(repo, 'new')]).toEqual(['100755', '100755']);
  });

  test('does not undo a chmod by being reset', async () => {
    const { turn } = await checkOut(makeRepo(files));
    await turn('chmod +x run.sh');
    expect(await turn('git reset -q')).toEqual(['M run.sh']);
  });

  test.each([
    'git update-index --assume-unchanged a.txt',
    'git update-index --skip-worktree a.txt',
    'echo a.txt >> .git/info/exclude; git rm -q --cached a.txt',
    'echo staged > a.txt; git add a.txt',
    'echo junk > .git/index',
    'rm -rf .git; git init -q',
  ])('hides no edit after `%s`', async (line) => {
    const repo = makeRepo(files);
    const { turn } = await checkOut(repo);
    expect(await turn(`${line}; echo edited > a.txt`)).toEqual(['M a.txt']);
    expect(git(repo, 'show', 'refs/quintet/run/work:a.txt')).toBe('edited');
  });

  test('brings in no copy, and nothing of the set-up in silence', async () => {
    const { turn, work } = await checkOut(makeRepo(files), ['.env']);
    work().excludes.add(['lib/']);
    const changes = await turn('mkdir lib; touch .env lib/a; git add -f .env lib/a');
    expect(changes).toEqual(['A lib/a']);
    expect(work().notices.take()).toEqual([
      expect.stringMatching(/left out: \.env.*`copy`/),
      expect.stringMatching(/set-up.*lib\/a/),
    ]);
  });

  test('keeps nothing that a reader staged, and costs no ignored file', async () => {
    const { turn, work, dir } = await checkOut(makeRepo(files));
    await turn('touch x.log');
    const before = await work().untouched('Before');
    shell(dir, 'git add -f x.log');
    await putBack(work(), before, 'reader');
    expect(await work().checkpoint('After')).toEqual(before.checkpoint);
    expect(shell(dir, 'ls *.log')).toBe('x.log');
  });
});

describe('a file that nobody edited', () => {
  const attributes = (line: string) => `echo '${line}' > .gitattributes`;
  const CRLF = String.raw`printf 'a\r\nb\r\n' > old.txt`;
  const cases = {
    'CRLF that predates `text`': [CRLF, attributes('*.txt text')],
    'mixed endings under `eol=crlf`': [
      String.raw`printf 'a\r\nb\n' > old.txt`,
      attributes('*.txt eol=crlf'),
    ],
    'mixed endings under autocrlf': [
      String.raw`printf 'a\r\nb\n' > old.txt`,
      `git config core.autocrlf true; ${attributes('old.txt crlf')}`,
    ],
    'an expanded ident': [`echo '$Id: 123 $' > old.txt`, attributes('*.txt ident')],
    'a later clean filter': [
      'echo lower > old.txt',
      `git config filter.up.clean 'tr a-z A-Z'; ${attributes('old.txt filter=up')}`,
    ],
    'a filter that never gives the same twice': [
      'echo text > old.txt',
      `git config filter.salt.clean 'cat; echo "#$$"'; git config filter.salt.smudge 'grep -v ^#'; ${attributes('old.txt filter=salt')}`,
    ],
    'a later encoding': [
      String.raw`printf '\377\376a\0\n\0' > old.txt`,
      attributes('old.txt working-tree-encoding=UTF-16'),
    ],
  };
  function repoWith(make: string, later: string): string {
    const repo = makeRepo();
    shell(repo, `${make}; git add .; git commit -qm Old`);
    shell(repo, `${later}; git add .gitattributes; git commit -qm Attributes -- .gitattributes`);
    return repo;
  }
  const TOUCH = 'touch -t 203001010000 old.txt';

  test.each(Object.entries(cases))('keeps its blob: %s', async (_, [make, later]) => {
    const { turn, build, work } = await checkOut(repoWith(make!, later!));
    expect(await turn(`${TOUCH}; touch new`)).toEqual(['A new']);
    expect(await work().peek()).toBe((await work().lastCheckpoint()).tree);
    await build();
    expect(await turn(`${TOUCH}; git add --all`)).toEqual(['A new']);
    expect(await turn('cp old.txt ../old; cat ../old >> old.txt')).toEqual(['A new', 'M old.txt']);
    expect(await turn('cp ../old old.txt')).toEqual(['A new']);
  });

  test('keeps it when the change itself adds the attribute, unless it is renormalised', async () => {
    const { turn } = await checkOut(repoWith(CRLF, attributes('')));
    expect(await turn(`${attributes('*.txt text')}; ${TOUCH}`)).toEqual(['M .gitattributes']);
    expect(await turn('git add --renormalize .')).toEqual(['M .gitattributes', 'M old.txt']);
    expect(await turn(TOUCH)).toEqual(['M .gitattributes', 'M old.txt']);
  });

  test('keeps it when the change takes a filter away', async () => {
    const rot = 'tr a-z n-za-m';
    const make = `git config filter.rot.clean '${rot}'; git config filter.rot.smudge '${rot}'; ${attributes('old.txt filter=rot')}; echo text > old.txt`;
    const { turn } = await checkOut(repoWith(make, 'echo >> .gitattributes'));
    expect(await turn(`rm .gitattributes; ${TOUCH}`)).toEqual(['D .gitattributes']);
  });

  test('is named when it was staged in another form', async () => {
    const { turn, work } = await checkOut(repoWith(CRLF, attributes('*.txt text')));
    expect(await turn('git add --renormalize .')).toEqual([]);
    expect(work().notices.take()).toEqual([expect.stringContaining('left out: old.txt')]);
  });
});
