import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { explainError, InputError, QuintetError } from '../../src/client/index.js';
import { inPackage } from '../../src/domain/package.js';
import { gitIn } from '../../src/git/git.js';
import { makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = new World();

test('a message is the problem and then the hint, on a line of its own after several lines', () => {
  expect(new InputError('It is empty.', 'Fill it.')).toMatchObject({
    name: 'InputError',
    message: 'It is empty. Fill it.',
    problem: 'It is empty.',
    hint: 'Fill it.',
  });
  expect(new QuintetError('It said:\nno', 'Ask again.').message).toBe('It said:\nno\nAsk again.');
});

test('the released constructor still works, and its error is given a hint', () => {
  const cause = new Error('why');
  // oxlint-disable-next-line typescript/no-deprecated
  const error = new QuintetError('It broke.', { cause });
  expect(error).toMatchObject({ message: 'It broke.', cause });
  expect(explainError(error)).toEqual(['It broke.', 'Mend that, and try again.']);
});

test("the project's linter refuses an error with no hint", async () => {
  const dir = writeFiles(scratchDir(), {
    'errors.ts': readFileSync(inPackage('src/domain/errors.ts'), 'utf8'),
    'tsconfig.json': '{ "compilerOptions": { "target": "es2023", "module": "nodenext" } }',
    '.oxlintrc.json': readFileSync(inPackage('.oxlintrc.json'), 'utf8'),
    'use.ts': `import { InputError } from './errors.js';
      export const good = new InputError('It is empty.', 'Fill it.');
      export const bad = new InputError('It is empty.');`,
  });
  const { stdout } = await execa('oxlint', ['--type-aware', '--format=unix', 'use.ts'], {
    cwd: dir,
    env: scratchEnv(),
    extendEnv: false,
    preferLocal: true,
    localDir: inPackage('.'),
    reject: false,
  });
  expect(stdout.match(/^use\.ts:\d+(?=.*Say what to do next)/gm)).toEqual(['use.ts:3']);
});

const lockedAdd = () => {
  const repo = writeFiles(makeRepo(), { '.git/index.lock': '', 'new.txt': '' });
  return gitIn(repo, { env: scratchEnv() })(['add', 'new.txt']);
};
const belowFile = () => mkdirSync(path.join(writeFiles(scratchDir(), { file: '' }), 'file/dir'));
const refusal = Object.assign(new Error('14 UNAVAILABLE'), { code: 14 });

test.each<[string, () => unknown, RegExp]>([
  ["git's lock", lockedAdd, /Wait for the other git command/],
  ['any failure of git', () => gitIn(makeRepo(), { env: scratchEnv() })(['nope']), /git reports/],
  ['a system error', belowFile, /where a folder should be/],
  ['a lost server', () => Promise.reject(new Error('No.', { cause: refusal })), /quintet up/],
  ['a bug', () => JSON.parse('{'), /bug in Quintet.*QUINTET_DEBUG/],
])('%s has a hint', async (_, fail, hint) => {
  const attempt = async () => fail();
  expect(await attempt().catch(explainError)).toEqual([
    expect.stringMatching(/\S/),
    expect.stringMatching(hint),
  ]);
});

test.each<[string[], string, string]>([
  [['stats'], "unknown command 'stats'", '`quintet --help` lists the commands.'],
  [['Fix the bug'], 'unknown command', 'To start a run: quintet run "TASK"'],
  [
    ['run', 'Fix', 'it'],
    'too many',
    'Put the text in quotes. `quintet run --help` shows the usage.',
  ],
  [['memory', 'edit'], 'missing required', '`quintet memory edit --help` shows the usage.'],
  [['status', 'nope'], 'no run "nope"', '`quintet list` shows the runs.'],
])('%j ends in a hint, as text and as JSON', async (args, problem, hint) => {
  const { exitCode, stdout, stderr } = await world.cli([...args, '--json'], { cwd: scratchDir() });
  expect(exitCode).toBe(2);
  expect(stderr.split('\n').at(-1)).toBe(`hint: ${hint}`);
  expect(JSON.parse(stdout)).toEqual({ error: expect.stringContaining(problem), hint });
});
