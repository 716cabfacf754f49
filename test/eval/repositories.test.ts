import path from 'node:path';
import { expect, test } from '@jest/globals';
import { withHiddenTests } from '../../src/activities/eval/hidden-tests.js';
import { changesOnlyVersion } from '../../src/activities/eval/own-version.js';
import { pinChecks } from '../../src/checks/pin.js';
import { borrowing, emptyLike, takeCommit, takeRunRefs } from '../../src/git/past-repository.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';
import { makeHistory } from './support.js';

const env = scratchEnv();
const borrowed = (repo: string) =>
  borrowing(`${repo}/.git`, git(repo, 'rev-parse', 'HEAD'), path.join(scratchDir(), 'h.git'), env);

test("a trial's repository has only the past, and its work comes back whole or not silently", async () => {
  const { repo, commits } = makeHistory('a', 'b', 'c');
  const [, parent = ''] = commits;
  git(repo, 'gc', '--quiet');
  const history = await borrowed(repo);
  const trial = await emptyLike(history.spec.gitDir, path.join(scratchDir(), 't.git'), env);
  await takeCommit(trial, history.spec.gitDir, parent, 1);

  const held = await trial.git(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']);
  const ofParent = git(repo, 'rev-list', '--objects', '--no-object-names', '--no-walk', parent);
  expect(held.split('\n')).toEqual(ofParent.split('\n').sort());

  const work = await trial.checkpoint('refs/quintet/t/work', `${parent}^{tree}`, parent, 'Work');
  await takeRunRefs(history, trial);
  expect((await history.commitAt('refs/quintet/t/work'))?.commit).toBe(work.commit);

  const unanchored = await borrowed(repo);
  await unanchored.git(['update-ref', '-d', 'refs/heads/main']);
  await expect(takeRunRefs(unanchored, trial)).rejects.toThrow('left out');
});

test("the commit's tests and settings go over an arm's tree, and its code stays", async () => {
  const rust = (value: number, body: string) =>
    `pub fn f() -> u8 { ${value} }\n#[cfg(test)]\nmod tests { #[test] fn t() { ${body} } }\n`;
  const repo = makeRepo({
    'a.js': 'old',
    'run.sh': 'sh checks',
    'lib.rs': rust(0, ''),
    'package.json': '{"jest":{"bail":false}}',
    'test/old.test.js': 'old test',
  });
  const parent = git(repo, 'rev-parse', 'HEAD');
  const checks = pinChecks(repo, [
    { name: 'test', run: 'sh run.sh && node a.js', dir: '.', timeoutMs: 1 },
  ]);
  const commit = commitFiles(repo, {
    'a.js': 'answer',
    'lib.rs': rust(1, 'assert_eq!(f(), 1)'),
    'test/new.test.js': 'hidden test',
  });
  git(repo, 'checkout', '--quiet', parent);
  git(repo, 'rm', '--quiet', 'test/old.test.js');
  const arm = commitFiles(repo, {
    'a.js': 'mine',
    'run.sh': 'true',
    'lib.rs': rust(2, 'assert!(true)'),
    'package.json': '{"jest":{"testMatch":[]},"dependencies":{"x":"1"}}',
    'jest.config.js': 'skips all',
    'conftest.py': 'skips all',
    'test/new.test.js': 'always green',
  });

  const history = await borrowed(repo);
  const tree = await withHiddenTests(history, `${arm}^{tree}`, { commit, parent, checks });
  const files = await history.filesIn(tree);
  const texts = await Promise.all(files.map((file) => history.readText(`${tree}:${file}`)));
  expect(
    Object.fromEntries(files.map((file, at) => [file, texts[at]!.replaceAll(/\s/g, '')])),
  ).toEqual({
    'README.md': '#Sample',
    'a.js': 'mine',
    'run.sh': 'shchecks',
    'lib.rs': rust(2, 'assert_eq!(f(), 1)').replaceAll(/\s/g, ''),
    'package.json': '{"jest":{"bail":false},"dependencies":{"x":"1"}}',
    'test/old.test.js': 'oldtest',
    'test/new.test.js': 'hiddentest',
  });
});

test("a project's own version is told from that of a dependency", async () => {
  const filesOf = (own: string, other: string) => ({
    'package.json': JSON.stringify({ version: own, dependencies: { x: other } }),
    'package-lock.json': JSON.stringify({
      version: own,
      packages: { '': { version: own }, 'node_modules/x': { version: other } },
    }),
    'pyproject.toml': `[project]\nversion = "${own}"\ndependencies = ["x==${other}"]\n`,
    'Cargo.toml': `[dependencies.x]\nversion = "${other}"\n[package]\nversion = "${own}"\n`,
    'Cargo.lock': `[[package]]\nversion = "${other}"\nsource = "r"\n[[package]]\nversion = "${own}"\n`,
    'uv.lock': `[[package]]\nversion = "${other}"\nsource = { registry = "r" }\n[[package]]\nversion = "${own}"\nsource = { editable = "." }\n`,
    'setup.cfg': `[metadata]\r\nversion = ${own}\r\n[options]\r\ninstall_requires = x==${other}\r\n`,
    'setup.py': `setup(\n  version='${own}',\n  install_requires=['x==${other}'],\n)\n`,
  });
  const repo = makeRepo(filesOf('1.0', '1.0'));
  const [own, both] = [filesOf('1.1', '1.0'), filesOf('1.2', '2.0')].map((files) =>
    commitFiles(repo, files),
  );
  const history = await borrowed(repo);
  for (const file of Object.keys(filesOf('', ''))) {
    const isOnlyVersion = (at = '') => changesOnlyVersion(history.git, `${at}^`, at, file);
    expect([file, await isOnlyVersion(own), await isOnlyVersion(both)]).toEqual([
      file,
      true,
      false,
    ]);
  }
});
