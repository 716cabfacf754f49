// What the programs that checks commonly run are for. Each pattern takes a command's words, joined.
import type { Trace } from './trace.js';

const program = (names: string) => RegExp(`(^|[ /])(${names})(\\.m?js)?( |$)`);

export const TEST_RUNNER = program(
  String.raw`jest|vitest|_?mocha|ava|pytest|rspec|phpunit|ctest|gotestsum|cargo nextest|mvnw?|gradlew?|(node|tsx)( .+)? --test|(go|cargo|react-scripts|bun|deno|dotnet|playwright)( \+\S+)? test`,
);
/** The linters whose output reports/problems.ts can read. */
export const LINTER = program(
  'eslint|(vue-)?tsc|prettier|ruff check|mypy|go vet|cargo (clippy|check)',
);
/** Task runners with a cache of results that the probes cannot turn off. */
export const CACHES_RESULTS = program('moon|lage|rushx?|vp|bazel(isk)?|pants|gradlew?');

const NEVER_JUDGES = /^(echo|printf|cd|rm|rimraf|mkdir|set|export|exit|true|:|fi|esac|done)$/;
const BEFORE_THE_PROGRAM = /^(then|else|do|[{}]|\w+=.*)$/;

/** Whether a command's exit code could say something of the code. */
export function canJudge(words: string[]): boolean {
  const first = words.find((word) => !BEFORE_THE_PROGRAM.test(word));
  return first !== undefined && !NEVER_JUDGES.test(first);
}

const TYPE_CHECKERS = 'tsc|vue-tsc|tsgo|tsd|tstyche|flow|svelte-check|astro check|mypy|pyright';
const STYLE_CHECKERS = String.raw`[\w-]*lint(-cli2?)?|(?!jest|vitest|mocha|pytest|make)[\w-]+ lint|pre-commit run|biome|standardx?|xo|ruff|flake8|shellcheck|knip|go vet|cargo clippy`;
const FORMATTERS = 'prettier|dprint|oxfmt|black|isort|gofmt|(cargo|deno) fmt';
const BUILDERS = 'svelte-kit sync|(vite|next|astro) build|tsup|webpack|rollup|esbuild';
const LAUNCHERS = String.raw`(?:(?:\w+=\S*|cross-env|env|npx|bunx|(?:npm|pnpm) exec|pnpm|yarn|uv run|python3? -m|-\S+) )*`;
/** Matches only the program itself, so that `jest eslint` is not taken for a linter. */
const started = (...names: string[]) => RegExp(`^${LAUNCHERS}(\\S*/)?(${names.join('|')})( |$)`);

export const CHECKS_TYPES = started(TYPE_CHECKERS);
export const CHECKS_STYLE = started(STYLE_CHECKERS);
export const RUNS_NO_TEST = started(TYPE_CHECKERS, STYLE_CHECKERS, FORMATTERS, BUILDERS);
export const CHECKS_FORMAT = started(
  '(prettier|oxfmt)( .+)? (--check|-c|-l|--list-different)',
  '(black|isort|ruff format|(cargo|deno) fmt)( .+)? --(check|check-only)',
  'biome (format|check|ci)|dprint check',
);

const RUNS_SCRIPTS = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|turbo|lerna)$/;
const RUNS_A_PROGRAM = /^bun test\b| (exec|dlx|x) /;

/** The commands of a trace that do the work, without those that only call a script or a target. */
export function workingCommands({ commands, pinned }: Trace): string[] {
  const scripts = Object.values(pinned.scripts).flatMap((each) => Object.keys(each));
  const delegates = ([first = '', ...rest]: string[]) =>
    first === 'make'
      ? Object.keys(pinned.makefiles).length > 0
      : RUNS_SCRIPTS.test(first) &&
        !RUNS_A_PROGRAM.test([first, ...rest].join(' ')) &&
        (!/^(pnpm|yarn|bun)$/.test(first) || rest.some((word) => scripts.includes(word)));
  return commands
    .filter((words) => canJudge(words) && !delegates(words))
    .map((words) => words.join(' '));
}

/** False only when everything that it runs is known to be something else. */
export const mayRunTests = (traced: Trace) =>
  workingCommands(traced).some((line) => !RUNS_NO_TEST.test(line));
