// Runs one author's tests on one attempt's code, and sorts the results.
import { testNameOf } from '../../checks/test-names.js';
import type { Outcome } from '../../domain/attempts/suites.js';
import type { Repository } from '../../git/repository.js';
import { readChange, textIn } from '../diff/change.js';
import { sideOf } from '../diff/sides.js';
import { changedTests, type ChangedTests } from '../experiments/changed-tests.js';
import { MISSING_NAME } from '../experiments/reproduction.js';
import { whatItSaid } from '../experiments/tester.js';
import type { Statuses, Trial, Trials } from '../experiments/trials.js';
import { Subject, type Variant } from '../subject.js';
import { languageOf, parse } from '../syntax/parse.js';
import { testCasesIn } from '../syntax/test-cases.js';
import { askedNameLacking, excuseFor, type FailedTest, type Terms } from './own-terms.js';
import { withoutUnloadable } from './unloadable.js';

/** An attempt's change, or the tester's. */
export interface Change {
  /** For the log, such as "attempt 2". */
  name: string;
  subject: Subject;
  terms: Terms;
  /** Undefined for the tester's, whose ids only a run gives. */
  tests?: ChangedTests;
}

export interface CrossRun {
  repo: Repository;
  trials: Trials;
  /** The tests' results at the base. */
  before: Statuses;
  asked: string;
}

/** Go names ten errors at a time, and each removal can leave a helper or an import unused. */
const MOST_RUNS = 6;
const MOST = { files: 50, fileBytes: 500_000, examined: 200 };

/** The code of `target`, with the tests, fixtures and runner's settings of `author` for its own. */
async function mixed(repo: Repository, author: Subject, target: Subject): Promise<Variant> {
  const ends = { base: target.ends.candidate, candidate: author.ends.candidate };
  const changes = await readChange(repo, ends.base.tree, ends.candidate.tree);
  const paths = changes.map(({ path }) => path);
  const either = (test: (subject: Subject, file: string) => boolean) =>
    paths.filter((file) => test(author, file) || test(target, file));
  const shipped = either(
    (each, file) => each.sideOf(file) === 'source' && sideOf(file) !== 'source',
  );
  const support = either((each, file) => each.isForTests(file) && !shipped.includes(file));
  // A file that only one of them has is not the other's under a new name.
  const kept = changes.filter(({ path, was }) => was === path);
  return new Subject(repo.git, ends, kept, new Set(support), new Set(shipped)).withOtherTests(
    'base',
  );
}

/** The variant without what the trial's errors complain of, if that is anything of the author's. */
async function loadable(author: Subject, variant: Variant, trial: Trial) {
  const unloaded = trial.red.filter((id) => !testNameOf(id).title);
  if (unloaded.length === 0 && trial.ids.length > 0) return undefined;
  const errors = [...unloaded.map((id) => trial.message(id)), ...trial.runs.map((r) => r.output)];
  const files = author.changes
    .map(({ path }) => path)
    .filter((file) => languageOf(file) && (author.isForTests(file) || variant.texts.has(file)));

  const texts = new Map<string, string>();
  for (const file of files.slice(0, MOST.files)) {
    const text =
      variant.texts.get(file) ?? (await textIn(author.git, variant.tree, file, MOST.fileBytes));
    const parsed = text === undefined ? undefined : parse(file, text);
    const rest = parsed && withoutUnloadable(parsed, errors.join('\n'));
    if (rest !== undefined) texts.set(file, rest);
  }
  return texts.size > 0 ? { ...variant, texts: new Map([...variant.texts, ...texts]) } : undefined;
}

/** Runs the variant, and again without each part of the author's tests that keeps a file from loading. */
export async function runWhatLoads(
  author: Subject,
  whole: Variant,
  run: (variant: Variant) => Promise<Trial>,
) {
  let [variant, trial] = [whole, await run(whole)];
  for (let runs = 1; runs < MOST_RUNS && !trial.timedOut; runs++) {
    const rest = await loadable(author, variant, trial);
    if (!rest) break;
    [variant, trial] = [rest, await run(rest)];
  }
  return { variant, trial };
}

async function sourceOf(author: Subject, tests: ChangedTests, id: string) {
  const path = tests.files.get(id);
  const file = path ? await author.parse('candidate', path) : undefined;
  if (!file) return undefined;
  const span = testCasesIn(file).find(({ title }) => title === testNameOf(id).title) ?? file.root;
  return { file, span } satisfies FailedTest['source'];
}

async function absentFrom({ git, ends }: Subject, words: string[]): Promise<string[]> {
  const patterns = words.flatMap((word) => ['-e', word]);
  const found = await git(['grep', '-IhowF', ...patterns, ends.candidate.tree], { allow: [1] });
  const present = new Set(found.split('\n'));
  return words.filter((word) => !present.has(word));
}

/** A test that hangs gives no result, and keeps those after it from running. */
function failuresIn(trial: Trial, ids: string[]): Map<string, string> {
  const failed = ids.filter((id) => trial.status(id) === 'failed');
  const failures = new Map(failed.map((id) => [id, whatItSaid(trial.message(id))]));
  const hanging = trial.timedOut && ids.find((id) => trial.status(id) === undefined);
  if (hanging) failures.set(hanging, 'The tests did not end. This is the first with no result.');
  return failures;
}

/** The tester's tests among those that ran. */
function testsIn(trial: Trial, author: Subject, before: Statuses): Promise<ChangedTests> {
  const ran = trial.ids.filter((id) => testNameOf(id).title);
  return changedTests(author, { before, after: new Map(ran.map((id) => [id, 'passed'])) });
}

/** Whether a test with no result was taken out of its file, or still lacks a name to load. */
function lacksName(trial: Trial, variant: Variant, tests: ChangedTests, id: string): boolean {
  const blocker = trial.blockerOf(id);
  if (blocker) return MISSING_NAME.test(trial.message(blocker));
  const path = tests.files.get(id) ?? '';
  const left = variant.texts.get(path);
  const file = left === undefined ? undefined : parse(path, left);
  return Boolean(file && testCasesIn(file).every(({ title }) => title !== testNameOf(id).title));
}

/** A failure counts only if it is for the code's behaviour, and comes again in a second run. */
export async function crossRun(
  { repo, trials, before, asked }: CrossRun,
  author: Change,
  target: Change,
): Promise<Map<string, Outcome>> {
  const options = { why: `the tests of ${author.name}, on ${target.name}` };
  const run = (variant: Variant) =>
    trials.run(variant, { ...options, only: author.tests?.affected });
  const whole = await mixed(repo, author.subject, target.subject);
  const { variant, trial } = await runWhatLoads(author.subject, whole, run);

  const tests = author.tests ?? (await testsIn(trial, author.subject, before));
  const otherLacks = (words: string[]) => absentFrom(target.subject, words);
  const setting = { own: author.terms, other: target.terms, asked, otherLacks };
  const failures = failuresIn(trial, tests.affected);
  const outcomes = new Map<string, Outcome>();
  const suspects = new Map<string, string>();
  let examined = 0;
  for (const id of tests.affected) {
    const hasPassed = trial.status(id) === 'passed';
    outcomes.set(id, { is: hasPassed ? 'passed' : 'not run' });
    if (hasPassed || ++examined > MOST.examined) continue;

    const said = failures.get(id);
    if (said === undefined && !lacksName(trial, variant, tests, id)) continue;
    const source = await sourceOf(author.subject, tests, id);
    const excuse = said === undefined ? 'names' : await excuseFor({ said, source }, setting);
    const owed = excuse === 'names' && (await askedNameLacking(source, setting));
    if (owed) {
      const message = `It needs ${owed}, which the task or the plan names.`;
      outcomes.set(id, { is: 'failed', message });
    } else if (excuse) outcomes.set(id, { is: excuse });
    else suspects.set(id, said ?? '');
  }
  const again = suspects.size > 0 ? failuresIn(await run(variant), tests.affected) : undefined;
  for (const [id, message] of suspects) {
    outcomes.set(id, again?.has(id) ? { is: 'failed', message } : { is: 'flaky' });
  }
  return outcomes;
}
