// Runs the tester's tests on the candidate, and picks the files that may join it.
import path from 'node:path';
import { testNameOf } from '../../checks/test-names.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { clip, oneLine, someOf } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Repository } from '../../git/repository.js';
import { withFilesFrom } from '../../git/snapshot/mixed-tree.js';
import { RUNNER_SETTINGS } from '../diff/sides.js';
import { Subject } from '../subject.js';
import { testCasesIn } from '../syntax/test-cases.js';
import { isDeclaredIn } from './changed-tests.js';
import type { Results, Trials } from './trials.js';

export interface TesterFindings {
  doubts: Doubt[];
  untried: string[];
  /** The candidate's tree, with the files whose tests all pass. */
  joined?: string;
}

/** What the failure says, without the test's own lines, which pytest quotes. */
export const whatItSaid = (message: string) =>
  message.match(/^E .*/gm)?.join(' ') ?? message.replaceAll(/^\s+at .*/gm, '');

export async function runTesterTests(
  repo: Repository,
  subject: Subject,
  { after }: Results,
  trials: Trials,
  tests: Checkpoint,
): Promise<TesterFindings> {
  const { candidate } = subject.ends;
  const files = (await repo.changedFiles(`${tests.commit}^`, tests.commit))
    .filter((file) => file.status !== 'deleted' && subject.isForTests(file.path))
    .map((file) => file.path)
    .filter((file) => !RUNNER_SETTINGS.test(path.basename(file)));
  if (files.length === 0) return { doubts: [], untried: ['The tester wrote no test file.'] };

  // Where both have edited the same lines, the tester's file is run in the place of the implementer's.
  const { tree: merged, conflicts } = await repo.merge(candidate.commit, tests.commit);
  const clashing = files.filter((file) => conflicts.includes(file));
  const taking = (from: string, wanted: string[], onto = candidate.tree) =>
    withFilesFrom(repo.git, onto, from, (file) => wanted.includes(file));
  const tree = await taking(tests.tree, clashing, await taking(merged, files));
  if (tree === candidate.tree) return { doubts: [], untried: [] };
  const trial = await trials.run({ tree, texts: new Map() }, { why: "the tester's tests" });

  const written = new Subject(repo.git, { ...subject.ends, candidate: tests }, [], new Set());
  const declared = new Map<string, string[]>();
  for (const file of files) {
    const parsed = await written.parse('candidate', file);
    const titles = parsed ? testCasesIn(parsed).map(({ title }) => title) : [];
    declared.set(
      file,
      trial.ids.filter((id) => isDeclaredIn(testNameOf(id), file, titles)),
    );
  }
  const fileOf = (id: string) => files.find((file) => declared.get(file)?.includes(id));
  const red = trial.red.filter((id) => after.get(id) !== 'failed');
  const doubts = red.map((id): Doubt => ({
    kind: 'tester',
    path: fileOf(id) ?? null,
    test: clip(id, 500),
    text: `The tester's test "${clip(id, 200)}" is red on this change: ${oneLine(whatItSaid(trial.message(id)), 250)}`,
  }));

  const hasTests = (file: string) => declared.get(file)?.length || subject.sideOf(file) === 'case';
  const isSound = (file: string) =>
    declared.get(file)?.some((id) => trial.status(id) === 'passed') &&
    !red.some((id) => [file, undefined].includes(fileOf(id)));
  const sound = files.filter((file) => isSound(file) && !clashing.includes(file));
  const helpers = files.filter((file) => !hasTests(file) && !clashing.includes(file));
  const idle = files.filter((file) => hasTests(file) && !declared.get(file)?.length);
  const joined = sound.length > 0 ? await taking(merged, [...sound, ...helpers]) : candidate.tree;
  return {
    doubts,
    untried: [
      ...(idle.length > 0 && red.length === 0
        ? [`The tester's tests in ${someOf(idle)} did not run.`]
        : []),
      ...(clashing.length > 0
        ? [
            `The tester's tests in ${someOf(clashing)} cannot join the commit: the implementer edited the same lines.`,
          ]
        : []),
    ],
    joined: joined === candidate.tree ? undefined : joined,
  };
}
