// Runs an author's tests on the base, to tell what each of its rivals' failures means.
import type { AgainstBase } from '../../domain/attempts/evidence.js';
import type { Outcomes } from '../../domain/attempts/suites.js';
import { whatItSaid } from '../experiments/tester.js';
import type { Trial, Trials } from '../experiments/trials.js';
import { type Change, runWhatLoads } from './cross-run.js';

/** Addresses, line numbers, Rust's thread ids and Go's timings differ between two like failures. */
const INCIDENTAL = /\b0x[\da-f]{6,}|(?<=\.[a-z]+)(:\d+)+|\(\d+\) (?=panicked)|\(\d+\.\d+s\)/g;

const gistOf = (message: string) => message.replaceAll(INCIDENTAL, '').trim();

function kindOf(base: Trial, id: string, message: string): AgainstBase | undefined {
  if (base.status(id) === 'passed') return 'broken';
  if (base.status(id) !== 'failed') return undefined;
  return gistOf(whatItSaid(base.message(id))) === gistOf(message) ? 'undone' : 'disputed';
}

/** Adds `againstBase` to each failure whose test gives a result on the base. */
export async function compareWithBase(trials: Trials, author: Change, outcomes: Outcomes) {
  const options = { why: `the tests of ${author.name}, on the base`, only: author.tests?.affected };
  const { trial } = await runWhatLoads(
    author.subject,
    await author.subject.withOtherTests('base'),
    (variant) => trials.run(variant, options),
  );
  for (const [id, outcome] of [...outcomes.values()].flatMap((each) => [...each])) {
    if (outcome.is === 'failed') outcome.againstBase = kindOf(trial, id, outcome.message);
  }
}
