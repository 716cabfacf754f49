import type { LiveStep } from '../../domain/live-check.js';
import type { Usage } from '../../domain/run/turns/usage.js';

export interface Diagnosis {
  name: string;
  /** `problem`: a run could not start, or would stop. */
  level: 'ok' | 'note' | 'problem';
  detail: string;
  /** For what a live turn has shown. `usage` comes with the step `cost`. */
  live?: { agent: string; step: LiveStep; usage?: Usage };
}

export const diagnoses = (
  name: string,
  level: Diagnosis['level'],
  ...details: string[]
): Diagnosis[] => details.map((detail) => ({ name, level, detail }));
