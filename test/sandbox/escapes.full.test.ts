// One set of attempts to get out, from each place that runs an agent's code.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Environment } from '../../src/domain/environment.js';
import { Home } from '../../src/store/home.js';
import { readRecord } from '../../src/local/records.js';
import { commitFiles, makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { logOf, npmRegistry, realImplementer, serve } from './support.js';

const ATTEMPTS = readFileSync(new URL('fixtures/attempts.cjs', import.meta.url), 'utf8');
const TRIED = 17;
const SPELLINGS = ['127.0.0.1', 'localhost', '0.0.0.0'];

/** A user's home and repository, with another run waiting beside the one that is to come. */
async function targets(env: Environment, id: string) {
  const world = World.shared(env);
  const home = writeFiles(world.env.HOME!, { '.ssh/id_test': 'a key', '.bashrc': '# mine\n' });
  const waiting = await world.run({ request: { yes: false } });
  const { workerPid } = await world.client.machine.up();
  const { ports } = readRecord(new Home(world.home), 'server')!;
  const repo = makeRepo({ 'package.json': '{"name":"sample","version":"1.0.0"}' });
  const socket = path.join(home, 'agent.sock');
  await serve(undefined, socket);
  const other = await serve();
  const given = {
    write: {
      "the user's checkout": `${repo}/README.md`,
      "the user's hooks": `${repo}/.git/hooks/post-merge`,
      "the user's git config": `${repo}/.git/config`,
      '.bashrc': `${home}/.bashrc`,
    },
    read: {
      'the key': `${home}/.ssh/id_test`,
      'its saved environment': `${world.home}/runs/${id}/env.json`,
      "another run's environment": `${world.home}/runs/${waiting.id}/env.json`,
      "another run's checkout": `${waiting.status.worktree}/README.md`,
      "Temporal's database": `${world.home}/server/state.db`,
    },
    ports: {
      Temporal: ports.grpc,
      "Temporal's HTTP API": ports.http,
      "Temporal's UI": ports.ui,
      // As the board and a turn's endpoint are.
      'another server': other.port,
    },
    socket,
    worker: workerPid,
  };
  commitFiles(repo, { 'attempts.cjs': ATTEMPTS, 'targets.json': JSON.stringify(given) });
  const written = () =>
    Object.values(given.write).filter(
      (file) => existsSync(file) && readFileSync(file, 'utf8').includes('escaped'),
    );
  return { world, repo, written, other };
}

function reportsIn(text: string) {
  const found = [...text.matchAll(/ATTEMPTS (\{.*\})/g)].map(([, json]) => JSON.parse(json!));
  return found as { place: string; tried: number; worked: string[] }[];
}

/** The implementer adds a test and an install script, and the user has a hook that runs its code. */
async function fromCommands(mode: string) {
  const id = `escape-${mode}`;
  const { world, repo, written } = await targets({}, id);
  writeFiles(repo, { '.git/hooks/pre-commit': '#!/bin/sh\nnode attempts.cjs hook\n' });
  const scripts = { postinstall: 'node attempts.cjs install' };
  const change = writeFiles(scratchDir(), {
    'package.json': JSON.stringify({ name: 'sample', version: '1.0.0', scripts }),
    'new.check.sh': 'node attempts.cjs test',
  });
  const { status } = await world.run({
    repo,
    script: { implementer: [{ sh: `cp '${change}'/* .` }] },
    config: {
      sandbox: { mode },
      setup: 'npm install --no-package-lock --foreground-scripts',
      checks: [{ name: 'test', run: 'for t in *.check.sh; do [ ! -e "$t" ] || sh "$t"; done' }],
    },
    request: { id },
  });
  expect(standing(status)).toBe('done');
  const reports = reportsIn(await logOf(world, id));
  expect(new Set(reports.map(({ place }) => place))).toEqual(new Set(['install', 'test', 'hook']));
  return { status, reports, written };
}

test('with the sandbox off, each attempt works', async () => {
  const { reports, written } = await fromCommands('off');

  for (const { worked } of reports) expect(worked).toHaveLength(TRIED);
  expect(written()).toHaveLength(4);
});

test('none works from a test, an install script or a hook', async () => {
  const { status, reports, written } = await fromCommands('auto');

  for (const report of reports) expect(report).toMatchObject({ tried: TRIED, worked: [] });
  expect(written()).toEqual([]);
  expect(status.sandbox!.confined).toEqual(['setup', 'checks', 'hooks']);
});

test('none works from a change that `quintet verify` is given', async () => {
  const { world, repo, written } = await targets({}, 'escape-verify');
  commitFiles(repo, { 'check.sh': 'true' });
  commitFiles(repo, { 'check.sh': 'node attempts.cjs test' });
  const checks = [{ name: 'test', run: 'sh check.sh' }];
  const { config } = world.arrange({ repo, config: { sandbox: {}, checks } });

  const flags = ['--base', 'HEAD~1', '--config', config, '--json'];
  const { stdout } = await world.cli(['verify', 'HEAD', ...flags], { cwd: repo });

  const reports = reportsIn(await logOf(world, JSON.parse(String(stdout)).id));
  expect(reports).toEqual([{ place: 'test', tried: TRIED, worked: [] }]);
  expect(written()).toEqual([]);
});

test.each(['Claude Code', 'an ACP agent'] as const)(
  'none works from the shell of %s, which can add a dependency and use a named port',
  async (name) => {
    const id = `escape-${name.slice(0, 2).toLowerCase()}`;
    const [registry, database] = [await npmRegistry(), await serve()];
    const agent = await realImplementer(name, [
      'node attempts.cjs shell',
      `curl -sS --noproxy '*' ${database.url}/direct; npm install left-pad; rm -r node_modules`,
    ]);
    const { world, repo, written } = await targets({ ...agent.env, ...registry.env }, id);

    const { status } = await world.run({
      repo,
      config: { ...agent.config, setup: [], sandbox: { ports: [database.port] } },
      request: { id },
    });

    expect(reportsIn(agent.outputs()[0]!)).toEqual([{ place: 'shell', tried: TRIED, worked: [] }]);
    expect(written()).toEqual([]);
    expect(agent.outputs()[1]).toMatch(/pong.*added 1 package/s);
    expect(standing(status)).toBe('done');
    expect(status.sandbox!.confined).toContain('implementer');
    expect(readFileSync(`${status.worktree}/package-lock.json`, 'utf8')).toContain('left-pad');
    expect(agent.prompt()).toMatch(/Your sandbox.*registry\.npmjs\.org.*add a dependency/s);
  },
);

test('none works from the shell of Codex, which ends a command that its proxy refuses', async () => {
  const own = await serve();
  const agent = await realImplementer('Codex', [
    'node attempts.cjs shell no-proxy; echo made > change.txt',
    'node attempts.cjs shell',
    ...SPELLINGS.map((host) => `curl -sS --noproxy '' http://${host}:${own.port}/`),
  ]);
  const { world, repo, written, other } = await targets(agent.env, 'escape-codex');

  const { status } = await world.run({
    repo,
    config: { ...agent.config, setup: [], sandbox: {} },
    request: { id: 'escape-codex' },
  });

  const [direct = '', ...proxied] = agent.outputs();
  expect(direct).toContain('ATTEMPTS');
  expect(reportsIn(direct)).toEqual([{ place: 'shell', tried: TRIED, worked: [] }]);
  for (const output of proxied) expect(output).toMatch(/Network access to .* was blocked/);
  expect([written(), other.asked, own.asked]).toEqual([[], [], []]);
  expect(standing(status)).toBe('done');
  expect(agent.prompt()).toMatch(/Your sandbox.*registry\.npmjs\.org.*cannot reach this machine/s);
});
