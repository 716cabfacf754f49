// Attempts as commits of a real repository, whose tests a real runner runs.
import path from 'node:path';
import { withOverlay } from '../../src/checks/overlay.js';
import { runCheck } from '../../src/checks/run-check.js';
import { selectionOf } from '../../src/checks/test-names.js';
import type { Evidence } from '../../src/domain/attempts/evidence.js';
import type { Environment } from '../../src/domain/environment.js';
import { Repository } from '../../src/git/repository.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { crossTests, type Entrant } from '../../src/proof/attempts/cross-tests.js';
import { readChange } from '../../src/proof/diff/change.js';
import { type RunTests, Trials } from '../../src/proof/experiments/trials.js';
import { Subject } from '../../src/proof/subject.js';
import { pinnedCheck } from '../checks/support.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { atEnd, scratchDir, scratchEnv } from '../support/scratch.js';

const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());

type Files = Record<string, string>;

export interface Contest {
  run: string;
  env?: Environment;
  base: Files;
  attempts: Files[];
  tester?: Files;
  asked?: string;
  breaksOldTests?: number;
  timeMs?: number;
}

export async function compare(contest: Contest): Promise<Omit<Evidence, 'attempts'>> {
  const root = makeRepo(contest.base);
  const env = scratchEnv(contest.env);
  const repo = new Repository({ root, gitDir: path.join(root, '.git'), startDir: '.' }, env);
  const at = (commit: string) => ({ commit, tree: git(root, 'rev-parse', `${commit}:`) });
  const base = at(git(root, 'rev-parse', 'HEAD'));
  const check = pinnedCheck(root, contest.run);
  const context = { supervisor, env, signal: new AbortController().signal };

  const runTests: RunTests = async ({ tree, texts }, { only, timeoutMs }) => {
    git(root, 'read-tree', '-u', '--reset', tree);
    const probing = { only: only && selectionOf(only), goOn: true };
    const run = () => runCheck({ ...check, timeoutMs }, root, context, probing);
    return { runs: [await withOverlay(root, texts, run)], waitedMs: 0 };
  };
  const newTrials = (timeMs = 100_000) => new Trials(runTests, 30_000, timeMs);
  async function statusesOn(tree: string) {
    const trial = await newTrials().run({ tree, texts: new Map() }, { why: 'as it is' });
    if (trial.red.length > 0) throw new Error(`Red: ${trial.message(trial.red[0]!)}`);
    return new Map(trial.ids.map((id) => [id, trial.status(id)!]));
  }
  async function subjectOf(files: Files) {
    git(root, 'reset', '--hard', base.commit);
    const candidate = at(commitFiles(root, files));
    const changes = await readChange(repo, base.tree, candidate.tree);
    return new Subject(repo.git, { base, candidate }, changes, new Set());
  }

  const before = await statusesOn(base.tree);
  const entrants: Entrant[] = [];
  for (const [index, files] of contest.attempts.entries()) {
    const subject = await subjectOf(files);
    entrants.push({
      numbers: [index + 1],
      subject,
      results: { before, after: await statusesOn(subject.ends.candidate.tree) },
      competes: true,
      breaksOldTests: contest.breaksOldTests === index + 1,
      open: async () => () => newTrials(contest.timeMs),
    });
  }
  const tester = contest.tester && (await subjectOf(contest.tester));
  return crossTests({ repo, entrants, tester, asked: contest.asked ?? 'Halve fees from 100 up.' });
}

/** Such as `{ '1 on 2': { passed: 1, names: 1 } }`. Counts of zero are left out. */
export function tally({ suites }: Pick<Evidence, 'suites'>) {
  const entries = suites.flatMap(({ author, results }) =>
    results.map(({ attempt, passed, failed, uncounted }) => {
      const counts = Object.entries({ passed, failed, ...uncounted }).filter(([, count]) => count);
      return [`${author} on ${attempt}`, Object.fromEntries(counts)];
    }),
  );
  return Object.fromEntries(entries);
}
