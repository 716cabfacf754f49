import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import os from 'node:os';
import type { Environment } from '../domain/environment.js';
import { inPackage } from '../domain/package.js';
import { TREE_VARIABLE } from './process-tree.js';
import { endRecorded, type TreeRecord, readRecords, saveRecord } from './records.js';
import { identify, isAlive } from './table.js';

export interface Exit {
  /** Null when it was ended by a signal or never started. */
  code: number | null;
  /** Why it could not be started. */
  error?: Error;
}

export interface Supervised {
  child: ChildProcessWithoutNullStreams;
  /** Settles when the first process exits; its descendants may still hold its pipes. */
  exited: Promise<Exit>;
  /** Ends the process and all its descendants. Call it in a `finally`; calling twice is harmless. */
  end(): Promise<void>;
}

interface SpawnOptions {
  cwd: string;
  env: Environment;
  signal?: AbortSignal;
}

/** Starts processes that outlive neither their use nor this process. */
export class Supervisor {
  private readonly owner = identify(process.pid) ?? { pid: process.pid, started: 0 };
  private orphanKiller: ChildProcess | undefined;

  constructor(private readonly recordsDir: string) {
    mkdirSync(recordsDir, { recursive: true, mode: 0o700 });
  }

  /** Ends what dead workers left behind when their orphan-killers died with them. */
  async sweep(): Promise<void> {
    const orphans = readRecords(this.recordsDir).filter((record) => !isAlive(record.owner));
    // An old leader's pid may be another process's by now, so only the token is trusted.
    await Promise.all(
      orphans.map(({ token, started }) => endRecorded(this.recordsDir, { token, started })),
    );
  }

  /** The process and its descendants are ended when `signal` aborts. */
  spawn(file: string, args: string[], { cwd, env, signal }: SpawnOptions): Supervised {
    this.keepOrphanKiller();
    const record: TreeRecord = { token: randomUUID(), started: os.uptime(), owner: this.owner };
    // Recorded first: a crash just after the spawn must not leave a process that nobody knows.
    saveRecord(this.recordsDir, record);
    const child = spawn(file, args, {
      cwd,
      env: { ...env, PWD: cwd, [TREE_VARIABLE]: record.token },
      detached: true,
    });
    const exited = new Promise<Exit>((resolve) => {
      child.once('exit', (code) => resolve({ code }));
      child.on('error', (error) => resolve({ code: null, error }));
    });
    // A process may exit without reading its input. Its exit says what went wrong.
    child.stdin.on('error', () => {});
    record.leader = child.pid;
    try {
      saveRecord(this.recordsDir, record);
    } catch {
      // A full disk. The process runs, so the caller must get it; the first record has its token.
    }

    let ending: Promise<void> | undefined;
    const end = () => (ending ??= endRecorded(this.recordsDir, record));
    const onAbort = () => void end();
    signal?.addEventListener('abort', onAbort);
    void exited.then(() => signal?.removeEventListener('abort', onAbort));
    return { child, exited, end };
  }

  /** Lets the orphan-killer go, which ends anything still running. */
  close(): void {
    this.orphanKiller?.stdin?.end();
  }

  private keepOrphanKiller(): void {
    if (this.orphanKiller?.exitCode === null && this.orphanKiller.signalCode === null) return;
    const script = inPackage('dist/processes/orphan-killer.js');
    this.orphanKiller = spawn(process.execPath, [script, this.recordsDir, String(process.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'inherit'],
      env: { PATH: '/usr/bin:/bin' },
    });
    this.orphanKiller.unref();
  }
}
