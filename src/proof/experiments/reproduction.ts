// Runs the change's tests on the base's code.
import { isDependencyFile } from '../../checks/dependencies.js';
import { testNameOf } from '../../checks/test-names.js';
import type { Subject, Variant } from '../subject.js';
import type { ChangedTests } from './changed-tests.js';
import {
  passedIn,
  type Preparation,
  type Results,
  Trial,
  type TrialOptions,
  type Trials,
} from './trials.js';

export interface Reproduction {
  /** Red on the base's code, or in a file that does not load there. */
  red: string[];
  /** They hang on the base's code, or do not exist there. Each counts once it has caught a mutant. */
  absent: string[];
  /** Whether they are red only for want of a name that the change adds. */
  onlyMissNames: boolean;
  onBase?: Trial;
}

export const NOT_REPRODUCED: Reproduction = { red: [], absent: [], onlyMissNames: false };

const MOST_RUNS = 4;
export const MISSING_NAME =
  /is not (a function|a constructor|defined)|has no attribute|(Import|ModuleNotFound|Name)Error|unexpected keyword|Cannot find module/;
/** This names nothing, so it is no sign of a renaming. */
const MISSING_PARAMETER = /takes .* positional argument/;

export const missesNameOrParameter = (message: string) =>
  MISSING_NAME.test(message) || MISSING_PARAMETER.test(message);

function reproductionIn(onBase: Trial, ids: string[], { written }: ChangedTests): Reproduction {
  const failed = ids.filter((id) => onBase.status(id) === 'failed');
  const notRun = ids.filter((id) => onBase.status(id) === undefined);
  const unloaded = notRun.filter((id) => onBase.blockerOf(id));
  // A file that does not load takes its unchanged tests with it, and those prove nothing.
  const own = unloaded.filter((id) => written.has(id));
  const red = [...failed, ...(own.length + failed.length > 0 ? own : unloaded)];
  return {
    red,
    absent: red.length > 0 ? [] : notRun.filter((id) => written.has(id)),
    onlyMissNames: failed.every((id) => missesNameOrParameter(onBase.message(id))),
    onBase,
  };
}

/** With mocha, one file that does not load keeps all from running, so it is emptied for another run. */
async function eachThatLoads(
  trials: Trials,
  variant: Variant,
  options: TrialOptions & { only: string[] },
) {
  const texts = new Map(variant.texts);
  let all = new Trial([]);
  for (let runs = 0; runs < MOST_RUNS; runs++) {
    const trial = await trials.run({ ...variant, texts }, options);
    all = new Trial([...all.runs, ...trial.runs]);
    const [unloaded = '', ...others] = trial.ids;
    const isAlone = others.length === 0 && testNameOf(unloaded).file === unloaded;
    if (!isAlone || options.only.every((id) => all.blockerOf(id))) break;
    texts.set(unloaded, '');
  }
  return all;
}

interface Setting {
  subject: Subject;
  results: Results;
  trials: Trials;
  hasSetup: boolean;
}

/** `selected` are known to pass on the change by themselves. */
export async function reproduce(
  setting: Setting,
  changed: ChangedTests,
  selected: string[],
): Promise<Reproduction> {
  const found = await runOnBase(setting, changed, selected);
  const { subject, trials, hasSetup } = setting;
  const dropsDependency = subject.changes.some(
    ({ path, removed }) => isDependencyFile(path) && removed.length > 0,
  );
  const mayLackDependency = hasSetup && dropsDependency && trials.prepares !== 'set-up';
  // The checkout is set up for the change, so the base's code may miss a package that it needs.
  return mayLackDependency && found.red.length > 0
    ? runOnBase(setting, changed, selected, 'set-up')
    : found;
}

async function runOnBase(
  { subject, results: { after }, trials }: Setting,
  changed: ChangedTests,
  selected: string[],
  prepares?: Preparation,
): Promise<Reproduction> {
  const variant = await subject.withOtherTests('base');
  const hasNewTests = variant.tree !== subject.ends.base.tree || variant.texts.size > 0;
  if (!hasNewTests && selected.length === 0) return NOT_REPRODUCED;

  const why = "the change's tests, on the base";
  if (selected.length > 0) {
    const found = reproductionIn(
      await eachThatLoads(trials, variant, { why, only: selected, prepares }),
      selected,
      changed,
    );
    const isShared = subject.changes.some(({ path }) => subject.sideOf(path) === 'support');
    const isSettled = found.red.length + found.absent.length > 0 || !trials.selects;
    if (isSettled || (!isShared && variant.texts.size === 0)) return found;
  }
  // A fixture or a snapshot can turn any test red.
  const green = passedIn(after);
  return reproductionIn(await trials.run(variant, { why, prepares }), green, changed);
}
