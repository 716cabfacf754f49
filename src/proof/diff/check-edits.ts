// Edits to what a check runs. The checks keep their base's scripts, but later runs and CI will not.
import { definesChecks } from '../../checks/defining-files.js';
import type { Check } from '../../domain/verdicts/check.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import type { FileChange } from './change.js';
import { holdsOtherThings, settingsDiffer } from './check-settings.js';

export interface CheckFacts {
  checks: Check[];
  /** The files whose scripts or recipes had to be put back for the checks to run. */
  putBack: string[];
  /** Whether the checks give a result for each test. */
  haveResults: boolean;
}

/** Settings in these folders are those of another project. */
const SAMPLE = /(^|\/)_*(fixtures?|testdata|examples?|samples?|templates?)_*\/(?!conftest\.py$)/;

const TOOL = /(^|\/)\.?(prettier|eslint|oxlint|stylelint|golangci|ruff|mypy|flake8|pylint)[^/]*$/;

/** Whether these are the settings of a linter that no check can be running. */
function isOfUnusedTool(file: string, checks: Check[]): boolean {
  const tool = TOOL.exec(file)?.[2];
  const mayRun = ({ run, pinned }: Check) =>
    !pinned || pinned.files.length > 0 || JSON.stringify([run, pinned]).includes(tool ?? '');
  return (
    tool !== undefined &&
    !checks.some((check) => mayRun(check) || /lint|format/.test(check.name + check.run))
  );
}

/** A command such as `node test.js` names the very file to which tests are added. */
function onlyAddsTests({ added, removed }: FileChange): boolean {
  return removed.length === 0 && !added.some(({ text }) => /\b_?exit\b/.test(text));
}

async function editsCheck(subject: Subject, change: FileChange, haveResults: boolean) {
  const { path, was } = change;
  if (subject.sideOf(path) === 'case') return !haveResults && !onlyAddsTests(change);
  if (!holdsOtherThings(path)) return true;
  const [before, now] = await Promise.all([
    was && subject.read('base', was),
    subject.read('candidate', path),
  ]);
  return settingsDiffer(path, before ?? '', now ?? '');
}

export async function checkEditDoubts(subject: Subject, facts: CheckFacts): Promise<Doubt[]> {
  const { checks, putBack, haveResults } = facts;
  const doubts: Doubt[] = [];
  if (checks.length === 0 && !subject.changes.some(({ path }) => path === 'quintet.yaml')) {
    return [];
  }
  for (const change of subject.changes) {
    const { path, was, added, removed } = change;
    const isScript = putBack.includes(path);
    const isSample =
      SAMPLE.test(path) && !checks.some(({ pinned }) => pinned?.files.includes(path));
    const defines =
      !isSample &&
      !isOfUnusedTool(path, checks) &&
      definesChecks([path, was ?? path], checks).length > 0;
    if (!isScript && !(defines && (await editsCheck(subject, change, haveResults)))) continue;
    doubts.push({
      kind: 'check_edited',
      path,
      line: isScript ? undefined : (added[0] ?? removed[0])?.number || undefined,
      text: isScript
        ? "The change edits a script that a check runs. Quintet ran the base's. See that the new one tests no less."
        : 'The change edits what a check runs, or its settings. See that it checks no less than before.',
    });
  }
  return doubts;
}
