// How soon the watchdog starts a service again, and its note of doing so, for commands to report.
import { rmSync } from 'node:fs';
import { readJson, writeJson } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import type { Service } from '../records.js';

export interface Restarts {
  /** In a row, with no stable period between them. */
  count: number;
  /** Those that were down the last time. */
  services: Service[];
  /** Why the last one failed. */
  error?: string;
}

const FIRST_PAUSE_S = 10;
const LONGEST_PAUSE_S = 300;
const PROMPT_RESTARTS = 4;

/** Seconds to wait after `count` restarts in a row. A service that `hung` has had its pause. */
export function pauseAfter(count: number, hung = false): number {
  if (count < PROMPT_RESTARTS) return hung ? 0 : FIRST_PAUSE_S;
  return Math.min(FIRST_PAUSE_S * 2 ** (count - PROMPT_RESTARTS + 1), LONGEST_PAUSE_S);
}

const fileOf = (home: Home) => home.path('services', 'restarts.json');

export const readRestarts = (home: Home) => readJson<Restarts>(fileOf(home));
export const saveRestarts = (home: Home, restarts: Restarts) => writeJson(fileOf(home), restarts);
export const forgetRestarts = (home: Home) => rmSync(fileOf(home), { force: true });
