// The landing queue, with whole runs.
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import type { Delivered } from '../../src/client/index.js';
import { doubted } from '../support/proofs.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { refusal, type Script } from '../support/script.js';
import { CLI, type Scenario, standing, World } from '../support/world.js';
import { commitOn, does, markPushed, scratchFile, subjects, tipOf } from './support.js';

const world = World.shared();
const { client } = world;

const states = (runs: Delivered[]) => runs.map(({ delivery }) => delivery.state);
const adds = (name: string): Script => ({
  implementer: does(`echo ${name} > ${name}`, `feat: ${name}`),
});

/** A check that notes each tree that it passes. */
function noting(condition = 'true') {
  const log = scratchFile('checked');
  const run = `${condition} && git rev-parse HEAD^{tree} >> ${log}`;
  const trees = () => readFileSync(log, 'utf8').trim().split('\n');
  return { config: { checks: [{ name: 'test', run }] }, trees };
}

async function finished(scenario: Scenario) {
  const run = await world.run(scenario);
  expect(standing(run.status)).toBe('done');
  return run;
}

test('clean rebases land in a line with no turn, each checked, hooked, signed and by its author', async () => {
  const repo = makeRepo();
  const key = scratchFile('key');
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], {
    env: world.env,
    extendEnv: false,
  });
  const { config, trees } = noting();
  // Each execution of the queue takes one branch.
  const limits = { historyEvents: 20 };
  const a = await finished({ repo, config: { ...config, limits }, script: adds('a') });
  const b = await finished({ repo, config, script: adds('b') });
  git(repo, 'config', 'user.name', 'Ada');
  commitOn(repo, b.status.branch, { own: 'Own\n' }, 'By Ada');
  git(repo, 'config', 'user.name', 'Test User');
  commitFiles(repo, { other: 'Other\n' }, 'Other');
  const settings = { 'gpg.format': 'ssh', 'user.signingKey': key, 'commit.gpgSign': 'true' };
  for (const each of Object.entries(settings)) git(repo, 'config', ...each);
  const hook = '.git/hooks/commit-msg';
  writeFiles(repo, {
    [hook]: '#!/bin/sh\nprintf "\\nHooked\\n" >> "$1"\n',
    'README.md': 'Edited\n',
  });
  chmodSync(path.join(repo, hook), 0o755);
  expect(await client.status(a.id)).toMatchObject({
    delivery: null,
    behind: { onto: 'main', commits: 1, conflicts: [] },
  });

  const { stdout, exitCode } = await world.cli(['land', a.id, b.id, '--json']);
  expect([exitCode, ...states(JSON.parse(stdout))]).toEqual([0, 'landed', 'landed']);
  expect(git(repo, 'log', '-3', '--format=%s|%an|%b').split(/\n+/)).toEqual([
    'By Ada|Ada|Hooked',
    'feat: b|Test User|Hooked',
    'feat: a|Test User|Hooked',
  ]);
  for (const commit of ['main', 'main^', 'main~2']) {
    expect(git(repo, 'cat-file', 'commit', commit)).toContain('gpgsig');
  }
  // The base, each run, the new tip, and then once for each landing.
  expect(trees().slice(3)).toEqual(
    ['main~3', 'main~2', 'main'].map((at) => tipOf(repo, `${at}^{tree}`)),
  );
  expect([a.agent.calls().length, b.agent.calls().length]).toEqual([4, 4]);
  expect([userState(repo).status, tipOf(repo, b.status.branch)]).toEqual([
    'M README.md',
    tipOf(repo, 'main'),
  ]);
  expect(existsSync(path.join(world.home, 'runs', a.id, 'env.json'))).toBe(false);

  const before = userState(repo);
  expect((await client.list()).find(({ id }) => id === a.id)!.delivery).toMatchObject({
    state: 'landed',
    verified: true,
  });
  expect((await world.cli(['land', a.id])).stdout).toContain('main has this change already.');
  expect(userState(repo)).toEqual(before);
});

test('a conflict goes to the agents with both sides, and holds up nobody while it waits', async () => {
  const repo = makeRepo();
  const half = { sh: "sed -i '/^<<<<<<</d' README.md" };
  const a = await finished({
    repo,
    script: {
      implementer: does('echo Run > README.md', 'feat: say run'),
      'f1/implementer': [
        half,
        ...does('echo Both > README.md', 'feat: say both'),
        { sh: 'echo x > x', output: { commitMessage: 'feat: say both' } },
      ],
      'f1/reviewer': [{ output: { ...refusal('F1').output, verdict: 'blocked' } }, {}],
    },
  });
  const b = await finished({ repo, script: adds('b') });
  git(repo, 'config', 'user.email', 'ada@example.com');
  const own = commitOn(repo, a.status.branch, { own: 'Own\n' }, 'By Ada');
  git(repo, 'config', 'user.email', 'user@example.com');
  commitFiles(repo, { 'README.md': 'Main\n' }, 'Say main, for the banner');
  expect((await client.status(a.id)).behind!.conflicts).toEqual(['README.md']);

  const first = await client.land([a.id, b.id]);
  expect(states(first)).toEqual(['waiting', 'landed']);
  const resolver = first[0]!.delivery.run!;
  expect(a.agent.prompt('implementer', 1)).toMatch(
    /The file exists[^]*for the banner[^]*merge conflicts[^]*README\.md[^]*By Ada/,
  );
  expect(a.agent.prompt('implementer', 2)).toContain('README.md still has conflict markers');
  await expect(client.close(a.id)).rejects.toThrow('in the queue');

  await client.answer(resolver, 'stuck-1', 'continue', 'Go on');
  await until(
    'it has landed',
    async () => (await client.status(a.id)).delivery?.state === 'landed',
  );
  expect(subjects(repo, 'main').slice(1)).toEqual([
    'Say main, for the banner',
    'feat: b',
    'feat: say both',
  ]);
  expect(git(repo, 'log', '-1', '--format=%b')).toBe('Co-authored-by: Test User <ada@example.com>');
  expect([git(repo, 'show', 'main:README.md'), git(repo, 'show', 'main:own')]).toEqual([
    'Both',
    'Own',
  ]);
  expect(git(repo, 'for-each-ref', '--contains', own)).toContain('refs/quintet/');
});

test('a check that the new base turns red is mended, on a new branch when the old one was pushed', async () => {
  const { config, trees } = noting('test ! -f a -o ! -f strict -o -f mend');
  const script = { ...adds('a'), 'f1/implementer': does('touch mend', 'feat: a, mended') };
  const { id, repo, agent, status } = await finished({ config, script });
  markPushed(repo, status);
  commitFiles(repo, { strict: '' }, 'Be strict');
  expect((await client.sync(id)).delivery).toMatchObject({
    state: 'waiting',
    text: expect.stringContaining('it has been pushed'),
  });

  expect(states(await client.land([id]))).toEqual(['landed']);
  expect(agent.prompt('implementer', 1)).toMatch(/Be strict[^]*Failed: test/);
  expect(subjects(repo, 'main').slice(1)).toEqual(['Be strict', 'feat: a, mended']);
  expect(trees().at(-1)).toBe(tipOf(repo, 'main^{tree}'));
  expect(tipOf(repo, status.branch)).toBe(status.commit);
  expect((await client.status(id)).delivery!.state).toBe('landed');
});

test('sync moves only the branch; a follow-up builds on that; a file in the way stops the landing', async () => {
  const { config, trees } = noting();
  const script = { ...adds('a'), 'f1/implementer': does('touch more', 'feat: more') };
  const { id, repo, status } = await finished({ config, script });
  const tip = commitFiles(repo, { other: '' }, 'Other');
  const before = userState(repo);
  expect((await world.cli(['sync', id])).stdout).toContain('is on the tip of main');
  expect([tipOf(repo, `${status.branch}^`), userState(repo)]).toEqual([tip, before]);

  const more = await client.wait((await client.followUp(id, 'More')).status.id);
  expect(more).toMatchObject({ state: 'done', base: tip, result: { stat: { files: 2 } } });
  const checks = trees().length;
  writeFiles(repo, { more: 'Mine\n' });
  const blocked = await world.cli(['land', id]);
  expect([blocked.exitCode, tipOf(repo, 'main')]).toEqual([3, tip]);
  expect(blocked.stdout).toMatch(/would be overwritten[^]*more/);
  rmSync(path.join(repo, 'more'));
  expect(states(await client.land([id]))).toEqual(['landed']);
  expect([tipOf(repo, 'main'), trees().length]).toEqual([more.commit, checks]);
});

test('a tip that moves during the checks is checked again, in the sandbox', async () => {
  const dir = scratchDir();
  const outside = path.join(world.env.HOME!, 'escaped');
  const hold = `if test -f a -a -f one; then touch ${dir}/held; until test -f ${dir}/go; do sleep 0.05; done; fi`;
  const log = `${dir}/checked`;
  const run = `touch ${outside} 2>/dev/null; ${hold}; git rev-parse HEAD^{tree} >> ${log}`;
  const config = { checks: [{ name: 'test', run }], sandbox: { write: [dir] } };
  const { id, repo, status } = await finished({ config, script: adds('a') });
  commitFiles(repo, { one: '' }, 'One');
  const landing = client.land([id]);
  await until('the check runs', () => existsSync(`${dir}/held`));
  commitFiles(repo, { two: '' }, 'Two');
  writeFiles(dir, { go: '' });
  expect(states(await landing)).toEqual(['landed']);
  expect(subjects(repo, 'main').slice(1)).toEqual(['One', 'Two', 'feat: a']);
  expect(readFileSync(log, 'utf8')).toContain(tipOf(repo, 'main^{tree}'));
  expect(existsSync(outside)).toBe(!status.sandbox!.confined.includes('checks'));
});

test('doubts need acceptance, and so does a tip on which the checks cannot vouch for it', async () => {
  const doubtful = await finished(doubted());
  const refused = await world.cli(['land', doubtful.id]);
  expect([refused.exitCode, tipOf(doubtful.repo, 'main')]).toEqual([3, doubtful.status.base]);
  expect(refused.stdout).toMatch(/doubt[^]*--accept-doubts/);
  expect((await world.cli(['land', doubtful.id, '--accept-doubts'])).exitCode).toBe(0);
  expect(tipOf(doubtful.repo, 'main')).toBe(doubtful.status.commit);

  const { id, repo } = await finished({
    config: { checks: [{ name: 'test', run: 'test ! -f broken' }] },
  });
  const tip = commitFiles(repo, { broken: '' }, 'Break it');
  expect((await client.land([id]))[0]!.delivery).toMatchObject({
    state: 'waiting',
    needsAcceptance: true,
  });
  expect(tipOf(repo, 'main')).toBe(tip);
  expect((await client.land([id], { acceptDoubts: true }))[0]!.delivery).toMatchObject({
    state: 'landed',
    verified: false,
  });
});

test('an agent cannot land, markers do not, and what was squashed by hand is landed', async () => {
  const { id, repo, status } = await finished({ script: adds('a') });
  const tries = `"${process.execPath}" "${CLI}" land ${id} 2> $STAGE/said; touch x`;
  const other = await finished({ repo, script: { implementer: [{ sh: tries }] } });
  expect(other.agent.read('said')).toContain('only a person may decide');
  await expect(client.land([id, 'missing'])).rejects.toThrow('There is no run');
  await expect(client.land([id], { onto: 'missing' })).rejects.toThrow('--onto');

  commitOn(repo, other.status.branch, { x: '<<<<<<< HEAD\n' }, 'Oops');
  expect((await client.land([other.id]))[0]!.delivery.text).toContain('conflict markers in x');
  expect(tipOf(repo, 'main')).toBe(status.base);

  git(repo, 'merge', '--squash', status.branch);
  const tip = commitFiles(repo, {}, 'Squashed');
  git(repo, 'branch', '-D', status.branch);
  expect((await client.status(id)).delivery!.state).toBe('landed');
  expect((await client.land([id]))[0]!.delivery).toMatchObject({ state: 'landed', already: true });
  expect(tipOf(repo, 'main')).toBe(tip);
});

test('a follow-up that takes back a part of what was landed as copies lands too', async () => {
  const { id, repo, status } = await finished({
    script: {
      implementer: does('touch x y', 'feat: x and y'),
      'f1/implementer': does('rm y', 'fix: drop y'),
    },
  });
  markPushed(repo, status);
  commitFiles(repo, { other: 'Other\n' }, 'Other');
  expect((await world.cli(['land', id])).exitCode).toBe(0);
  expect((await world.cli(['follow-up', id, 'Drop y'])).exitCode).toBe(0);

  expect((await world.cli(['land', id])).exitCode).toBe(0);
  expect(['x', 'y'].map((name) => existsSync(path.join(repo, name)))).toEqual([true, false]);
});

test('a follow-up does not land alone where the work before it is missing', async () => {
  const { id, repo } = await finished({
    script: { ...adds('a'), 'f1/implementer': does('touch b', 'feat: b') },
  });
  git(repo, 'branch', 'release');
  await world.cli(['land', id]);
  await world.cli(['follow-up', id, 'More']);

  const { exitCode, stderr } = await world.cli(['land', id, '--onto', 'release']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('only a part of the work')]);
});

test("an ignored file of the person's is not overwritten", async () => {
  const { id, repo } = await finished({
    files: { '.gitignore': 'local\n' },
    script: { implementer: does(': > .gitignore; echo Theirs > local', 'feat: local') },
  });
  writeFiles(repo, { local: 'Mine\n' });

  expect((await world.cli(['land', id])).exitCode).toBe(3);
  expect(readFileSync(path.join(repo, 'local'), 'utf8')).toBe('Mine\n');
});

test('a follow-up that starts during the checks takes the landing back', async () => {
  const [started, go] = [scratchFile('started'), scratchFile('go')];
  const run = `! test -e other -a -e a || { touch ${started}; until test -e ${go}; do sleep 0.1; done; }`;
  const { id, repo } = await finished({
    config: { checks: [{ name: 'test', run }] },
    script: { ...adds('a'), 'f1/implementer': does('touch b', 'feat: b') },
  });
  const tip = commitFiles(repo, { other: 'Other\n' }, 'Other');
  const landing = world.cli(['land', id]);
  await until('it is being checked', () => existsSync(started));
  await world.cli(['follow-up', id, 'More', '--detach']);
  writeFiles(path.dirname(go), { go: '' });

  expect([(await landing).exitCode, tipOf(repo, 'main')]).toEqual([3, tip]);
  expect(standing(await client.wait(`${id}-f1`))).toBe('done');
});

test('`cancel` withdraws a landing during its checks, and it can be asked for again', async () => {
  const [started, go] = [scratchFile('started'), scratchFile('go')];
  const run = `! test -e other -a -e a || { touch ${started}; until test -e ${go}; do sleep 0.1; done; }`;
  const { id, repo } = await finished({
    config: { checks: [{ name: 'test', run }] },
    script: adds('a'),
  });
  const tip = commitFiles(repo, { other: 'Other\n' }, 'Other');
  const landing = client.land([id]);
  await until('it is being checked', () => existsSync(started));

  expect(await client.cancel(id)).toMatchObject({ decision: 'taken', delivery: null });
  expect(await landing).toMatchObject([{ delivery: { state: 'waiting', withdrawn: true } }]);
  writeFiles(path.dirname(go), { go: '' });
  const checkout = path.join(world.home, 'runs', id, 'verify');
  await until('the queue has tidied up', () => !existsSync(checkout));
  expect(tipOf(repo, 'main')).toBe(tip);
  await until('it has landed', async () => states(await client.land([id]))[0] === 'landed');
});

test('a check that the target has added to quintet.yaml is run on the rebase', async () => {
  const { id, repo } = await finished({ script: adds('a') });
  const { config, trees } = noting();
  commitFiles(repo, { 'quintet.yaml': JSON.stringify(config) }, 'Add a check');
  expect((await world.cli(['land', id])).exitCode).toBe(0);
  expect(trees().at(-1)).toBe(tipOf(repo, 'main^{tree}'));
});
