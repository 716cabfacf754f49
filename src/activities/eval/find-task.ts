// Shows that a commit's tests go from red to green, by running them twice each way.
import { known } from '../../domain/errors.js';
import type { Candidate, Reason } from '../../domain/eval/commits.js';
import type { EvalTask } from '../../domain/eval/schema.js';
import {
  alwaysRedIn,
  type Checked,
  isAllGreen,
  listsTests,
  markingOf,
} from '../../domain/eval/scoring.js';
import { oneLine, someOf } from '../../domain/text.js';
import { lines } from '../../git/git.js';
import { openVerify, type SetupFailure } from '../checkouts/open.js';
import { describeProject } from '../checkouts/prepare.js';
import { atParent, type CheckingDeps, checksOn } from './checking.js';
import { historyOf, type SavedTask, saveTask } from './files.js';
import { withHiddenTests } from './hidden-tests.js';
import { siftedCommits } from './past-commits.js';
import { taskTextOf, type TextDeps } from './task-text.js';

type PassedOver = { reason: Reason; detail?: string };

export type Tried = { warning?: string } & (PassedOver | Pick<EvalTask, 'source' | 'tests'>);

/** The first line about an error, or else the last lines. */
const gistOf = (output: string) =>
  oneLine(/^.*error.*$/im.exec(output)?.[0] ?? lines(output).slice(-3).join(' '));

function setupFails({ command, output }: SetupFailure): PassedOver {
  return { reason: 'setupFails', detail: `${command}: ${gistOf(output)}` };
}

function notGreen(checked: Checked): PassedOver {
  const red = checked.find((each) => !isAllGreen([each]));
  return {
    reason: 'notGreen',
    detail: red && `${red.check.name}: ${red.run.timedOut ? 'timed out' : gistOf(red.run.output)}`,
  };
}

async function examine(
  deps: CheckingDeps,
  { commit, parent }: Candidate,
): Promise<PassedOver | Omit<SavedTask, 'text'>> {
  const history = historyOf(deps);
  await openVerify(deps, parent);
  const { setup, checks: all } = await describeProject(deps, deps.verify.dir);
  const checks = all.filter(({ pinned }) => !pinned?.linter);
  if (checks.length === 0) return { reason: 'noChecks' };
  const redTree = await withHiddenTests(history, deps.spec.base.tree, { commit, parent, checks });
  if (redTree === deps.spec.base.tree) return { reason: 'noTests' };

  const short = commit.slice(0, 7);
  const onParent = await checksOn(deps, redTree, setup, `${short}'s tests on its parent's code`);
  const before: Checked[] = [];
  while (before.length < 2) {
    const ran = await onParent(checks);
    if (!Array.isArray(ran)) return setupFails(ran);
    if (isAllGreen(ran)) return { reason: before.length > 0 ? 'flaky' : 'notRed' };
    before.push(ran);
  }
  // No agent's code has run here, so later checkouts may start with what this one downloaded.
  await deps.sandbox.shareCachesOf(deps.verify);

  const onCommit = await checksOn(deps, `${commit}^{tree}`, setup, short);
  const after: Checked[] = [];
  while (after.length < 2) {
    const ran = await onCommit(checks);
    if (!Array.isArray(ran)) return setupFails(ran);
    after.push(ran);
    const { turnGreen, flaky } = markingOf(before, after);
    if (turnGreen.length === 0) return flaky.length > 0 ? { reason: 'flaky' } : notGreen(ran);
  }
  // The team would rightly refuse such a change, and be marked down for that.
  const red = alwaysRedIn(after);
  if (red.length > 0) {
    const asItWas = await checksOn(deps, deps.spec.base.tree, setup, `${short}'s parent`);
    const ran = await asItWas(checks);
    if (!Array.isArray(ran)) return setupFails(ran);
    const old = new Set(alwaysRedIn([ran]));
    const brought = red.filter((id) => !old.has(id));
    if (brought.length > 0) return { reason: 'leavesRed', detail: oneLine(someOf(brought)) };
  }
  // A check before the last with tests may build what they need.
  const last = Math.max(...after.map((ran) => ran.findLastIndex(listsTests)));
  const scored = last < 0 ? checks : checks.slice(0, last + 1);
  return { commit, parent, setup, checks: scored, marking: markingOf(before, after), redTree };
}

/** A partial clone has the commits, and not all their files. */
async function lacksFiles(deps: CheckingDeps, { commit, parent }: Candidate): Promise<boolean> {
  const listing = ['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print'];
  return /^\?/m.test(await historyOf(deps).git([...listing, commit, parent]));
}

export async function tryCommit(
  deps: CheckingDeps & TextDeps,
  { commit }: { commit: string },
): Promise<Tried> {
  const listed = siftedCommits(deps).flatMap((each) => ('reason' in each ? [] : each));
  const candidate = known(
    listed.find((each) => each.commit === commit),
    'commit',
  );
  if (await lacksFiles(deps, candidate)) return { reason: 'unreadable' };
  const { text, source, warning } = await taskTextOf(deps, candidate);
  if (!text) return { reason: 'noDescription', warning };
  const found = await atParent(deps, () => examine(deps, candidate));
  if ('reason' in found) return found;

  saveTask(deps, { ...found, text });
  const { turnGreen, stayGreen, flaky, byExitCode } = found.marking;
  const counts = { turnGreen: turnGreen.length, stayGreen: stayGreen.length, flaky: flaky.length };
  return { source, tests: { ...counts, byExitCode }, warning };
}
