// What has been found out about a run and the sandbox. A lead and its sub-issues share it.
import type { SandboxAnswers } from '../../domain/sandbox/sandbox.js';
import { readJson, writeJson } from '../../store/files.js';
import { SANDBOX_FILE } from '../../store/portable.js';
import type { RunFiles } from '../run/files.js';

export interface Decisions {
  /** Why each of these runs outside the sandbox. */
  outside: Record<string, string>;
  warnings: string[];
  /** Those that work in the sandbox, or no better outside it. They are not tried there again. */
  settled: string[];
  /** The hosts whose sandbox has worked. One that loses it does not go on without. */
  workedOn: string[];
  /** The repository's caches made the base fail, so this run's checkouts start with empty ones. */
  ownCaches?: true;
  /** What was tried outside, and did no better there. */
  sameOutside?: string[];
  answers?: SandboxAnswers;
}

const teamFile = ({ home, spec }: RunFiles, name: string) =>
  home.run(spec.trial?.id ?? spec.id.split('.')[0] ?? spec.id, name);

export function readDecisions(run: RunFiles): Decisions {
  const saved = readJson<Decisions & { of: string }>(teamFile(run, SANDBOX_FILE));
  // An earlier run may have had this id.
  const isOwn = saved && saved.of === JSON.stringify(run.spec.sandbox);
  return isOwn ? saved : { outside: {}, warnings: [], settled: [], workedOn: [] };
}

export function decide(run: RunFiles, change: (now: Decisions) => Partial<Decisions>): void {
  const now = readDecisions(run);
  const of = JSON.stringify(run.spec.sandbox);
  writeJson(teamFile(run, SANDBOX_FILE), { ...now, ...change(now), of });
}
