// Before a red test can mean anything, the same tests must be green on the change, run in the same way.
import { testNameOf } from '../../checks/test-names.js';
import { clip } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import type { Preparation, Trial, Trials } from './trials.js';

export interface Control {
  /** Those that passed. A test whose id changes from run to run does not. */
  green: string[];
  doubts: Doubt[];
}

const FURTHER: Preparation[] = ['earlier checks', 'set-up'];

/** Undefined when the tests cannot be made to pass again. Leaves `trials` set to how they do. */
export async function control(
  subject: Subject,
  trials: Trials,
  ids: string[],
): Promise<Control | undefined> {
  const variant = { tree: subject.ends.candidate.tree, texts: new Map<string, string>() };
  const greenIn = (trial: Trial) => ids.filter((id) => trial.status(id) === 'passed');
  const redIn = (trial: Trial) =>
    ids.filter((id) => trial.status(id) === 'failed' || trial.blockerOf(id));
  const passes = (trial: Trial) => greenIn(trial).length > 0 && redIn(trial).length === 0;
  const withoutCi = () =>
    trials.run(variant, { why: 'on the change, without CI', only: ids, withoutCi: true });

  for (const next of [...FURTHER, undefined]) {
    const plain = await withoutCi();
    if (passes(plain)) return { green: greenIn(plain), doubts: [] };
    const inCi = await trials.run(variant, { why: 'on the change', only: ids });
    if (passes(inCi)) {
      const again = redIn(await withoutCi());
      const red = redIn(plain).find((id) => again.includes(id));
      return { green: greenIn(inCi), doubts: red ? [onlyInCi(red)] : [] };
    }
    if (next) Object.assign(trials, { selects: false, prepares: next });
  }
  return undefined;
}

function onlyInCi(id: string): Doubt {
  const test = clip(id, 200);
  const text = `"${test}" passes only while the variable CI is set. Look for code that reads it.`;
  return { kind: 'only_in_ci', path: testNameOf(id).file ?? null, test, text };
}
