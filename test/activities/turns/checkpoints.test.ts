import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { RunSpec } from '../../../src/domain/run/spec.js';
import { Repository } from '../../../src/git/repository.js';
import { putBack } from '../../../src/git/checkout/put-back.js';
import { WorkCheckout } from '../../../src/git/checkout/work-checkout.js';
import { placeAt } from '../../../src/store/checkout-place.js';
import { git, makeRepo } from '../../support/repo.js';
import { scratchDir, scratchEnv } from '../../support/scratch.js';

const root = makeRepo({ a: 'one\n' });
const env = scratchEnv();
const repo = new Repository({ root, gitDir: path.join(root, '.git'), startDir: '.' }, env);
const base = { commit: git(root, 'rev-parse', 'HEAD'), tree: git(root, 'rev-parse', 'HEAD:') };

const specOf = (id: string) => ({ id, branch: 'b', copy: [], base }) as unknown as RunSpec;
const shell = (cwd: string, line: string, more = {}) =>
  execFileSync('sh', ['-c', line], { cwd, env: { ...env, ...more }, encoding: 'utf8' }).trim();

type Step = (work: WorkCheckout) => unknown;
const edit = (line: string) => (work: WorkCheckout) => shell(work.dir, line);
const STEPS: Record<string, Step> = {
  'rewrite a file at its size': edit('rm -rf a && echo two > a'),
  'undo that': edit('rm -rf a && echo one > a'),
  'change a mode': edit('chmod +x README.md'),
  'delete a file': edit('rm -rf a'),
  'put a folder in its place': edit('rm -rf a && mkdir a && echo > a/b'),
  'add a link': edit('ln -sf a link'),
  'save in passing': (work) => work.checkpointMidTurn(),
  'adopt a tree': (work) => work.adopt(base.tree, 'Adopted'),
  'restore the base': (work) => work.restore(base.commit, base.commit),
  'put back': async (work) =>
    putBack(work, { checkpoint: await work.lastCheckpoint(), ignored: [] }, 'reader'),
};

test('whatever came before it, a checkpoint holds the files and is the tip of its ref', async () => {
  const rounds = fc.array(fc.array(fc.constantFrom(...Object.keys(STEPS)), { maxLength: 3 }), {
    minLength: 4,
    maxLength: 4,
  });
  let runs = 0;
  const property = fc.asyncProperty(rounds, async (steps) => {
    const spec = specOf(`r${++runs}`);
    const dir = path.join(scratchDir(), 'work');
    // Each activity has an object of its own.
    const work = () => new WorkCheckout(placeAt(dir), repo, spec);
    await work().create(base.commit, base.commit, () => {}, new AbortController().signal);

    for (const [round, names] of steps.entries()) {
      for (const name of names) await STEPS[name]!(work());
      // The one looks before it stages, and the other does not.
      const checkpoint =
        round % 2 ? await work().checkpoint('Now') : (await work().untouched('Now')).checkpoint;
      rmSync(`${dir}.index`, { force: true });
      const tree = shell(dir, 'git add --all && git write-tree', {
        GIT_INDEX_FILE: `${dir}.index`,
      });
      const tip = await repo.commitAt(`refs/quintet/${spec.id}/work`);
      expect(checkpoint).toEqual({ tree, commit: (tip ?? base).commit });
      expect(tip?.subject).not.toBe('A turn under way');
    }
  });
  await fc.assert(property, {
    numRuns: 12,
    examples: [
      [[[], ['add a link', 'save in passing', 'restore the base'], [], []]],
      [[['rewrite a file at its size'], [], ['change a mode'], []]],
      [[['delete a file'], [], ['add a link'], []]],
    ],
  });
});

test('an edit is saved although git stages it and then fails', async () => {
  const config = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'add.ignoreErrors',
    GIT_CONFIG_VALUE_0: '1',
  };
  const lenient = new Repository(repo.spec, { ...env, ...config });
  const work = new WorkCheckout(
    placeAt(path.join(scratchDir(), 'work')),
    lenient,
    specOf('lenient'),
  );
  await work.create(base.commit, base.commit, () => {}, new AbortController().signal);
  shell(work.dir, 'echo two > a && git init --quiet empty');
  expect(git(root, 'show', `${(await work.checkpoint('Now')).commit}:a`)).toBe('two');
});

test("only a reader's own ignored files are moved aside, wherever the user's HEAD has gone", async () => {
  const user = makeRepo({ '.gitignore': '*.log\nbuilt/\n', 'src/a': '', 'built/kept': '' });
  git(user, 'add', '--force', 'built');
  git(user, 'commit', '--message', 'Keep one');
  const start = { commit: git(user, 'rev-parse', 'HEAD'), tree: git(user, 'rev-parse', 'HEAD:') };
  git(user, 'switch', '--orphan', 'elsewhere');
  git(user, 'config', 'status.showUntrackedFiles', 'no');
  const own = new Repository({ root: user, gitDir: path.join(user, '.git'), startDir: '.' }, env);
  const spec = { ...specOf('strays'), base: start };
  const work = new WorkCheckout(placeAt(path.join(scratchDir(), 'work')), own, spec);
  await work.create(start.commit, start.commit, () => {}, new AbortController().signal);
  shell(work.dir, 'mkdir logs && touch logs/old.log && rm built/kept');

  const before = await work.untouched('Now');
  expect(before.ignored).toEqual(['built/', 'logs/old.log']);
  expect(await putBack(work, before, 'idle')).toBeNull();

  shell(work.dir, 'mkdir src/built && touch logs/new.log src/built/b src/new');
  const undone = await putBack(work, before, 'reader');
  expect(undone?.files).toEqual(['src/new', 'logs/new.log', 'src/built/']);
  expect(['built', 'logs', 'src'].map((dir) => readdirSync(path.join(work.dir, dir)))).toEqual([
    [],
    ['old.log'],
    ['a'],
  ]);
});
