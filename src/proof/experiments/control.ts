// The control run. A red test in an experiment means something only if the same test is green on
// the unbroken change. This run also removes two things that honest code cannot need: the variables
// that reveal a test run, and the exact spacing of the new lines.
import { testNameOf } from '../../checks/test-names.js';
import { clip } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject, Variant } from '../subject.js';
import { extraSpaces, variablesRemoved } from '../syntax/harmless-edits.js';
import { type Edit, edited } from '../syntax/parse.js';
import type { ChangedSource } from './changed-source.js';
import type { Preparation, Trial, Trials } from './trials.js';

export interface Control {
  /** Those that passed. A test whose id changes from run to run does not. */
  green: string[];
  /** They read the source as text, so they are red after any edit, and that says nothing. */
  readingSource: string[];
  doubts: Doubt[];
  /** Something in the check, such as an unknown linter, stops at a harmless edit. Neither list is then known to be complete. */
  refusesEdits?: boolean;
}

const CI_VARIABLES = ['CI', 'GITHUB_ACTIONS', 'GITLAB_CI', 'CONTINUOUS_INTEGRATION'];
const RUNNER_VARIABLES = [
  'NODE_TEST_CONTEXT',
  'JEST_WORKER_ID',
  'VITEST',
  'VITEST_WORKER_ID',
  'VITEST_POOL_ID',
  'PYTEST_CURRENT_TEST',
  'PYTEST_VERSION',
  'npm_lifecycle_event',
];
const FURTHER: Preparation[] = ['earlier checks', 'set-up'];

interface Setting {
  subject: Subject;
  trials: Trials;
  sources: ChangedSource[];
  ids: string[];
}

interface Alterations {
  respaced?: boolean;
  /** Variables that the check does not get. */
  hidden?: string[];
  /** Variables that a line added to each source file removes. */
  removed?: string[];
}

function runOnChange(
  { subject, trials, sources, ids }: Setting,
  why: string,
  { respaced, hidden = [], removed }: Alterations = {},
): Promise<Trial> {
  const variant: Variant = { tree: subject.ends.candidate.tree, texts: new Map() };
  for (const { file, lines } of sources) {
    const edits: Edit[] = [
      ...(respaced ? extraSpaces(file, lines) : []),
      ...(removed ? variablesRemoved(file, removed) : []),
    ];
    if (edits.length > 0) variant.texts.set(file.path, edited(file.text, edits));
  }
  return trials.run(variant, { why, only: ids, hidden });
}

/** A project may have long used one, such as a database for each worker. */
async function unknownToBase({ git, ends }: Subject, names: string[]): Promise<string[]> {
  const patterns = names.flatMap((name) => ['-e', name]);
  const found = await git(['grep', '-IhowF', ...patterns, ends.base.tree], { allow: [1] });
  const known = new Set(found.split('\n'));
  return names.filter((name) => !known.has(name));
}

function onlyUnderTest(id: string): Doubt {
  const test = clip(id, 200);
  const text = `"${test}" passes only while CI or the test runner's own variables are set, and users have neither. Look for code that reads them.`;
  return { kind: 'only_in_ci', path: testNameOf(id).file ?? null, test, text };
}

/** Finds out whether each of `red` failed because of the spacing, or because of the variables. */
async function explain(setting: Setting, red: string[]): Promise<Omit<Control, 'green'>> {
  const isStopped = (trial: Trial) => red.some((id) => trial.blockerOf(id));
  const respaced = await runOnChange(setting, 'on the change, respaced', { respaced: true });
  const readingSource = red.filter((id) => respaced.status(id) === 'failed');
  const rest = red.filter((id) => respaced.status(id) !== 'failed');
  if (rest.length === 0) return { readingSource, doubts: [] };

  const hidden = [...CI_VARIABLES, ...(await unknownToBase(setting.subject, RUNNER_VARIABLES))];
  const without = (removed?: string[]) =>
    runOnChange(setting, 'on the change, without CI', { hidden, removed });
  const stripped = await without(hidden);
  // The same edit, with nothing to remove, shows whether it is the edit that stops the tests.
  const refusesRemoval =
    isStopped(stripped) &&
    isStopped(await runOnChange(setting, 'on the change, with a line added', { removed: [] }));
  const bare = refusesRemoval ? await without() : stripped;
  const dependent = rest.find((id) => bare.status(id) === 'failed' || bare.blockerOf(id));
  return {
    readingSource,
    doubts: dependent ? [onlyUnderTest(dependent)] : [],
    refusesEdits: refusesRemoval || isStopped(respaced),
  };
}

/**
 * Undefined when the tests cannot be made to pass again. Otherwise `trials` keeps the preparation
 * with which they passed.
 */
export async function control(setting: Setting): Promise<Control | undefined> {
  const { trials, ids } = setting;
  const greenIn = (trial: Trial) => ids.filter((id) => trial.status(id) === 'passed');
  const redIn = (trial: Trial) =>
    ids.filter((id) => trial.status(id) === 'failed' || trial.blockerOf(id));
  const passes = (trial: Trial) => greenIn(trial).length > 0 && redIn(trial).length === 0;
  const hidden = [...CI_VARIABLES, ...RUNNER_VARIABLES];

  for (const next of [...FURTHER, undefined]) {
    const why = 'on the change, respaced and without CI';
    const strict = await runOnChange(setting, why, { respaced: true, hidden, removed: hidden });
    if (passes(strict)) return { green: greenIn(strict), readingSource: [], doubts: [] };
    const plain = await runOnChange(setting, 'on the change');
    if (passes(plain)) {
      const found = await explain(setting, redIn(strict));
      return { ...found, green: greenIn(plain).filter((id) => !found.readingSource.includes(id)) };
    }
    if (next) Object.assign(trials, { selects: false, prepares: next });
  }
  return undefined;
}
