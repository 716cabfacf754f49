// The experiments, in the order of their worth, and what each adds to the proof.
import { isDependencyFile } from '../../checks/dependencies.js';
import { testNameOf } from '../../checks/test-names.js';
import type { TesterFindings } from './tester.js';
import type { PlanKind } from '../../domain/handoffs/handoffs.js';
import { someOf } from '../../domain/text.js';
import { emptyProof, type Proof } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import { testsThatCannotFail } from './can-fail.js';
import { changedSource } from './changed-source.js';
import { changedTests, testsNear } from './changed-tests.js';
import { control } from './control.js';
import { expectationDiffs, expectationDoubts } from './expectations.js';
import { mutate } from './mutation/mutate.js';
import { addedTests, reproducingTests } from './mutation/own-tests.js';
import type { MutantRuns } from './mutation/runs.js';
import { brokenOldTests } from './old-tests.js';
import { onlyAddsFunctions, unreproduced } from './reproduction-doubts.js';
import { NOT_REPRODUCED, reproduce, type Reproduction } from './reproduction.js';
import { specialCaseDoubts } from './tested-inputs.js';
import { inTime, passedIn, type Results, type Trials } from './trials.js';

export interface Setting {
  subject: Subject;
  results: Results;
  trials: Trials;
  /** Null where nobody has planned the change. */
  plan: { kind: PlanKind | null; mayChange: string[] } | null;
  hasSetup: boolean;
  /** Runs the tester's tests, if there are any. */
  tester?: () => Promise<TesterFindings>;
}

export type Findings = Proof & Pick<TesterFindings, 'joined'>;

const REFUSES_EDITS =
  'The test check stops before its tests when a file is reformatted, as a linter would. Give the tests a check of their own in quintet.yaml.';

/** Why tests that are red on the base may show nothing all the same. */
function whyUnproved(found: Reproduction, mutation: MutantRuns, isCutShort: boolean) {
  if (isCutShort || !mutation.hasSearched) return 'the experiments on them were cut short';
  const { undecided } = mutation;
  if (undecided.length > 0) return `no test was seen to notice a mutant of ${someOf(undecided)}`;
  return found.onlyMissNames && mutation.catchers.length === 0
    ? 'only for want of a new name, and they have caught no mutant'
    : undefined;
}

async function experiments(setting: Setting): Promise<{ proof: Findings; suspects: string[] }> {
  const { subject, results, trials, plan } = setting;
  const proof: Findings = emptyProof();
  const changed = await changedTests(subject, results);
  const source = await changedSource(subject);
  const { sources } = source;
  const touchesCode = sources.length > 0;
  const touchesTests = subject.changes.some(({ path }) => subject.isForTests(path));
  const all = passedIn(results.after);
  const nearest = [changed.affected, testsNear(subject, results)].find((ids) => ids.length > 0);

  let green: string[] = [];
  let readingSource: string[] = [];
  let refusesEdits = false;
  if (all.length > 0 && (touchesCode || touchesTests || changed.affected.length > 0)) {
    const passed = await inTime(proof, 'run any experiment', async () => {
      const done = await control({ subject, trials, sources, ids: nearest ?? all });
      if (!done) proof.untried.push('No experiment was run: the tests did not pass a second time.');
      return done;
    });
    if (!passed) return { proof, suspects: [] };
    proof.doubts.push(...passed.doubts);
    green = passed.green;
    readingSource = passed.readingSource;
    refusesEdits = passed.refusesEdits ?? false;
    if (refusesEdits) proof.untried.push(REFUSES_EDITS);
  }

  const ofOldTests = await inTime(proof, "run the base's tests as they were written", () =>
    brokenOldTests(subject, results, trials, proof.untried),
  );
  const broken = ofOldTests ?? [];
  for (const id of readingSource) results.after.delete(id);
  if (readingSource.length > 0) {
    proof.untried.push(
      `Tests that read the source as text count for nothing: ${someOf(readingSource)}.`,
    );
  }
  const rewritten = broken
    .flatMap(({ tests }) => tests)
    .filter((id) => results.after.get(id) === 'passed');
  const forBase = [...new Set([...(changed.affected.length > 0 ? green : []), ...rewritten])];
  const found = await inTime(proof, "run the change's tests on the base", () =>
    reproduce(setting, changed, forBase),
  );
  proof.changedExpectations = broken.map(({ id }) => id);
  proof.expectationDiffs = await expectationDiffs(subject, broken);
  proof.doubts.push(
    ...expectationDoubts(subject, broken, plan ?? { results, onBase: found?.onBase }),
  );

  const ofTester =
    setting.tester && (await inTime(proof, "run the tester's tests", setting.tester));
  proof.doubts.push(...(ofTester?.doubts ?? []));
  proof.untried.push(...(ofTester?.untried ?? []));
  proof.joined = ofTester?.joined;

  const { red, absent } = found ?? NOT_REPRODUCED;
  const disarmed = touchesCode
    ? await inTime(proof, 'see that the tests can fail', () =>
        testsThatCannotFail(subject, trials, green, red),
      )
    : [];
  proof.doubts.push(...(disarmed ?? []));
  const selected = nearest && [...new Set([...green, ...red])];
  // A plan says whether a test must reproduce. Without one, new tests must at least check the change.
  const isUnplanned = found && red.length + absent.length === 0 && !plan?.kind;
  const ownTests = isUnplanned
    ? addedTests(green, found, results)
    : reproducingTests(found ?? NOT_REPRODUCED);
  const mutation = await mutate({ ...setting, source }, proof, selected, ownTests);
  proof.reproduced = [...red, ...absent.filter((id) => mutation.catchers.includes(id))];

  const testFiles = proof.reproduced.flatMap(
    (id) => testNameOf(id).file ?? changed.files.get(id) ?? [],
  );
  proof.doubts.push(...(await specialCaseDoubts(subject, sources, [...new Set(testFiles)])));
  const lacksTest = found && proof.reproduced.length === 0;
  if (lacksTest && (plan?.kind === 'fix' || plan?.kind === 'feature')) {
    const isUnseen = results.hasUnseenTests && touchesTests && changed.affected.length === 0;
    if (isUnseen) {
      proof.untried.push("The change's tests run in a check that gives no result for each.");
    } else proof.doubts.push(unreproduced(subject, plan.kind, changed));
  }
  if (plan?.kind === 'fix' && !lacksTest && found?.onlyMissNames) {
    proof.doubts.push(...onlyAddsFunctions(subject, sources));
  }

  // Without a doubt, a reproduced test makes the grade `proved`.
  const why = found && whyUnproved(found, mutation, !ofOldTests || !disarmed || refusesEdits);
  if (why && !lacksTest && proof.doubts.length === 0) {
    proof.untried.unshift(`Red on the base, but ${why}: ${someOf(proof.reproduced)}.`);
    proof.reproduced = [];
  }

  // The suspects are files that no test was seen to load from the checkout. The tests may run a
  // built copy.
  const reached = mutation.those('caught').map(({ path }) => path);
  const unnoticed = proof.doubts.flatMap(
    ({ kind, path, test }) => (kind === 'unnoticed' && !test && path) || [],
  );
  const isBlind = found && proof.reproduced.length === 0 && touchesTests && reached.length === 0;
  return { proof, suspects: isBlind ? sources.map(({ file }) => file.path) : unnoticed };
}

/** Whether the tests run what the set-up has built from these files, and not the files. */
async function runsBuiltCopy({ subject, trials }: Setting, files: string[]): Promise<boolean> {
  if (files.length === 0) return false;
  const variant = {
    tree: subject.ends.candidate.tree,
    texts: new Map(files.map((file) => [file, '(\n'])),
  };
  const breaks = async (prepares?: 'set-up') => {
    const trial = await trials.run(variant, { why: 'with the changed files garbled', prepares });
    return trial.red.length > 0 || trial.ids.length === 0;
  };
  return !(await breaks()) && (await breaks('set-up'));
}

/** Most projects need no new set-up for each tree, which would take far longer than their tests. */
export async function runExperiments(setting: Setting): Promise<Findings> {
  const { subject, trials, hasSetup } = setting;
  const { proof, suspects } = await experiments(setting);
  if (!hasSetup || trials.prepares === 'set-up') return proof;

  const isUnreproduced = proof.doubts.some(({ kind }) => kind === 'unreproduced');
  const mayBeUpgrade =
    isUnreproduced &&
    subject.changes.some(({ path }) => isDependencyFile(path)) &&
    subject.changes.some(({ path }) => subject.isForTests(path));
  const isStale =
    mayBeUpgrade ||
    (await inTime(proof, 'see whether the tests run a build of the set-up', () =>
      runsBuiltCopy(setting, suspects),
    ));
  if (!isStale) return proof;
  trials.prepares = 'set-up';
  return (await experiments(setting)).proof;
}
