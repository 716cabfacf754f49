import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../src/domain/environment.js';
import type { Build } from '../../src/local/build.js';
import { birthFromPs } from '../../src/local/process/instance.js';
import { inspectServices, stopServices } from '../../src/local/services.js';
import { Home } from '../../src/store/home.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const TEMPORAL = process.env.QUINTET_TEMPORAL_BIN!;

export type Setting = ReturnType<typeof newSetting>;

/** A new home with the real server and a stand-in worker. What is killed stays dead. */
export function newSetting(extra: Environment = {}) {
  const dir = scratchDir();
  const setting = {
    home: new Home(path.join(dir, `my 家 $HOME's?#%`)),
    env: scratchEnv({ QUINTET_TEMPORAL_BIN: TEMPORAL, QUINTET_WATCHDOG: 'off', ...extra }),
    workerEntry: fixture('worker.mjs'),
    buildFile: path.join(dir, 'build.json'),
    stopGraceMs: 10_000,
  };
  setBuild(setting, { version: '0.9.0', id: 'a' });
  atEnd(() => stopServices({ ...setting, stopGraceMs: 0 }));
  return setting;
}

export function setBuild({ buildFile }: { buildFile: string }, build: Build): void {
  writeFileSync(buildFile, JSON.stringify(build));
}

/** An executable named `temporal` that runs `script`. */
export function program(script: string): string {
  return path.join(writeFiles(scratchDir(), { temporal: `#!/bin/sh\n${script}\n` }), 'temporal');
}

/** A separate process that calls ensureServices. `output` settles when its pipes close. */
export function command({ home, env, workerEntry, buildFile }: Setting) {
  const args = [fixture('command.mjs'), home.root, workerEntry, buildFile];
  const child = spawn(process.execPath, args, { env, detached: true });
  let text = '';
  for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (chunk) => (text += chunk));
  const output = new Promise<string>((resolve) => child.on('close', () => resolve(text)));
  return { pid: child.pid!, output };
}

export const isAlive = (pid: number) => birthFromPs(pid) !== undefined;

export async function kill(pid: number): Promise<void> {
  process.kill(pid, 'SIGKILL');
  await until(`process ${pid} is gone`, () => !isAlive(pid));
}

/** The pids that processes have added to a file in the home. */
export function pidsIn({ home }: Setting, name: string): number[] {
  const file = home.path(name);
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : [];
}

export async function api({ home }: Setting, route: string, body?: object) {
  const init = body && { method: 'POST', body: JSON.stringify(body) };
  const url = `${inspectServices(home).httpUrl}/api/v1/namespaces/default${route}`;
  return JSON.parse(await (await fetch(url, init)).text());
}

export async function retentionYears(setting: Setting): Promise<number> {
  const { config } = await api(setting, '');
  return Number.parseInt(config.workflowExecutionRetentionTtl, 10) / (365 * 24 * 60 * 60);
}
