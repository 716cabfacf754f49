// However the tests are stopped, they leave no process and no folder.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { identify, isAlive } from '../../src/processes/table.js';
import { scratchDir, scratchEnv, until } from '../support/scratch.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const cache = scratchDir();

test.each([
  ['SIGINT', 'the process group, as from Ctrl-C', -1],
  ['SIGTERM', 'npm alone', 1],
  ['SIGKILL', 'the process group', -1],
])('%s to %s', async (signal, _, sign) => {
  const [TMPDIR, PIDS_FILE] = [scratchDir(), path.join(scratchDir(), 'pids')];
  const { QUINTET_TEMPORAL_BIN = '' } = process.env;
  const env = scratchEnv({
    TMPDIR,
    PIDS_FILE,
    QUINTET_TEMPORAL_BIN,
    NODE_DISABLE_COMPILE_CACHE: '1',
  });
  const args = ['test', '--', `--cacheDirectory=${cache}`, '--testMatch=**/fixtures/endless.ts'];
  const npm = execa('npm', args, {
    cwd: root,
    env,
    extendEnv: false,
    reject: false,
    detached: true,
  });
  await until('a run is in a turn', () => existsSync(PIDS_FILE) || npm.exitCode !== null);
  const started = (JSON.parse(readFileSync(PIDS_FILE, 'utf8')) as number[]).map(identify);
  expect(started).not.toContain(undefined);

  process.kill(sign * npm.pid!, signal);
  expect((await npm).failed).toBe(true);
  await until('the folders are gone', () => readdirSync(TMPDIR).length === 0, 60_000);
  expect(started.filter((each) => isAlive(each!))).toEqual([]);
});
