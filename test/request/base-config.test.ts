// Whose quintet.yaml judges a change, on real git.
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunRequest } from '../../src/request/request.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const config = (run: string, more = '') =>
  `checks: [{ name: test, run: ${run} }]\nagent: a\nagents: { a: { type: command, command: [sh, ${run}] } }\n${more}`;
const THEIRS = config('theirs', 'sandbox: { mode: "off" }\nservices: [theirs]');
const IN_CI = { verify: { ref: 'HEAD' }, base: 'main' };

/** With the stranger's branch checked out. */
function branched(atBase: Record<string, string>, change: Record<string, string>) {
  const repo = makeRepo(atBase);
  git(repo, 'switch', '--create', 'topic');
  commitFiles(repo, { 'new.js': '', ...change });
  return repo;
}
const edited = () => branched({ 'quintet.yaml': config('ours') }, { 'quintet.yaml': THEIRS });

async function judged(repo: string, request: RunRequest) {
  const context = { env: scratchEnv(), home: new Home(scratchDir()), fleet: undefined };
  const { spec, notices } = await buildSpec({ repo, ...request }, context);
  return { spec, check: spec.checks?.[0]?.run, said: notices.join('\n') };
}

test.each<[string, RunRequest]>([
  ['as in CI', IN_CI],
  ['with no arguments', { verify: {} }],
  ['as a range', { verify: { ref: 'main..topic' } }],
  ['by a panel', { panel: { template: 'review' }, task: 'main..topic' }],
])(
  'a change that is checked out does not configure its own judging, %s',
  async (_name, request) => {
    const { spec, check, said } = await judged(edited(), request);
    expect([check, spec.sandbox?.mode]).toEqual(['ours', 'auto']);
    expect(JSON.stringify(spec)).not.toContain('theirs');
    expect(said).toMatch(/The change edits quintet.yaml.* uses the base's/);
  },
);

test('nor by adding the file, or by editing what it links to', async () => {
  expect((await judged(branched({}, { 'quintet.yaml': THEIRS }), IN_CI)).spec.checks).toBeNull();

  const repo = makeRepo({ 'ci/real.yaml': config('ours'), 'quintet.yaml': '' });
  rmSync(path.join(repo, 'quintet.yaml'));
  symlinkSync('ci/real.yaml', path.join(repo, 'quintet.yaml'));
  commitFiles(repo, {});
  git(repo, 'switch', '--create', 'topic');
  commitFiles(repo, { 'ci/real.yaml': THEIRS });
  expect((await judged(repo, IN_CI)).check).toBe('ours');
});

test("the base's is that of its tip, and not of the commit that the change chose to start from", async () => {
  const repo = edited();
  git(repo, 'switch', 'main');
  commitFiles(repo, { 'quintet.yaml': config('newer') });
  git(repo, 'switch', 'topic');
  expect((await judged(repo, IN_CI)).check).toBe('newer');
});

test("the person's word counts: --config, or an uncommitted edit to the base's file", async () => {
  const repo = edited();
  const named = await judged(repo, { ...IN_CI, config: path.join(repo, 'quintet.yaml') });
  git(repo, 'switch', 'main');
  writeFiles(repo, { 'quintet.yaml': config('mine') });
  const own = await judged(repo, { verify: { ref: 'topic' } });

  expect([named.check, own.check]).toEqual(['theirs', 'mine']);
  for (const { said } of [named, own]) expect(said).toContain('The change edits quintet.yaml');
});

test('nothing is said of a change that leaves the file alone', async () => {
  const { check, said } = await judged(branched({ 'quintet.yaml': config('ours') }, {}), IN_CI);
  expect([check, said]).toEqual(['ours', 'Verifying HEAD since it left main.']);
});
