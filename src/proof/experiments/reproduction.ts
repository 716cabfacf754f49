// Runs the change's tests on the base's code.
import { testNameOf } from '../../checks/test-names.js';
import type { Subject, Variant } from '../subject.js';
import type { ChangedTests } from './changed-tests.js';
import { type Results, Trial, type Trials } from './trials.js';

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
const MISSING_NAME =
  /is not (a function|a constructor|defined)|has no attribute|(Import|ModuleNotFound|Name)Error|unexpected keyword|Cannot find module/;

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
    onlyMissNames: failed.every((id) => MISSING_NAME.test(onBase.message(id))),
    onBase,
  };
}

/** With mocha, one file that does not load keeps all from running, so it is emptied for another run. */
async function eachThatLoads(trials: Trials, variant: Variant, why: string, only: string[]) {
  const texts = new Map(variant.texts);
  let all = new Trial([]);
  for (let runs = 0; runs < MOST_RUNS; runs++) {
    const trial = await trials.run({ ...variant, texts }, { why, only });
    all = new Trial([...all.runs, ...trial.runs]);
    const [unloaded = '', ...others] = trial.ids;
    const isAlone = others.length === 0 && testNameOf(unloaded).file === unloaded;
    if (!isAlone || only.every((id) => all.blockerOf(id))) break;
    texts.set(unloaded, '');
  }
  return all;
}

/** `selected` are known to pass on the change by themselves. */
export async function reproduce(
  subject: Subject,
  { after }: Results,
  trials: Trials,
  changed: ChangedTests,
  selected: string[],
): Promise<Reproduction> {
  const variant = await subject.withOtherTests('base');
  const hasNewTests = variant.tree !== subject.ends.base.tree || variant.texts.size > 0;
  if (!hasNewTests && selected.length === 0) return NOT_REPRODUCED;

  const why = "the change's tests, on the base";
  if (selected.length > 0) {
    const found = reproductionIn(
      await eachThatLoads(trials, variant, why, selected),
      selected,
      changed,
    );
    const isShared = subject.changes.some(({ path }) => subject.sideOf(path) === 'support');
    const isSettled = found.red.length + found.absent.length > 0 || !trials.selects;
    if (isSettled || (!isShared && variant.texts.size === 0)) return found;
  }
  // A fixture or a snapshot can turn any test red.
  const green = [...after.keys()].filter((id) => after.get(id) === 'passed');
  return reproductionIn(await trials.run(variant, { why }), green, changed);
}
