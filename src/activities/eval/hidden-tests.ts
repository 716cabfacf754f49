// Puts a commit's tests over another tree, so that nothing done to the tests there can count.
import { definesChecks } from '../../checks/defining-files.js';
import type { Check } from '../../domain/verdicts/check.js';
import type { Repository } from '../../git/repository.js';
import { withFilesFrom, withTexts } from '../../git/snapshot/mixed-tree.js';
import { textIn } from '../../proof/diff/change.js';
import { holdsOtherThings, withRunnerSettingsOf } from '../../proof/diff/check-settings.js';
import { sideOf } from '../../proof/diff/sides.js';

const LARGEST_FILE = 2_000_000;
const MAY_HOLD_TESTS = /\.(rs|py)$/;

interface Answer {
  commit: string;
  parent: string;
  checks: Check[];
}

/** For a file that is partly about tests. Undefined when `host` can stay. */
async function mixedText(file: string, host: string, donor: string) {
  if (holdsOtherThings(file)) return withRunnerSettingsOf(file, host, donor);
  // The grammars are large, and a worker loads them only when it needs them.
  const { parse } = await import('../../proof/syntax/parse.js');
  const { withTestsOf } = await import('../../proof/syntax/embedded-tests.js');
  const [own, given] = [parse(file, host), parse(file, donor)];
  return own && given && withTestsOf(own, given);
}

/** Takes the commit's test files, the runners' settings, and the scripts that the checks name. */
export async function withHiddenTests(repo: Repository, tree: string, answer: Answer) {
  const { git } = repo;
  const { commit, parent, checks } = answer;
  const ofAnswer = new Set(await repo.changedPaths(parent, commit));
  const isAboutTests = (file: string) =>
    ['case', 'support'].includes(sideOf(file)) ||
    // A check may also name the very source file that is to be changed.
    (!holdsOtherThings(file) && definesChecks([file], ofAnswer.has(file) ? [] : checks).length > 0);
  const whole = await withFilesFrom(git, tree, commit, isAboutTests);

  const texts = new Map<string, string>();
  for (const { path, status } of await repo.changedFiles(commit, whole)) {
    if (status === 'deleted' || !(holdsOtherThings(path) || MAY_HOLD_TESTS.test(path))) continue;
    const host = await textIn(git, whole, path, LARGEST_FILE);
    const donor = await textIn(git, commit, path, LARGEST_FILE);
    const text = host === undefined ? undefined : await mixedText(path, host, donor ?? '');
    if (text !== undefined) texts.set(path, text);
  }
  return withTexts(git, whole, texts);
}
