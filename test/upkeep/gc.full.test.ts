// One home with a run of each kind. The tests go on from each other.
import {
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import which from 'which';
import { SetupStore } from '../../src/activities/checkouts/reuse/setup-store.js';
import type { Collected, RunStatus } from '../../src/client/index.js';
import { applyRetention } from '../../src/client/disk/retention.js';
import { takingCommand } from '../../src/domain/run/status.js';
import { collecting, whileRemoving } from '../../src/local/removing.js';
import { cachesOf } from '../../src/store/removal.js';
import { does } from '../branch/support.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import type { Script } from '../support/script.js';
import { openTerminal, withTmux } from '../support/terminal.js';
import { World } from '../support/world.js';

const world = new World();
const { client } = world;
const { home } = client.machine;
const repo = makeRepo({ '.gitignore': 'ignored*\n' });
const outside = writeFiles(scratchDir(), { precious: '' });

const start = (id: string, script: Script, request = {}) =>
  world.start({ repo, script, request: { id, ...request } });
const cli = (...args: string[]) => world.cli(args, { cwd: repo });
const json = async <T>(...args: string[]) => JSON.parse((await cli(...args, '--json')).stdout) as T;
const listed = async (...filter: string[]) =>
  (await json<RunStatus[]>('list', ...filter)).map(({ id }) => id).sort();
const refsOf = (id: string) =>
  git(repo, 'for-each-ref', '--format=%(refname:lstrip=3)', `refs/quintet/${id}`).split('\n');
const named = (entries: Collected['removed'], kind: string) =>
  entries.flatMap((each) => (each.kind === kind ? each.name : [])).sort();
const hasCheckout = (id: string) => existsSync(home.run(id, 'work'));
const searchShows = (id: string, state: string) =>
  until(`the list shows ${id} as ${state}`, async () =>
    (await client.list()).some((run) => run.id === id && run.state === state),
  );

let cancelled: Awaited<ReturnType<typeof start>>;

beforeAll(async () => {
  const usage = { type: 'usage', inputTokens: 5, outputTokens: 1, costUsd: 1.5 };
  const link = `echo a > a; ln -s ${outside} ignored-link`;
  cancelled = await start('cancelled', {
    implementer: [
      { sh: 'touch half', holdUntil: 'go' },
      { sh: 'true', holdUntil: 'go' },
    ],
  });
  const runs = await Promise.all([
    start('done-landed', {
      implementer: does(link, 'feat: a', { emit: [usage] }),
      'f1/implementer': does('echo more > more', 'feat: more'),
    }),
    start('done-unlanded', { implementer: does('echo b > b', 'feat: b') }),
    start('edited', {}),
    start('waiting', {}, { yes: false }),
  ]);
  for (const run of runs) await run.wait();
  await until('it has written', () => existsSync(home.run('cancelled', 'work', 'half')));
  await client.cancel('cancelled');
  await client.land(['done-landed']);
  await searchShows('cancelled', 'cancelled');
  writeFiles(home.run('edited', 'work'), { 'ignored-notes': 'Mine' });
  // Looking is no edit.
  await cli('diff', 'cancelled');
  git(home.run('done-unlanded', 'work'), 'update-index', '--force-write-index');
}, 240_000);

test('list filters, and shows cost', async () => {
  expect(await listed('--state', 'open,cancelled')).toEqual(['cancelled', 'waiting']);
  expect(await listed('--state=done', '--repo=.', '--since=1h')).toHaveLength(3);
  expect(await listed('--repo', makeRepo())).toEqual([]);
  expect((await cli('list', '--older-than', '1h')).stdout).toBe('No run matches.');
  expect((await cli('list')).stdout).toMatch(/^done-landed +done +landed +\S.* \$1\.50\+ /m);
  expect((await cli('cost')).stdout).toMatch(/Total: at least \$1\.50[^]*turns is unknown/);
});

test('the start of an id will do, and so will none', async () => {
  const prefixed = await cli('status', 'done-u', '--json');
  expect(JSON.parse(prefixed.stdout).id).toBe('done-unlanded');
  expect(prefixed.stderr).toMatch(/^Taking done-unlanded/);
  expect((await json<RunStatus>('status')).id).toBe('waiting');
  expect((await cli('tell', 'Keep it small')).stderr).toMatch(/^Taking waiting/);
  expect((await cli('tell', 'wai', 'Briefly, please')).exitCode).toBe(0);

  for (const [args, message, cwd = repo] of [
    [['close', 'done-', '--yes'], /Several runs start[^]*done-landed +done/],
    [['land'], /Several runs could be meant[^]*edited +done/],
    [['tell', 'waiting'], /"waiting" could be a run's id/],
    [['tell', 'wait', 'here'], /"wait here" could be one text/],
    [['answer', 'wait', 'approve'], /missing required argument 'choice'/],
    [['cancel', ''], /no run ""/],
    [['cancel'], /only run that is unfinished.* is in .*\nhint: .*give its id/, makeRepo()],
  ] as [string[], RegExp, string?][]) {
    const { exitCode, stderr } = await world.cli(args, { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  const { status, events } = await client.show('waiting');
  expect(status.state).toBe('waiting');
  const told = events.flatMap(({ kind, text }) => (kind === 'decision' ? text : []));
  expect(told).toEqual([/Keep it small/, /Briefly/].map((text) => expect.stringMatching(text)));
});

test('gc removes nothing unasked, and nothing that is young', async () => {
  const use = await client.disk();
  expect(use.byRun.find(({ id }) => id === 'edited')?.byKind.checkouts).toBeGreaterThan(0);
  expect(use.byKind.records).toBeGreaterThan(use.byKind.logs);

  expect((await json<Collected>('gc', '--older-than', '1h')).removed).toEqual([]);
  expect((await json<Collected>('gc', '--dry-run')).freedBytes).toBeGreaterThan(0);
  expect(await cli('gc')).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/--yes/) });
  expect(hasCheckout('done-landed')).toBe(true);
});

test('gc removes what ended runs leave, and spares work, and a run that is resumed meanwhile', async () => {
  const patch = (await cli('diff', 'done-landed')).stdout;
  const cost = await client.cost();
  // As a gc that was killed leaves them.
  rmSync(home.run('done-unlanded', 'work.state', 'complete'));
  writeFiles(home.root, { 'setups/.removing-1/half': 'x', 'setups/old/file': 'x' });
  utimesSync(path.join(home.setups, 'old'), 1, 1);

  const { removed, kept, failed } = await client.gc({
    confirm: async (planned) => {
      expect(named(planned.removed, 'checkouts')).toContain('cancelled');
      await client.resume('cancelled');
    },
  });

  expect(failed).toEqual([]);
  expect(named(removed, 'checkouts')).toEqual(['done-landed', 'done-unlanded']);
  expect(named(removed, 'logs')).toEqual(['done-landed', 'done-unlanded', 'edited']);
  expect(named(removed, 'checkpoints')).toEqual(['done-landed']);
  expect(kept.map(({ kind, name, hold }) => `${kind} ${name} ${hold}`)).toEqual(
    expect.arrayContaining([
      'checkouts cancelled unfinished',
      'checkouts waiting unfinished',
      'checkouts edited edited',
      'checkpoints done-unlanded notLanded',
      expect.stringMatching(/^caches \w+ unfinished/),
    ]),
  );
  expect(readdirSync(home.setups)).toEqual([]);
  expect(readdirSync(outside)).toEqual(['precious']);
  expect(existsSync(home.run('edited', 'work', 'ignored-notes'))).toBe(true);
  expect([hasCheckout('done-landed'), hasCheckout('done-unlanded')]).toEqual([false, false]);
  expect(refsOf('done-landed')).toEqual(['commit']);

  git(repo, 'gc', '--prune=now');
  expect((await cli('diff', 'done-landed')).stdout).toBe(patch);
  expect((await cli('show', 'done-landed')).stdout).toMatch(
    /Timeline[^]*Removed +its checkouts, checkpoints and logs, by gc on \d{4}/,
  );
  expect((await cli('logs', 'done-landed')).stdout).toMatch(/log up to .* was removed by gc/);
  expect((await client.cost()).costUsd).toBe(cost.costUsd);
  expect((await client.gc()).removed).toEqual([]);
});

test('a cancelled run keeps its work, and its resume waits for a gc that is under way', async () => {
  await cancelled.agent.called('implementer', 2);
  await client.cancel('cancelled');
  await searchShows('cancelled', 'cancelled');
  expect(named((await client.gc()).removed, 'checkouts')).toEqual(['cancelled']);
  expect((await cli('diff', 'cancelled')).stdout).toContain('b/half');

  cancelled.agent.release('go');
  await collecting(home, () =>
    whileRemoving(home, home.run('cancelled'), async () => {
      await client.resume('cancelled');
      await until(
        'it has an activity',
        async () => (await client.activities('cancelled')).length > 0,
      );
      // A whole other run goes by meanwhile.
      const more = await client.followUp('done-landed', 'More');
      expect((await client.wait(more.status.id)).state).toBe('done');
      expect(hasCheckout('cancelled')).toBe(false);
    }),
  );
  const status = await cancelled.wait();
  expect(git(repo, 'ls-tree', '--name-only', status.commit!, 'half')).toBe('half');
  expect(Object.keys(status.removed!)).toEqual(['logs']);
  expect((await client.land(['done-unlanded']))[0]?.delivery.state).toBe('landed');
});

test('close takes several ids, and closes none if one cannot be', async () => {
  expect((await cli('close', 'edited', 'waiting', '--yes')).exitCode).toBe(1);
  expect(hasCheckout('edited')).toBe(true);
  expect(await json('close', 'edit', 'done-landed-', '--yes')).toMatchObject([
    { id: 'edited', worktree: null, notices: [] },
    { id: 'done-landed-f1', worktree: null },
  ]);
  expect(await json('close', 'edited', '--yes')).toMatchObject({ id: 'edited' });
});

test('a checkout that was replaced by a link stays, with what the link leads to', async () => {
  await searchShows('cancelled', 'done');
  const [dir, other] = [realpathSync(home.run('cancelled', 'work')), makeRepo()];
  rmSync(home.run('cancelled', 'work.state', 'complete'));
  rmSync(dir, { recursive: true });
  symlinkSync(other, dir);
  expect(named((await client.gc()).kept, 'checkouts')).toContain('cancelled');
  expect(git(other, 'log', '--format=%s')).toBe('Start');
});

test('a mirror stays until the repository has its branch', async () => {
  writeFiles(world.env.HOME!, { '.gitconfig': '[user]\nname = Test\nemail = user@example.com\n' });
  const origin = makeRepo();
  const url = pathToFileURL(origin).href;
  const { status } = await world.run({ request: { repo: url, id: 'by-url' } });
  await searchShows('by-url', 'done');
  const mirror = home.mirror(url);
  const { kept } = await client.gc();
  expect(kept).toContainEqual(expect.objectContaining({ kind: 'mirrors', hold: 'unpushed' }));

  git(mirror, 'push', 'origin', status.branch);
  expect(named((await client.gc()).removed, 'mirrors')).toEqual([path.basename(mirror)]);
  expect(existsSync(mirror)).toBe(false);
  expect((await cli('diff', 'by-url')).stdout).toContain('b/change.txt');
  await expect(client.followUp('by-url', 'More')).rejects.toThrow('gc has removed the mirror');
  await expect(client.land(['by-url'])).rejects.toMatchObject({
    hint: `Fetch it: ${takingCommand(await client.lastOnBranch('by-url'))}`,
  });

  // The board and MCP show this command.
  const taker = makeRepo();
  await execa('sh', ['-c', takingCommand(await client.status('by-url'))], {
    cwd: taker,
    env: world.env,
    extendEnv: false,
  });
  expect(git(taker, 'rev-parse', status.branch)).toBe(status.commit);
});

test('a mirror stays while a command is starting a run in it', async () => {
  const url = pathToFileURL(makeRepo()).href;
  const bin = scratchDir();
  const held = `case "$*" in *fetch*) touch ${bin}/held; until [ -e ${bin}/go ]; do sleep 0.1; done;; esac`;
  writeFiles(bin, { git: `#!/bin/sh\n${held}\nexec '${which.sync('git')}' "$@"\n` });
  const slow = world.clientWith({ PATH: `${bin}:${world.env.PATH}` });
  const starting = world.run({ request: { repo: url } }, slow);
  await until('it fetches', () => existsSync(path.join(bin, 'held')));
  const { kept } = await client.gc().finally(() => writeFiles(bin, { go: '' }));
  expect(named(kept, 'mirrors')).toContain(path.basename(home.mirror(url)));
  expect((await starting).status.state).toBe('done');
});

test("with no id, a decision does not reach a URL's run from some other repository", async () => {
  const { id } = await world.run({ request: { repo: pathToFileURL(makeRepo()).href, yes: false } });
  await client.reject('waiting');
  expect(await cli('approve')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/is in file:.*\nhint: .*give its id/),
  });
  expect((await world.cli(['reject'])).stderr).toContain(`Taking ${id}`);
});

test('a run from uncommitted work, with an attachment, resumes, lands and is followed up, each after a gc', async () => {
  const own = makeRepo({ '.gitignore': 'ignored*\n' });
  writeFiles(own, { mine: 'Not committed' });
  const attach = [path.join(writeFiles(scratchDir(), { 'spec.txt': 'Attached' }), 'spec.txt')];
  const run = await world.start({
    repo: own,
    script: {
      implementer: [{ holdUntil: 'go' }, {}],
      'f1/implementer': does('touch f', 'feat: f'),
    },
    request: { dirty: true, attach },
  });
  async function collect(state: string) {
    await searchShows(run.id, state);
    const collected = await client.gc();
    expect(collected.failed).toEqual([]);
    git(own, 'gc', '--prune=now');
    return collected;
  }
  await run.agent.called('implementer', 1);
  await client.cancel(run.id);

  // Its checkout has a copy of its own.
  const caches = cachesOf(home, (await client.status(run.id)).gitDir!);
  writeFiles(caches, { 'base/tools/file': '' });
  writeFiles(home.run(run.id, 'work'), { 'ignored-notes': 'Mine' });
  expect(named((await collect('cancelled')).removed, 'caches')).toContain(path.basename(caches));
  await client.close(run.id);

  run.agent.release('go');
  await client.resume(run.id);
  const { commit } = await run.wait();
  expect(git(own, 'show', `${commit}:mine`)).toBe('Not committed');
  await collect('done');
  expect((await client.land([run.id]))[0]?.delivery.state).toBe('landed');
  expect(named((await collect('done')).removed, 'checkpoints')).toEqual([run.id]);
  expect(git(own, 'show', `refs/quintet/${run.id}/uncommitted:mine`)).toBe('Not committed');

  const more = await client.followUp(run.id, 'More');
  expect(more.notices).toEqual([]);
  expect((await client.wait(more.status.id)).state).toBe('done');
  const given = home.run(more.status.id, 'notes', 'attachments', 'spec.txt');
  expect(readFileSync(given, 'utf8')).toBe('Attached');
}, 240_000);

withTmux('on a terminal', () => {
  test.each([
    ['n', 'exit 1', true],
    ['y', 'exit 0', false],
  ])('gc asks first, and takes "%s"', async (key, exit, stays) => {
    const store = new SetupStore(home, 'a-key', new AbortController().signal);
    await store.refuse('Why');
    const terminal = await openTerminal(world.env, ['gc']);
    await terminal.shows('Remove that?');
    expect(await terminal.screen()).toContain('setups, 1 entry');
    await terminal.press(key);
    await terminal.shows(exit);
    expect((await store.read()) !== undefined).toBe(stays);
  });
});

test("a worker applies the user's retention by itself, unless it is off", async () => {
  await world.run({ repo, request: { id: 'last', yes: false } });
  await client.reject('last');
  await searchShows('last', 'rejected');
  const configure = (text: string) =>
    writeFiles(world.env.HOME!, { '.config/quintet/config.yaml': `retention: { ${text} }` });
  configure('enabled: false, age: 1ms');
  writeFiles(home.root, { 'gc/last.json': '0' });
  const { signal } = new AbortController();
  expect(await applyRetention({ home, env: world.env }, signal)).toBeUndefined();
  expect(hasCheckout('last')).toBe(true);

  configure('age: 1ms');
  await world.kill('worker');
  await client.machine.up();
  await until('the checkout and the caches are gone', () => {
    return !hasCheckout('last') && readdirSync(home.path('caches')).length === 0;
  });
  expect((await client.status('last')).state).toBe('rejected');
});
