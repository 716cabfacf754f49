// Remembers the results of a base that were no better outside the sandbox, so that it is not to blame.
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { mayBeHindered } from '../../domain/sandbox/fallback.js';
import { BASELINE_LIFETIME_MS, idsOf, isGreen } from '../../domain/verdicts/baseline.js';
import type { CheckRun } from '../../domain/verdicts/check.js';
import { listeningPorts } from '../../sandbox/network/listening.js';
import { writeJson } from '../../store/files.js';
import type { RunFiles } from '../run/files.js';
import { decide, readDecisions } from './decisions.js';

/** The system hands out higher ports at random, so no service is expected there. */
const LAST_SERVICE_PORT = 32_767;

/** Most projects skip some tests, so runs share this. A service that has started since may change it. */
function fileForSkips({ home, spec }: RunFiles, run: CheckRun): string {
  const ports = [...new Set(listeningPorts())].filter((port) => port <= LAST_SERVICE_PORT);
  const { ownCommit: _commit, ...settings } = spec.sandbox ?? {};
  const skipped = [...idsOf(run, 'skipped')].sort();
  const facts = [spec.repo.gitDir, settings, skipped, ports.sort((a, b) => a - b)];
  const key = hash('sha256', JSON.stringify(facts));
  return home.path('baselines', `skips-${key}.json`);
}

export function isSameOutside(deps: RunFiles, name: string, run: CheckRun): boolean {
  if (readDecisions(deps).sameOutside?.includes(name)) return true;
  const stat = isGreen(run) && statSync(fileForSkips(deps, run), { throwIfNoEntry: false });
  return !!stat && Date.now() - stat.mtimeMs < BASELINE_LIFETIME_MS;
}

export function noteSameOutside(deps: RunFiles, name: string, run: CheckRun): void {
  if (!mayBeHindered(run)) return;
  decide(deps, ({ sameOutside = [] }) => ({ sameOutside: [...new Set([...sameOutside, name])] }));
  if (isGreen(run)) writeJson(fileForSkips(deps, run), {});
}
