// What must be known about an ACP session in its next turn, kept on disk.
import { hash } from 'node:crypto';
import path from 'node:path';
import { readJson, writeJson } from '../../store/files.js';

export interface SavedSession {
  /** Where it began. An agent may go on working there, whatever folder it is resumed in. */
  cwd: string;
  /** How much of its running total has been reported. */
  costUsd: number;
}

function fileOf(stateDir: string, session: string): string {
  return path.join(stateDir, `acp-${hash('sha256', session)}.json`);
}

export function readSavedSession(stateDir: string, session: string): SavedSession | undefined {
  return readJson<SavedSession>(fileOf(stateDir, session));
}

export function saveSession(stateDir: string, session: string, entry: SavedSession): void {
  writeJson(fileOf(stateDir, session), entry);
}
