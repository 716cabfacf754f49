import { existsSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe } from '@jest/globals';
import which from 'which';
import { pinChecks } from '../../src/checks/pin.js';
import { runCheck } from '../../src/checks/run-check.js';
import type { Check, CheckRun } from '../../src/domain/verdicts/check.js';
import { verificationOf } from '../../src/domain/verdicts/comparison.js';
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

const LATEST = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'),
  'quintet-ci/latest',
);

/** Tests of the newest runners, which `.ci/run` installs apart, with the Node that they need. */
export function describeWithLatest(
  tests: (env: Environment, project: (files: Files) => string) => void,
): void {
  const modules = path.join(LATEST, 'tools/node_modules');
  const found = existsSync(modules);
  if (!found && process.env.CI === 'true') throw new Error(`CI must install ${modules}.`);
  const env = {
    PATH: `${LATEST}/bin:${modules}/.bin:/usr/bin:/bin`,
    DO_NOT_TRACK: '1',
    TURBO_TELEMETRY_DISABLED: '1',
    TURBO_NO_UPDATE_NOTIFIER: '1',
    NX_NO_CLOUD: 'true',
    npm_config_update_notifier: 'false',
  };
  const project = (files: Files) => {
    const root = checkout(files);
    // Above the checkout, so that what a tool writes in node_modules stays out of the shared one.
    symlinkSync(modules, path.join(root, '../node_modules'));
    return root;
  };
  const suite = found ? describe : describe.skip;
  suite(`with the latest releases${found ? '' : ' (not installed)'}`, () => tests(env, project));
}

/** What the verifier says of a check, given its runs at the base and on the change. */
export const verdictOn = (what: Check, base: CheckRun, now: CheckRun, mustPass: string[] = []) =>
  verificationOf('tree', [{ check: what, base, run: now }], { mustPass, redLastRound: [] })
    .checks[0];

export const pinnedCheck = (root: string, command: string, rest: Partial<Check> = {}) =>
  pinChecks(root, [check(command, rest)])[0]!;
