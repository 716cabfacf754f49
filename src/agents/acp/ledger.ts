// What must be known about an ACP session in its next turn, kept on disk.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeWhole } from '../../store/files.js';

export interface Entry {
  /** Where it began. An agent may go on working there, whatever folder it is resumed in. */
  cwd: string;
  /** How much of its running total has been reported. */
  costUsd: number;
}

function fileOf(stateDir: string, session: string): string {
  return path.join(stateDir, `acp-${createHash('sha256').update(session).digest('hex')}.json`);
}

export function readEntry(stateDir: string, session: string): Entry | undefined {
  const file = fileOf(stateDir, session);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Entry) : undefined;
}

export function saveEntry(stateDir: string, session: string, entry: Entry): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  writeWhole(fileOf(stateDir, session), JSON.stringify(entry));
}
