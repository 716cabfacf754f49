// What a red exit of a command can be put down to.
import type { Pinned } from '../../domain/check.js';
import { simpleCommands } from './shell.js';
import { type Sequence, trace, type Trace } from './trace.js';

const TEST_RUNNER =
  /(^|[ /])(jest|vitest|_?mocha|pytest|(node|tsx)( .+)? --test|(go|cargo|react-scripts)( \+\S+)? test)(\.m?js)?( |$)/;
const LINTER = /(^|[ /])(eslint|(vue-)?tsc|ruff check|mypy|go vet|cargo (clippy|check))( |$)/;
const PASSES_ON = /^((npm|pnpm|yarn|bun) run \S+|(npm|pnpm|yarn) [\w:-]+|make( -k)? \S+)$/;
const NO_VERDICT = /^(echo|printf|cd|rm|rimraf|exit|true|fi|esac)$/;
const BEFORE_THE_PROGRAM = /^(then|else|do|[{}]|\w+=.*)$/;

function judges(words: string[]): boolean {
  const program = words.find((word) => !BEFORE_THE_PROGRAM.test(word));
  return program !== undefined && !NO_VERDICT.test(program);
}

/** A step whose failure would not show while tests are red: it never runs, or exits red as they do. */
function hiddenIn(root: string, { dir, steps, afterFailure }: Sequence): string | undefined {
  const runsTests = (step: string, index: number) => {
    const moves = steps.slice(0, index).filter((earlier) => /\bcd /.test(earlier));
    const { commands } = trace(root, dir, [...moves, step].join('\n'));
    return commands.some((words) => judges(words) && TEST_RUNNER.test(words.join(' ')));
  };
  const first = steps.findIndex(runsTests);
  if (first < 0) return undefined;
  return steps.find(
    (step, index) =>
      simpleCommands(step).some(judges) &&
      (afterFailure === 'may stop' ? index > first : !runsTests(step, index)),
  );
}

export function shapeOf(
  root: string,
  { commands, sequences }: Trace,
): Pick<Pinned, 'hiddenStep' | 'linter'> {
  const several = sequences.filter(({ steps }) => steps.length > 1);
  const [hiddenStep] = several.flatMap((sequence) => hiddenIn(root, sequence) ?? []);

  const lines = commands.map((words) => words.join(' '));
  const linter =
    lines.filter((line) => LINTER.test(line)).length === 1 &&
    lines.every((line) => LINTER.test(line) || PASSES_ON.test(line)) &&
    // Each of these hands over to the next, so none is a tool of its own beside the linter.
    LINTER.test(lines.at(-1) ?? '') &&
    several.length === 0;
  return { ...(hiddenStep && { hiddenStep }), ...(linter && { linter }) };
}
