// Green baselines, which runs on one base share.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { BASELINE_LIFETIME_MS, type BaseRun, isGreen } from '../../domain/verdicts/baseline.js';
import type { Project } from '../../domain/run/checkout.js';
import { readJson, writeJson } from '../../store/files.js';
import type { ToolDeps } from '../checkouts/tools.js';
import type { RunSandbox } from '../sandbox/run-sandbox.js';

export type CacheDeps = ToolDeps & { sandbox: RunSandbox };

export interface Baseline {
  setUp: boolean;
  /** In the order of the project's checks. */
  runs: BaseRun[];
}

function unlessExpired(file: string): string | undefined {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (stat && Date.now() - stat.mtimeMs < BASELINE_LIFETIME_MS) return file;
  if (stat) rmSync(file, { force: true });
  return undefined;
}

function readFresh(file: string): Baseline | undefined {
  return unlessExpired(file) ? readJson<Baseline>(file) : undefined;
}

export async function baselineCache(
  { spec, env, home, sandbox }: CacheDeps,
  project: Project,
  tree: string,
) {
  const { checks, setup } = project;
  const key = createHash('sha256').update(JSON.stringify([tree, checks, setup, env.PATH]));
  // What passes under one policy, or with a service, need not pass otherwise.
  const { ownCommit: _commit, mode: _mode, ...settings } = spec.sandbox ?? {};
  if (spec.sandbox) key.update(JSON.stringify([await sandbox.confines('checks'), settings]));
  for (const name of spec.copy.map((each) => path.join(spec.repo.root, each))) {
    const stat = statSync(name, { throwIfNoEntry: false });
    key.update(stat?.isFile() ? readFileSync(name) : String(stat?.mtimeMs));
  }
  const file = home.path('baselines', `${key.digest('hex')}.json`);
  const outdated = `${file}.outdated`;
  return {
    has: () => unlessExpired(file) !== undefined,
    read: () => readFresh(file),
    /** Also one that has been found red since: it still shows what can pass at this base. */
    lastGreen: () => readFresh(file) ?? readFresh(outdated),
    /** Red is never shared: it may be one run's environment, and would excuse another's failure. */
    record(runs: BaseRun[]): void {
      if (runs.every((run) => isGreen(run) && !run.lapsed)) {
        writeJson(file, { setUp: true, runs } satisfies Baseline);
      } else if (existsSync(file)) renameSync(file, outdated);
    },
  };
}
