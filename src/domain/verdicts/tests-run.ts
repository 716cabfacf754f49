// Detected checks verify a change only if some test ran. Configured checks are trusted as they are.
import { type CheckEvidence, ranTests } from './comparison.js';
import type { CheckVerdict } from './verification.js';

const NO_TESTS = 'tests not run';

export const isAboutMissingTests = (verdict: string) => verdict.startsWith(NO_TESTS);

/** A project's tests that no check ran. */
export interface LeftOut {
  dir: string;
  command: string;
  why: 'watches or writes' | 'new' | 'unknown';
}

const WHY = {
  'watches or writes': 'the command watches or rewrites files',
  unknown: 'Quintet detects no checks for this kind of project',
  new: 'the checks were fixed at the base commit, and none of them reaches these',
};
const MEND = 'For later runs, list `checks` in quintet.yaml';

function unverified(name: string, command: string, detail: string): CheckVerdict {
  return { name, command, outcome: 'unverified', detail, exitCode: null, output: '', failures: [] };
}

type Evidence = Pick<CheckEvidence, 'check' | 'base' | 'run'>;

/**
 * Whether a check needs no "tests not run" verdict. One that is red, or has lost the base's tests,
 * already has a verdict. Without results for each test, its command decides.
 */
function accountsForTests({ check, base, run }: Evidence): boolean {
  if (ranTests(base) || ranTests(run)) return true;
  return check.detected === 'tests' && (run.tests === null || run.exitCode !== 0);
}

export function verdictsOnMissingTests(evidence: Evidence[], leftOut: LeftOut[]): CheckVerdict[] {
  if (leftOut.length > 0) {
    return leftOut.map(({ dir, command, why }) =>
      dir === '.'
        ? unverified(NO_TESTS, command, `the tests were not run: ${WHY[why]}. ${MEND}`)
        : unverified(
            `${NO_TESTS} in ${dir}`,
            command,
            `the tests in ${dir} were not run: ${WHY[why]}. ${MEND}`,
          ),
    );
  }
  if (evidence.length === 0 || evidence.some(accountsForTests)) return [];
  const commands = evidence.map(({ check }) => check.run).join('; ');
  return [
    unverified(NO_TESTS, commands, `no test ran, so nothing has tested this change. ${MEND}`),
  ];
}
