// `gc --records`, in one home. The tests go on from each other.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from '@jest/globals';
import { applyRetention } from '../../src/client/disk/retention.js';
import type { Collected, GcOptions } from '../../src/client/index.js';
import { does } from '../branch/support.js';
import { git, makeRepo } from '../support/repo.js';
import { until, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = new World();
const { client } = world;
const { home } = client.machine;
const repo = makeRepo();

const listed = async () => (await client.list()).map(({ id }) => id).sort();
const settled = (...ids: string[]) =>
  until(`the list has only ${ids.join(', ')}, all ended`, async () => {
    const runs = await client.list();
    return runs.every(({ endedAt }) => endedAt) && (await listed()).join() === ids.join();
  });
const finish = (id: string, where = repo) =>
  world.run({
    repo: where,
    script: {
      implementer: does(`touch ${id}`, `feat: ${id}`),
      'f1/implementer': does(`touch ${id}-f1`, 'feat: more'),
    },
    request: { id, repo: where },
  });
const forget = (options: GcOptions = {}) => client.gc({ ...options, records: true });
const records = ({ removed, kept, failed }: Collected) => [
  ...removed.flatMap(({ kind, name }) => (kind === 'records' ? `${name} removed` : [])).sort(),
  ...kept.flatMap(({ kind, name, hold }) => (kind === 'records' ? `${name} ${hold}` : [])).sort(),
  ...failed.map(({ error }) => error),
];

beforeAll(async () => {
  writeFiles(world.env.HOME!, { '.gitconfig': '[user]\nname = Test\nemail = user@example.com\n' });
  await Promise.all([
    ...['followed', 'rebased', 'saved', 'unlanded'].map((id) => finish(id)),
    world.run({ repo, request: { id: 'rejected', yes: false } }),
  ]);
  await client.reject('rejected');
  await client.wait((await client.followUp('followed', 'More')).status.id);
  await client.land(['followed', 'rebased', 'saved']);
  const mine = git(repo, 'commit-tree', '-m', 'Mine', 'HEAD^{tree}');
  git(repo, 'update-ref', 'refs/quintet/followed/kept/abc/stash', mine);
  writeFiles(home.run('saved', 'set-aside'), { mine: '' });
  await settled('followed', 'followed-f1', 'rebased', 'rejected', 'saved', 'unlanded');
}, 240_000);

test('records stay unless they are asked for, and while they are young', async () => {
  expect(records(await client.gc())).toEqual([]);
  expect(records(await forget({ olderThan: '1h' }))).toEqual([]);
});

test('a record stays while its repository is away', async () => {
  renameSync(repo, `${repo}.away`);
  const collected = await forget().finally(() => renameSync(`${repo}.away`, repo));
  expect(records(collected).filter((each) => !each.endsWith(' repositoryGone'))).toEqual([
    'saved personsWork',
  ]);
});

test('a record stays if its change is no longer on the branch', async () => {
  git(repo, 'reset', '--hard', 'HEAD~2');
  const collected = await forget({ dryRun: true });
  git(repo, 'reset', '--hard', 'ORIG_HEAD');
  expect(records(collected)).toContain('rebased notLanded');
});

test('runs whose work has landed are forgotten whole, and their branches stay', async () => {
  const branches = git(repo, 'for-each-ref', 'refs/heads');
  await client.gc();
  let stdout = '';
  // One gc forgets the runs while another, which has found them too, waits for its answer.
  const overtaken = await forget({
    async confirm() {
      ({ stdout } = await world.cli(['gc', '--records', '--yes', '--json'], { cwd: repo }));
      await settled('saved', 'unlanded');
    },
  });
  expect(overtaken.failed).toEqual([]);
  expect(records(JSON.parse(stdout) as Collected)).toEqual([
    'followed removed',
    'rebased removed',
    'rejected removed',
    'saved personsWork',
    'unlanded notLanded',
  ]);

  await expect(client.status('followed-f1')).rejects.toThrow('There is no run');
  expect(['followed', 'followed-f1', 'rejected'].filter((id) => existsSync(home.run(id)))).toEqual(
    [],
  );
  const refsOf = (id: string) =>
    git(repo, 'for-each-ref', '--format=%(refname:lstrip=3)', `refs/quintet/${id}`);
  expect(['followed', 'followed-f1', 'rejected'].map(refsOf)).toEqual(['kept/abc/stash', '', '']);
  // No branch has the commit as it was before its rebase.
  expect(refsOf('rebased')).toMatch(/^commit\nfound\/\w+$/);
  expect(git(repo, 'for-each-ref', 'refs/heads')).toBe(branches);
  expect((await client.land(['unlanded']))[0]?.delivery.state).toBe('landed');
});

test('a run that is followed up while gc waits for an answer keeps its record', async () => {
  await client.gc();
  const collected = await forget({
    confirm: async (planned) => {
      expect(records(planned)).toContain('unlanded removed');
      await client.wait((await client.followUp('unlanded', 'More')).status.id);
      await settled('saved', 'unlanded', 'unlanded-f1');
    },
  });
  expect(records(collected)).toContain('unlanded unfinished');
  expect((await client.land(['unlanded']))[0]?.delivery.state).toBe('landed');
});

test('retention forgets a run that was pushed from a mirror which others still use', async () => {
  const url = pathToFileURL(makeRepo()).href;
  const [{ status }] = await Promise.all([finish('pushed', url), finish('unpushed', url)]);
  await settled('pushed', 'saved', 'unlanded', 'unlanded-f1', 'unpushed');
  git(home.mirror(url), 'push', 'origin', status.branch);

  const settings = 'retention: { age: 1ms, records: 1ms }';
  writeFiles(world.env.HOME!, { '.config/quintet/config.yaml': settings });
  writeFiles(home.root, { 'gc/last.json': '0' });
  await applyRetention({ home, env: world.env }, new AbortController().signal);
  await settled('saved', 'unpushed');
  const branches = ['for-each-ref', '--format=%(refname:short)', 'refs/heads'];
  expect(git(home.mirror(url), ...branches)).toBe('quintet/unpushed');
});

test('a cancelled run keeps its record and its work, though its folder was removed by hand', async () => {
  const script = { implementer: [{ sh: 'touch half', holdUntil: 'never' }] };
  await world.start({ repo, script, request: { id: 'cancelled' } });
  await until('it has written', () => existsSync(home.run('cancelled', 'work', 'half')));
  await client.cancel('cancelled');
  await settled('cancelled', 'saved', 'unpushed');
  rmSync(home.run('cancelled'), { recursive: true });
  expect(records(await forget())).toContain('cancelled onlyCopy');
});

test('retention packs a mirror that has gathered too many packs', async () => {
  const mirror = (await client.status('unpushed')).mirror!;
  git(mirror, 'config', 'gc.autoPackLimit', '1');
  git(mirror, 'repack');
  git(mirror, 'tag', 'another', git(mirror, 'hash-object', '-w', 'config'));
  git(mirror, 'repack');
  expect(git(mirror, 'count-objects', '--verbose')).toContain('packs: 2');
  await applyRetention({ home, env: world.env }, new AbortController().signal);
  expect(git(mirror, 'count-objects', '--verbose')).toContain('packs: 1');
});

test("a queue's earlier histories go, and what it has said stays", async () => {
  writeFiles(world.env.HOME!, { '.config/quintet/config.yaml': 'retention: { enabled: false }' });
  const own = makeRepo();
  const config = { limits: { historyEvents: 1 } };
  const { id } = await world.run({ repo: own, config });
  const [{ delivery }] = (await client.land([id])) as [{ delivery: object }];
  const histories = async (dryRun: boolean) =>
    (await client.gc({ dryRun })).removed.filter(({ kind }) => kind === 'histories').length;

  await until('the queue has continued as new', async () => (await histories(false)) === 1);
  await until('its first history has gone', async () => (await histories(true)) === 0);
  expect((await client.status(id)).delivery).toEqual(delivery);
});
