// The files of a run that another host needs, to go on with it. Its environment is never among them.
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { listDir, sizeOf } from './files.js';
import { LOG_FILE } from './run-log.js';

export const LEASE_FILE = 'lease.json';
export const CHILD_STATE_FILE = 'state.json';
export const SANDBOX_FILE = 'sandbox.json';
/** The log is pushed in parts, each named by its offset, so that no byte is stored twice. */
const LOG_PARTS = 'log';

const FILES = [LEASE_FILE, 'instructions.json', CHILD_STATE_FILE, SANDBOX_FILE];
const FOLDERS = ['turns', 'told', 'mail', LOG_PARTS];
/** Git hosts refuse files of a hundred megabytes. */
const PART_BYTES = 8_000_000;

export function namesIn(dir: string, folder: string): string[] {
  return listDir(path.join(dir, folder))
    .filter((name) => /\.(json|part)$/.test(name))
    .map((name) => `${folder}/${name}`)
    .sort();
}

const offsetOf = (part: string) => Number(path.parse(part).name);

async function cutLog(dir: string): Promise<void> {
  const last = namesIn(dir, LOG_PARTS).at(-1);
  const size = sizeOf(path.join(dir, LOG_FILE));
  let start = last ? offsetOf(last) + sizeOf(path.join(dir, last)) : 0;
  fs.mkdirSync(path.join(dir, LOG_PARTS), { recursive: true });
  for (; start < size; start += PART_BYTES) {
    const part = path.join(dir, LOG_PARTS, `${String(start).padStart(12, '0')}.part`);
    const end = Math.min(start + PART_BYTES, size) - 1;
    await pipeline(
      fs.createReadStream(path.join(dir, LOG_FILE), { start, end }),
      fs.createWriteStream(`${part}.draft`, { mode: 0o600 }),
    );
    fs.renameSync(`${part}.draft`, part);
  }
}

/** Their paths within the run's folder. */
export async function portableFiles(dir: string): Promise<string[]> {
  await cutLog(dir);
  return [
    ...FILES.filter((file) => fs.existsSync(path.join(dir, file))),
    ...FOLDERS.flatMap((folder) => namesIn(dir, folder)),
  ];
}

/** Adds to the log the parts that it lacks. */
export function joinLog(dir: string): void {
  for (const part of namesIn(dir, LOG_PARTS)) {
    if (offsetOf(part) < sizeOf(path.join(dir, LOG_FILE))) continue;
    fs.appendFileSync(path.join(dir, LOG_FILE), fs.readFileSync(path.join(dir, part)), {
      mode: 0o600,
    });
  }
}
