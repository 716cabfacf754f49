// What a red exit of a command can be put down to.
import path from 'node:path';
import type { Pinned } from '../../domain/check.js';
import { simpleCommands } from './shell.js';
import { trace, type Trace } from './trace.js';

const TEST_RUNNER =
  /(^|[ /])(jest|vitest|_?mocha|pytest|(node|tsx)( .+)? --test|(go|cargo|react-scripts)( \+\S+)? test)(\.m?js)?( |$)/;
const LINTER = /(^|[ /])(eslint|(vue-)?tsc|ruff check|mypy|go vet|cargo (clippy|check))( |$)/;
const PASSES_ON = /^((npm|pnpm|yarn|bun) run \S+|(npm|pnpm|yarn) [\w:-]+|make( -k)? \S+)$/;
const NO_VERDICT = /^(echo|printf|cd|rm|rimraf|exit|true)$/;

const runsTests = ({ commands }: Trace) =>
  commands.some((words) => TEST_RUNNER.test(words.join(' ')));
const judges = (text: string) =>
  simpleCommands(text).some(([program]) => !NO_VERDICT.test(program ?? ''));

/** The steps of a line, where each runs only if the one before it passed. */
function stepsOf(text: string): string[] {
  const serial = simpleCommands(text).find(
    ([program, ...args]) =>
      /^(run-s|npm-run-all2?)$/.test(program ?? '') &&
      !args.some((word) => /^(-[cp]|--continue-on-error|--parallel)$/.test(word)),
  );
  if (!serial || text.includes('&&')) return text.split('&&').map((step) => step.trim());
  return serial.slice(1).flatMap((name) => (name.startsWith('-') ? [] : `npm run ${name}`));
}

function stepAfterTests(root: string, dir: string, steps: string[]): string | undefined {
  const first = steps.findIndex((_, index) =>
    // With the steps before it, since one may be a `cd`.
    runsTests(trace(root, dir, steps.slice(0, index + 1).join(' && '))),
  );
  return first < 0 ? undefined : steps.slice(first + 1).find(judges);
}

export function shapeOf(
  root: string,
  { dir, run }: { dir: string; run: string },
  { commands, pinned }: Trace,
): Pick<Pinned, 'afterTests' | 'linter'> {
  const chains = [
    { dir, steps: stepsOf(run) },
    ...Object.entries(pinned.scripts).flatMap(([file, scripts]) =>
      Object.entries(scripts).map(([name, text]) => ({
        dir: path.dirname(file),
        steps: [scripts[`pre${name}`], text, scripts[`post${name}`]].flatMap((each) =>
          each ? stepsOf(each) : [],
        ),
      })),
    ),
  ].filter(({ steps }) => steps.length > 1);
  const [afterTests] = chains.flatMap(
    (chain) => stepAfterTests(root, chain.dir, chain.steps) ?? [],
  );

  const lines = commands.map((words) => words.join(' '));
  const linter =
    lines.filter((line) => LINTER.test(line)).length === 1 &&
    lines.every((line) => LINTER.test(line) || PASSES_ON.test(line)) &&
    // Each of these hands over to the next, so none is a tool of its own beside the linter.
    LINTER.test(lines.at(-1) ?? '') &&
    chains.length === 0;
  return { ...(afterTests && { afterTests }), ...(linter && { linter }) };
}
