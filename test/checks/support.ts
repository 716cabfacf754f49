import { symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe } from '@jest/globals';
import which from 'which';
import { runCheck } from '../../src/checks/run-check.js';
import type { Check, CheckRun } from '../../src/domain/check.js';
import type { Environment } from '../../src/domain/environment.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());

type Files = Record<string, string>;

/** A checkout with a space in its path. */
export const checkout = (files: Files) => writeFiles(path.join(scratchDir(), 'my repo'), files);

export const manifest = (scripts: Files, rest = {}) =>
  `${JSON.stringify({ scripts, ...rest }, null, 2)}\n`;

/** A checkout that has our own test runners installed. */
export function nodeCheckout(scripts: Files, files: Files): string {
  const root = checkout({ 'package.json': manifest(scripts), ...files });
  symlinkSync(path.resolve('node_modules'), path.join(root, 'node_modules'));
  return root;
}

export const check = (run: string, rest: Partial<Check> = {}): Check => ({
  name: 'test',
  run,
  dir: '.',
  timeoutMs: 100_000,
  ...rest,
});

export function run(
  root: string,
  what: string | Check,
  env: Environment = {},
  options?: { probes: boolean },
): Promise<CheckRun> {
  const context = { supervisor, env: scratchEnv(env), signal: new AbortController().signal };
  return runCheck(typeof what === 'string' ? check(what) : what, root, context, options);
}

export const statuses = ({ tests }: CheckRun) =>
  tests && Object.fromEntries(tests.map(({ id, status }) => [id, status]));

export const messageOfTest = ({ tests }: CheckRun, id: string) =>
  tests?.find((test) => test.id === id)?.message;

/** Tests that need a program from outside npm. Without it they are skipped, except in CI. */
export function describeWith(program: string, tests: (env: Environment) => void): void {
  const found = which.sync(program, { nothrow: true });
  if (!found && process.env.CI === 'true') throw new Error(`CI must have ${program} on PATH.`);
  const env = {
    PATH: [path.dirname(process.execPath), path.dirname(found ?? '/bin/sh'), '/usr/bin:/bin'].join(
      ':',
    ),
    // Version managers keep their programs under the real home.
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
    PYENV_ROOT: process.env.PYENV_ROOT ?? path.join(os.homedir(), '.pyenv'),
  };
  const suite = found ? describe : describe.skip;
  suite(`with ${program}${found ? '' : ' (not installed)'}`, () => tests(env));
}
