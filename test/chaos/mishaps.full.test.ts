// What the crash test has found: git killed with its locks held, and files that cannot be written.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { waitOrRemoveLock } from '../../src/git/stale-lock.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';

const world = World.shared();
const ALL_FOUR = ['explorer', 'planner', 'implementer', 'reviewer'];

test('a git that is killed in mid-commit, and the locks of others before it, cost no turn', async () => {
  const killed = path.join(scratchDir(), 'killed');
  const repo = writeFiles(makeRepo(), {
    '.git/hooks/reference-transaction': `#!/bin/sh\n[ -e '${killed}' ] && exit\ntouch '${killed}' '${world.home}/runs/locked/work.state/index.lock'\nkill -9 $PPID\n`,
    '.git/refs/quintet/locked/commit.lock': '',
    '.git/refs/heads/quintet/locked.lock': '',
  });
  // Only from outside the sandbox can the hook leave a lock among Quintet's files.
  const config = { sandbox: { mode: 'off' } };
  const { status, agent } = await world.run({ repo, config, request: { id: 'locked' } });
  expect([standing(status), existsSync(killed)]).toEqual(['done', true]);
  expect(git(repo, 'rev-list', `main..${status.branch}`)).toBe(status.commit);
  expect(agent.roles()).toEqual(ALL_FOUR);
});

test('a lock that changes hands is left to its holder', async () => {
  const lock = path.join(writeFiles(scratchDir(), { 'ref.lock': '', next: '' }), 'ref.lock');
  const waiting = waitOrRemoveLock(lock);
  await execa('mv', ['next', 'ref.lock'], { cwd: path.dirname(lock) });
  await waiting;
  expect(existsSync(lock)).toBe(true);
});

test("a reader's writes are kept when putting them back takes two attempts", async () => {
  const [repo, failed] = [makeRepo({ '.gitattributes': 'README.md filter=once\n' }), scratchDir()];
  git(repo, 'config', 'filter.once.clean', 'cat');
  git(
    repo,
    'config',
    'filter.once.smudge',
    `cat; [ ! -e '${failed}/fail' ] || ! rm '${failed}/fail'`,
  );
  git(repo, 'config', 'filter.once.required', 'true');
  const sh = `echo idea > scribble; echo more >> README.md; touch '${failed}/fail'`;
  const { id, status } = await world.run({ repo, script: { explorer: [{ sh }] } });
  expect([standing(status), readdirSync(failed)]).toEqual(['done', []]);
  expect(
    git(repo, 'log', '--format=', '--name-only', `--glob=refs/quintet/${id}/put-back`),
  ).toContain('scribble');
});

test('an answer that the disk refuses is kept, and the worker lives', async () => {
  const { id, agent, wait } = await world.start({
    script: { explorer: [{ holdUntil: 'go' }] },
    config: { checks: [] },
  });
  const { workerPid } = await world.client.machine.up();
  await agent.called('explorer');
  const [log, receipt] = ['log.jsonl', 'turns/1.json'].map((name) =>
    path.join(world.home, 'runs', id, name),
  );
  await until('the turn is on record', () => readFileSync(receipt!, 'utf8').includes('explorer-1'));
  // Nothing can be written where a folder is.
  for (const file of [log!, receipt!]) {
    rmSync(file, { force: true });
    mkdirSync(file);
  }
  agent.release('go');
  expect(standing(await wait())).toContain('EISDIR');

  rmSync(receipt!, { recursive: true });
  await world.client.resume(id);
  expect(standing(await wait())).toBe('done');
  expect(agent.roles()).toEqual(ALL_FOUR);
  expect((await world.client.machine.up()).workerPid).toBe(workerPid);
});

test('a file for which there is only some room keeps its old contents', async () => {
  const file = path.join(scratchDir(), 'state.json');
  writeFileSync(file, '"old"');
  const files = new URL('../../dist/store/files.js', import.meta.url).href;
  const program = `(await import('${files}')).writeJson(process.argv[1], 'new'.repeat(10_000))`;
  const limited = ['-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath, '--input-type=module'];
  const options = { env: scratchEnv(), extendEnv: false, reject: false };
  const { stderr } = await execa('sh', [...limited, '-e', program, file], options);
  expect(stderr).toContain('EFBIG');
  expect(readFileSync(file, 'utf8')).toBe('"old"');
  expect(readdirSync(path.dirname(file))).toEqual(['state.json']);
});
