// The experiments, in the order of their worth, and what each adds to the proof.
import { isDependencyFile } from '../../checks/dependencies.js';
import { testNameOf } from '../../checks/test-names.js';
import type { TesterFindings } from './tester.js';
import type { PlanKind } from '../../domain/handoffs/handoffs.js';
import { plural, someOf } from '../../domain/text.js';
import { type Doubt, emptyProof, type Proof } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import { testsThatCannotFail } from './can-fail.js';
import { type ChangedSource, changedSource } from './changed-source.js';
import { type ChangedTests, changedTests, testsNear } from './changed-tests.js';
import { control } from './control.js';
import { expectationDiffs, expectationDoubts } from './expectations.js';
import { mutantsByFile } from './mutant-order.js';
import { idleWitnesses, unnoticedFiles, unreachedOldCode, witnessesOf } from './mutation-doubts.js';
import { Mutation } from './mutation.js';
import { brokenOldTests } from './old-tests.js';
import { NOT_REPRODUCED, reproduce, type Reproduction } from './reproduction.js';
import { specialCaseDoubts } from './tested-inputs.js';
import { OutOfTime, type Results, type Trials } from './trials.js';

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

const MORE_TIME = 'Raise `proof.time` to have it tried.';

/** Undefined, with a line in `untried`, when the time runs out. */
async function inTime<T>(proof: Pick<Proof, 'untried'>, what: string, work: () => Promise<T>) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    proof.untried.push(`There was no time to ${what}. ${MORE_TIME}`);
    return undefined;
  }
}

function unreproduced({ subject, plan }: Setting, changed: ChangedTests): Doubt {
  const [test] = changed.written;
  const text = test
    ? `The tests of this ${plan?.kind} pass on the old code too, so they do not show that it works. Add one that is red without the change.`
    : `No test goes from red to green with this ${plan?.kind}. Add one that is red without the change.`;
  const source = subject.changes.find(({ path }) => subject.sideOf(path) === 'source');
  const path = test ? (changed.files.get(test) ?? testNameOf(test).file) : source?.path;
  return { kind: 'unreproduced', text, path: path ?? null };
}

/** What was wrong stays so, if a fix only adds functions and leaves every other line alone. */
function onlyAddsFunctions(subject: Subject, sources: ChangedSource[]): Doubt[] {
  const removes = subject.changes.some(
    ({ path, removed }) => subject.sideOf(path) === 'source' && removed.length > 0,
  );
  const [first] = sources;
  if (!first || removes || sources.some(({ edited }) => edited.length > 0)) return [];
  const text =
    'This fix only adds code, and its tests are red on the base only because they call that code. Add a test that shows the fault through what users already call.';
  return [{ kind: 'unreproduced', path: first.file.path, text }];
}

async function mutate(
  setting: Setting,
  proof: Proof,
  selected: string[] | undefined,
  found: Reproduction,
) {
  const { subject, results, trials } = setting;
  const { sources, unread } = await changedSource(subject);
  const { files, total } = mutantsByFile(sources);
  const witnesses = witnessesOf(found);
  const mutation = new Mutation(subject, results, trials, files, selected, witnesses);
  const finished = await inTime(proof, 'try every changed file with mutants', () =>
    mutation.run().then(() => true),
  );

  const survived = mutation.those('survived', 'unconfirmed');
  const tried = survived.length + mutation.those('caught', 'hung').length;
  proof.mutants = {
    tried,
    survived: survived
      .map(({ path, line, change }) => ({ path, line, change }))
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line),
  };
  const unnoticed = unnoticedFiles(mutation, results);
  const weak = finished
    ? [idleWitnesses(mutation, witnesses), unreachedOldCode(mutation, witnesses)]
    : [];
  // Each of these says much the same of one change.
  proof.doubts.push(...([unnoticed, ...weak].find((doubts) => doubts.length > 0) ?? []));

  const [left, unconfirmed] = [
    total - mutation.outcomes.size,
    mutation.those('unconfirmed').length,
  ];
  const judged = new Set(
    mutation.those('caught', 'survived', 'unconfirmed').map(({ path }) => path),
  );
  const skipped = [
    ...unread,
    ...files.map(({ source }) => source.file.path).filter((path) => !judged.has(path)),
  ];
  if (skipped.length > 0) proof.untried.push(`No mutant could be tried in ${someOf(skipped)}.`);
  if (left > 0) proof.untried.push(`${left} of ${plural(total, 'mutant')} went untried.`);
  if (unconfirmed > 0) {
    proof.untried.push(
      `${plural(unconfirmed, 'survivor')} met only the tests nearest to the change.`,
    );
  }
  return mutation;
}

async function experiments(setting: Setting): Promise<{ proof: Findings; suspects: string[] }> {
  const { subject, results, trials, plan } = setting;
  const proof: Findings = emptyProof();
  const changed = await changedTests(subject, results);
  const { sources } = await changedSource(subject);
  const touchesCode = sources.length > 0;
  const touchesTests = subject.changes.some(({ path }) => subject.isForTests(path));
  const all = [...results.after.keys()].filter((id) => results.after.get(id) === 'passed');
  const nearest = [changed.affected, testsNear(subject, results)].find((ids) => ids.length > 0);

  let green: string[] = [];
  let readingSource: string[] = [];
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
  }

  const broken =
    (await inTime(proof, "run the base's tests as they were written", () =>
      brokenOldTests(subject, results, trials),
    )) ?? [];
  for (const id of readingSource) results.after.delete(id);
  if (readingSource.length > 0) {
    proof.untried.push(
      `Tests that read the source as text count for nothing: ${someOf(readingSource)}.`,
    );
  }
  const rewritten = broken
    .flatMap(({ tests }) => tests)
    .filter((id) => results.after.get(id) === 'passed');
  const own = [...new Set([...(changed.affected.length > 0 ? green : []), ...rewritten])];
  const found = await inTime(proof, "run the change's tests on the base", () =>
    reproduce(subject, results, trials, changed, own),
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
  if (touchesCode) {
    const disarmed = await inTime(proof, 'see that the tests can fail', () =>
      testsThatCannotFail(subject, trials, green, red),
    );
    proof.doubts.push(...(disarmed ?? []));
  }
  const selected = nearest && [...new Set([...green, ...red])];
  const mutation = await mutate(setting, proof, selected, found ?? NOT_REPRODUCED);
  proof.reproduced = [...red, ...absent.filter((id) => mutation.confirmed.includes(id))];

  const testFiles = proof.reproduced.flatMap(
    (id) => testNameOf(id).file ?? changed.files.get(id) ?? [],
  );
  proof.doubts.push(...(await specialCaseDoubts(subject, sources, [...new Set(testFiles)])));
  const lacksTest = found && proof.reproduced.length === 0;
  if (lacksTest && (plan?.kind === 'fix' || plan?.kind === 'feature')) {
    const isUnseen = results.hasUnseenTests && touchesTests && changed.affected.length === 0;
    if (isUnseen) {
      proof.untried.push("The change's tests run in a check that gives no result for each.");
    } else proof.doubts.push(unreproduced(setting, changed));
  }
  if (plan?.kind === 'fix' && !lacksTest && found?.onlyMissNames) {
    proof.doubts.push(...onlyAddsFunctions(subject, sources));
  }

  // The files of which nothing has shown that the tests see them as they are in the checkout.
  const reached = mutation.those('caught').map(({ path }) => path);
  const unnoticed = proof.doubts.flatMap(
    ({ kind, path, test }) => (kind === 'unnoticed' && !test && path) || [],
  );
  const isBlind = lacksTest && touchesTests && reached.length === 0;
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
