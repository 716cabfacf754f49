import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from '@jest/globals';
import pWaitFor from 'p-wait-for';
import type { Environment } from '../../src/domain/environment.js';

const made: string[] = [];
const cleanups: (() => unknown)[] = [];

afterAll(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  for (const dir of made.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});

/** Runs when the test file ends, before its folders are removed. */
export function atEnd(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** A new folder, removed when the test file ends. */
export function scratchDir(): string {
  // A short name, because a socket's path may have only about 100 bytes.
  const dir = mkdtempSync(path.join(os.tmpdir(), 't'));
  made.push(dir);
  return dir;
}

/** Writes files under `dir`. Those that start with `#!` are executable. */
export function writeFiles(dir: string, files: Record<string, string>): string {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(dir, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return dir;
}

/** An environment built from nothing, so that no test sees the developer's keys or config. */
export function scratchEnv(extra: Environment = {}): Environment {
  return {
    PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: scratchDir(),
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    npm_config_offline: 'true',
    ...extra,
  };
}

/** Waits for a condition, and fails with its name when it does not come. */
export async function until(
  what: string,
  holds: () => boolean | Promise<boolean>,
  milliseconds = 150_000,
): Promise<void> {
  const timeout = { milliseconds, message: `Timed out waiting until ${what}` };
  // Many conditions ask the server or start a program, which takes the cores from what is awaited.
  await pWaitFor(holds, { interval: 100, timeout });
}
