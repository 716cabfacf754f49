// Runs the base's tests, as the base wrote them, on the new code.
import path from 'node:path';
import { testNameOf } from '../../checks/test-names.js';
import type { Subject, Variant } from '../subject.js';
import { MISSING_NAME } from './reproduction.js';
import { type Results, Trial, type Trials } from './trials.js';

/** A test of the base's, or a whole file of them, that the new code does not satisfy. */
export interface BrokenTest {
  id: string;
  how: 'is red' | 'does not load' | 'no longer runs';
  /** Itself, or the tests in it. */
  tests: string[];
  /** It is red for want of a name, and not by an assertion. */
  missesName?: boolean;
}

/** The base's tests that the change's edits to tests may affect. Undefined means all of them. */
function testsAtRisk(subject: Subject, results: Results, variant: Variant): string[] | undefined {
  const places = new Set(
    [...results.before.keys(), ...results.after.keys()].map((id) => testNameOf(id).place),
  );
  const changed = subject.changes
    .flatMap((change) => [change.path, change.was ?? change.path])
    .filter(subject.isForTests);
  const inGo = changed.filter((file) => file.endsWith('_test.go'));
  const isContained = (file: string) =>
    inGo.includes(file) || (places.has(file) && !results.sharesProcess);
  // Go's ids do not tell the module's own folder from any other.
  if (
    variant.texts.size > 0 ||
    !changed.every(isContained) ||
    inGo.some((file) => !file.includes('/'))
  ) {
    return undefined;
  }
  const folders = inGo.map((file) => path.basename(path.dirname(file)));
  return [...results.before.keys()].filter((id) => {
    const { language, place } = testNameOf(id);
    return language === 'go' ? folders.includes(path.basename(place)) : changed.includes(place);
  });
}

/**
 * Whether a missing test counts as broken. A test generated from data may go with its data, but one
 * that is written out in the file must still run.
 */
async function hasStoppedRunning(subject: Subject, trial: Trial, id: string, titles: Set<string>) {
  const { language, place, file, title } = testNameOf(id);
  if (trial.status(id) === 'skipped') return true;
  if (titles.has(`${place} ${title}`) || !title) return false;
  if (language === 'go') return true;
  const text = file && subject.isForTests(file) && (await subject.parse('base', file))?.text;
  return Boolean(text && text.includes(title));
}

async function brokenIn(subject: Subject, { before, after }: Results, trial: Trial, ids: string[]) {
  const broken = new Map<string, BrokenTest>();
  const titles = new Set(trial.ids.map(testNameOf).map(({ place, title }) => `${place} ${title}`));
  for (const id of ids) {
    if (before.get(id) === 'skipped' || after.get(id) === 'failed') continue;
    if (trial.status(id) === 'passed') continue;
    if (trial.status(id) === 'failed') {
      broken.set(id, {
        id,
        how: 'is red',
        tests: [id],
        missesName: MISSING_NAME.test(trial.message(id)),
      });
      continue;
    }
    if (before.get(id) !== 'passed') continue;
    const blocker = trial.blockerOf(id);
    if (blocker) {
      const entry = broken.get(blocker) ?? { id: blocker, how: 'does not load', tests: [] };
      entry.tests.push(id);
      broken.set(blocker, entry);
    } else if (await hasStoppedRunning(subject, trial, id, titles)) {
      broken.set(id, { id, how: 'no longer runs', tests: [id] });
    }
  }
  const all = [...broken.values()];
  // A crash in one test keeps the later ones from running, which says nothing of those.
  const crashed = new Set(
    all.filter(({ how }) => how === 'is red').map(({ id }) => testNameOf(id).place),
  );
  return all.filter(
    ({ id, how }) => how !== 'no longer runs' || !crashed.has(testNameOf(id).place),
  );
}

export async function brokenOldTests(
  subject: Subject,
  results: Results,
  trials: Trials,
  untried: string[],
): Promise<BrokenTest[]> {
  const variant = await subject.withOtherTests('candidate');
  const all = [...results.before.keys()];
  const isSame = variant.tree === subject.ends.candidate.tree && variant.texts.size === 0;
  let only = isSame ? [] : testsAtRisk(subject, results, variant);
  if (!only && !trials.hasTimeForAll) {
    only = testsAtRisk(subject, { ...results, sharesProcess: false }, variant);
    if (only) {
      untried.push(
        "Of the base's tests, only the files that the change edits were run as written.",
      );
    }
  }

  // The verification has run the others as they were written.
  const tests = [...results.after].map(([id, status]) => ({ id, status }));
  const verified = new Trial([{ exitCode: 0, timedOut: false, output: '', tests }]);
  const atRisk = new Set(only ?? all);
  const untouched = all.filter((id) => !atRisk.has(id));
  const vanished = await brokenIn(subject, results, verified, untouched);
  if (atRisk.size === 0) return vanished;

  const why = "the base's tests, on the change";
  const first = await brokenIn(subject, results, await trials.run(variant, { why, only }), [
    ...atRisk,
  ]);
  if (first.length === 0) return vanished;
  // A test may be flaky, or need the ones that were left out.
  const suspects = first.flatMap((each) => each.tests);
  const again = await trials.run(variant, {
    why: `${why}, again`,
    only: only && trials.hasTimeForAll ? undefined : suspects,
  });
  return [...vanished, ...(await brokenIn(subject, results, again, suspects))];
}
