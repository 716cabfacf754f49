import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { endProcessTree, TREE_VARIABLE } from '../../src/processes/process-tree.js';
import { readRecords, saveRecord } from '../../src/processes/records.js';
import { runCommand } from '../../src/processes/run-command.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { identify, procTable, psTable } from '../../src/processes/table.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';

const env = scratchEnv();
const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());
const context = { supervisor, env, signal: new AbortController().signal };

/** Starts three children that ignore SIGTERM: in a new session, with no environment, and both. */
function stubbornFamily() {
  const cwd = writeFiles(scratchDir(), {
    'child.cjs': `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);
      require('fs').appendFileSync('pids', process.pid + '\\n');`,
    'parent.cjs': `for (const options of [{ detached: true }, { env: {} }, { detached: true, env: {} }])
      require('child_process').spawn(process.execPath, ['child.cjs'], options);`,
  });
  const file = path.join(cwd, 'pids');
  const pids = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
  return {
    cwd,
    started: () => until('all three have started', () => pids().length === 3),
    alive: () => pids().filter((pid) => identify(Number(pid))),
  };
}

describe('a tree of processes', () => {
  const tables = Object.entries(existsSync('/proc/self') ? { procTable, psTable } : { psTable });

  test.each(tables)('is ended whole through %s, and a stranger is left', async (token, table) => {
    const tree = stubbornFamily();
    const started = os.uptime();
    const stranger = spawn('sleep', ['60'], { env });
    spawn('node', ['parent.cjs'], { cwd: tree.cwd, env: { ...env, [TREE_VARIABLE]: token } });
    await tree.started();

    await endProcessTree({ token, started }, table);

    expect(tree.alive()).toEqual([]);
    expect(identify(stranger.pid!)).toBeDefined();
    stranger.kill();
  });

  test('is swept up after its owner and the orphan-killer have both died', async () => {
    const tree = stubbornFamily();
    const records = scratchDir();
    const token = 'orphan';
    saveRecord(records, { token, started: os.uptime(), owner: { pid: process.pid, started: -9 } });
    spawn('node', ['parent.cjs'], { cwd: tree.cwd, env: { ...env, [TREE_VARIABLE]: token } });
    await tree.started();

    await new Supervisor(records).sweep();

    expect(tree.alive()).toEqual([]);
  });

  test('is still ended when its record cannot be written after its start', async () => {
    const records = scratchDir();
    const own = new Supervisor(records);
    atEnd(() => own.close());
    // The environment is read between the two writes.
    const blocking = {
      ...env,
      get BLOCK() {
        symlinkSync(records, path.join(records, `${readRecords(records)[0]!.token}.new`));
        return '';
      },
    };
    const started = own.spawn('sleep', ['60'], { cwd: records, env: blocking });
    expect(readRecords(records).map(({ leader }) => leader)).toEqual([undefined]);

    await started.end();

    expect(identify(started.child.pid!)).toBeUndefined();
    expect(readdirSync(records)).toEqual([]);
  });
});

describe('runCommand', () => {
  const run = (command: string, timeoutMs = 60_000) =>
    runCommand({ command, cwd: scratchDir(), timeoutMs }, context);

  test('gives the exit code and the end of the output', async () => {
    const result = await run('yes filler | head -c 3000000; echo the end; exit 7');
    expect(result).toMatchObject({ exitCode: 7, timedOut: false });
    expect(result.output).toMatch(/the end\n$/);
    expect(result.output.length).toBeLessThanOrEqual(8000);
  });

  test('ends a background child that holds the pipes', async () => {
    const result = await run('nohup sleep 600 & echo $!');
    expect(result.exitCode).toBe(0);
    expect(identify(Number(result.output))).toBeUndefined();
  });

  test('a command that exits 0 when it is timed out has not passed', async () => {
    const result = await run('trap "exit 0" TERM; sleep 600 & wait', 300);
    expect(result).toMatchObject({ exitCode: null, timedOut: true });
  });

  test('rejects when aborted, after ending everything', async () => {
    const tree = stubbornFamily();
    const abort = new AbortController();
    const running = runCommand(
      { command: 'node parent.cjs', cwd: tree.cwd, timeoutMs: 60_000 },
      { ...context, signal: abort.signal },
    );
    await tree.started();
    abort.abort(new Error('cancelled'));
    await expect(running).rejects.toThrow('cancelled');
    expect(tree.alive()).toEqual([]);
  });
});
