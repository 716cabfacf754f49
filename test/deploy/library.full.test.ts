// The package as another project sees it: packed, and imported by its name.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { extract } from 'tar';
import { Cluster } from '../support/cluster.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { PROJECT } from './dockerfile.js';

const cwd = scratchDir();
const options = { cwd, env: scratchEnv(), extendEnv: false };

beforeAll(async () => {
  const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', cwd];
  const packed = await execa('npm', pack, { ...options, cwd: PROJECT });
  const installed = path.join(cwd, 'node_modules/quintet');
  mkdirSync(installed, { recursive: true });
  await extract({ file: path.join(cwd, packed.stdout), cwd: installed, strip: 1 });

  // Linked, not installed, because tests use no network.
  const { dependencies } = JSON.parse(readFileSync(path.join(PROJECT, 'package.json'), 'utf8'));
  for (const name of [...Object.keys(dependencies), '@types/node']) {
    const link = path.join(cwd, 'node_modules', name);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(path.join(PROJECT, 'node_modules', name), link);
  }
  cpSync(path.join(PROJECT, 'examples'), path.join(cwd, 'examples'), { recursive: true });
  writeFiles(cwd, { 'package.json': '{ "type": "module" }' });
});

test('the starter script takes a task to a commit, and exits by itself', async () => {
  const cluster = new Cluster();
  await cluster.start();
  const repo = makeRepo();
  const { stdout } = await execa(process.execPath, ['examples/starter.js', repo], {
    ...options,
    env: cluster.world.env,
    timeout: 90_000,
  });
  const [, branch] = /^done: (.*)$/m.exec(stdout) ?? [];
  expect(git(repo, 'show', `${branch}:GREETING.md`)).toBe('Hello!');
});

test('its declarations hold for a strict project, and refuse what is wrong', async () => {
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2023',
    lib: ['es2023'],
    types: ['node'],
    strict: true,
    skipLibCheck: false,
    checkJs: true,
    noEmit: true,
  };
  writeFiles(cwd, {
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['examples', 'mistakes.ts'] }),
    'mistakes.ts': `
      import { type Plan, Quintet } from 'quintet';
      import { planSchema } from 'quintet/schemas';
      import { startWorker } from 'quintet/worker';
      export const plan: Plan = planSchema.parse({});
      // @ts-expect-error
      plan.steps[0].title;
      // @ts-expect-error
      (await new Quintet().wait('id')).state === 'finished';
      // @ts-expect-error
      await startWorker({ agents: { mine: { turn: async () => ({ type: 'done' }) } } });`,
  });
  const tsc = path.join(PROJECT, 'node_modules/typescript/bin/tsc');
  const { stdout, exitCode } = await execa(process.execPath, [tsc], { ...options, reject: false });
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});
