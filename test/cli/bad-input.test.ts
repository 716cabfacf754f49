import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = new World();
const withConfig = (text: string) => () => makeRepo({ 'quintet.yaml': text });
const withGit =
  (...args: string[]) =>
  () => {
    const repo = makeRepo();
    git(repo, ...args);
    return repo;
  };
const withTask = (content: Buffer) => () => {
  const repo = makeRepo();
  writeFileSync(path.join(repo, 'task'), content);
  return repo;
};
const emptyRepo = () => {
  const dir = scratchDir();
  git(dir, 'init');
  return dir;
};
const run = ['run', 'Do it'];

test.each<[string, () => string, string[], RegExp]>([
  ['not a repository', scratchDir, run, /not a git repository.*git init/],
  ['no such folder', scratchDir, [...run, '--repo', 'nowhere'], /nowhere is not a folder/],
  ['no commits', emptyRepo, run, /no commits.*first commit/],
  ['an unknown base', makeRepo, [...run, '--base=--all'], /"--all" is not a commit.*--base/],
  ['an empty task', makeRepo, ['run', ' '], /task is empty/],
  ['a missing task file', makeRepo, ['run', '--file', 'task'], /task: it does not exist/],
  [
    'a huge task',
    withTask(Buffer.alloc(2_000_001, 'a')),
    ['run', '--file', 'task'],
    /over 2000000 bytes/,
  ],
  [
    'a UTF-16 task',
    withTask(Buffer.from('\uFEFFDo it', 'utf16le')),
    ['run', '--file', 'task'],
    /Save it as UTF-8/,
  ],
  ['an id that is a path', makeRepo, [...run, '--id', '../x'], /cannot be a run's id/],
  [
    'a budget that is no number',
    makeRepo,
    [...run, '--budget', 'lots'],
    /--budget must be.*such as 5/,
  ],
  ['broken YAML', withConfig('checks: [\n  a: b\n c'), run, /not valid YAML.*line \d/],
  ['an unknown key', withConfig('limits: { round: 2 }'), run, /limits: .*"round"/],
  ['a duration with no unit', withConfig('limits: { idle: 10 }'), run, /limits.idle: .*10m/],
  ['a copy from outside', withConfig('copy: [../secret]'), run, /copy: \.\.\/secret/],
  [
    'an unknown agent',
    makeRepo,
    [...run, '--agent', 'constructor'],
    /no agent "constructor".*claude/,
  ],
  [
    'a missing agent',
    withConfig('agent: a\nagents: { a: { type: command, command: [absent] } }'),
    run,
    /absent is not on PATH/,
  ],
  [
    'no git identity',
    withGit('config', '--unset', 'user.email'),
    run,
    /git config --global user.email/,
  ],
  ['a branch in the way', withGit('branch', 'quintet'), run, /git branch -m quintet/],
  [
    'a manifest that is no JSON',
    () => writeFiles(makeRepo(), { 'package.json': '{' }),
    ['init'],
    /package.json/,
  ],
  ['an unknown run', scratchDir, ['status', 'nope'], /no run "nope".*quintet list/],
  ['an unknown run to approve', scratchDir, ['approve', 'nope'], /no run "nope"/],
  ['no run, and no id', scratchDir, ['approve'], /No run has a plan waiting/],
  ['an id with no text', scratchDir, ['tell', 'fix-ab12'], /missing required argument 'text'/],
  ['an age with no unit', scratchDir, ['cost', '--since', '7'], /--since takes a duration.*7d/],
  ['months for an age', scratchDir, ['gc', '--older-than', '6M'], /--older-than takes a duration/],
  ['an unknown state', scratchDir, ['list', '--state', 'done,late'], /"late" is no state.*waiting/],
  ['a list of no repository', scratchDir, ['list', '--repo', 'nowhere'], /in no git repository/],
  ['an empty memory', scratchDir, ['memory', 'add', ' '], /cannot be empty/],
  ["retention in a project's file", withConfig('retention: { age: 1d }'), run, /config\.yaml/],
  ['an unknown option', scratchDir, ['list', '--wide'], /unknown option '--wide'/],
])('%s: one message, exit 2, and nothing left behind', async (_, arrange, args, message) => {
  const { exitCode, stdout, stderr } = await world.cli(args, { cwd: arrange() });
  expect(stderr.replace('\nhint: ', ' ')).toMatch(message);
  expect(stderr).toMatch(/\nhint: \S/);
  expect(stderr.match(/^error: /gm)).toHaveLength(1);
  expect({ exitCode, stdout, home: existsSync(world.home) }).toEqual({
    exitCode: 2,
    stdout: '',
    home: false,
  });
});
