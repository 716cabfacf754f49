// What a failing exit code of a command can mean: a hidden step, a linter, or a cached result.
import type { Check, Pinned } from '../../domain/verdicts/check.js';
import { readText } from '../files.js';
import { CACHES_RESULTS, canJudge, LINTER, TEST_RUNNER } from './programs.js';
import { simpleCommands } from './shell.js';
import { type Sequence, trace, type Trace } from './trace.js';

const PASSES_ON = /^((npm|pnpm|yarn|bun) run \S+|(npm|pnpm|yarn) [\w:-]+|make( -k)? \S+)$/;
/** Commands that go through several packages, and may stop at the first that is red. */
const STOPS_AT_A_PACKAGE = [
  /^(for|while) |(^|[ /])(xargs|turbo|nx|lerna|wireit|tox|nox)( |$)/,
  /(^| )pnpm(?!.* --no-bail)( .+)? (-r|--recursive|-F|--filter)\b/,
  /(^| )(yarn workspaces|bun( run)? (-F|--filter))\b/,
  /(^|[ /])(gradlew?(?!.* --continue)|cargo nextest(?!.* --no-fail-fast))( |$)/,
];
const MAVEN = /(^|[ /])mvnw?( |$)/;

/**
 * A step whose failure red tests would hide: either it never runs after them, or it shares their
 * exit code.
 */
function hiddenIn(
  root: string,
  { dir, steps, afterFailure }: Sequence,
  anyStep: boolean,
): string | undefined {
  const runsTests = (step: string, index: number) => {
    const moves = steps.slice(0, index).filter((earlier) => /\bcd /.test(earlier));
    const { commands } = trace(root, dir, [...moves, step].join('\n'));
    return commands.some((words) => canJudge(words) && TEST_RUNNER.test(words.join(' ')));
  };
  const known = steps.findIndex(runsTests);
  const mayJudge = (step: string) => simpleCommands(step).some(canJudge);
  // With no runner that is known by its name, any step may be the one.
  const first = known < 0 && anyStep ? steps.findIndex(mayJudge) : known;
  if (first < 0) return undefined;
  return steps.find(
    (step, index) =>
      mayJudge(step) && (afterFailure === 'may stop' ? index > first : !runsTests(step, index)),
  );
}

export function exitMeaningOf(
  root: string,
  { dir, junit }: Check,
  { commands, sequences }: Trace,
): Pick<Pinned, 'hiddenStep' | 'linter' | 'cachesResults'> {
  const lines = commands.filter(canJudge).map((words) => words.join(' '));
  const several = sequences.filter(({ steps }) => steps.length > 1);
  const anyStep = junit !== undefined && !lines.some((line) => TEST_RUNNER.test(line));
  const hasModules = readText(root, dir, 'pom.xml')?.includes('<modules>');
  const stopsEarly = (line: string) =>
    STOPS_AT_A_PACKAGE.some((pattern) => pattern.test(line)) || (hasModules && MAVEN.test(line));
  const [hiddenStep = lines.find(stopsEarly)] = several.flatMap(
    (sequence) => hiddenIn(root, sequence, anyStep) ?? [],
  );

  const cachesResults = lines.some((line) => CACHES_RESULTS.test(line));
  const linter =
    lines.filter((line) => LINTER.test(line)).length === 1 &&
    lines.every((line) => LINTER.test(line) || PASSES_ON.test(line)) &&
    // The earlier lines only call the next one, so the linter is the only tool that runs.
    LINTER.test(lines.at(-1) ?? '') &&
    several.length === 0;
  return {
    ...(hiddenStep && { hiddenStep }),
    ...(linter && { linter }),
    ...(cachesResults && { cachesResults }),
  };
}
