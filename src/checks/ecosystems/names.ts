// Which package scripts and make targets are checks, by their names and by what they run.
import {
  CHECKS_FORMAT,
  CHECKS_STYLE,
  CHECKS_TYPES,
  RUNS_NO_TEST,
  workingCommands,
} from '../definitions/programs.js';
import type { Trace } from '../definitions/trace.js';
import type { CheckKind } from './project.js';

const VERB = '(check|lint|test|verify|validate|ci)';
const withVerb = (subject: string) => `${VERB}-?(${subject})|(${subject})-?${VERB}`;
const FORMAT = 'format|formatting|fmt|prettier';

/** The best first. Names are compared in lower case, with `-` between their words. */
const NAMES: Record<CheckKind, string[]> = {
  test: ['test', 'test-ci', 'test-run', 'test-unit', 'tests|unit|ci-test|unit-tests?'],
  lint: ['lint', 'lint-check', 'lint-ci', withVerb('lint|eslint'), 'eslint'],
  typecheck: [
    'type-?check',
    'check-types',
    'types-check',
    'test-types',
    'tsc',
    withVerb('types?|typings?|typescript|tsc|tsd|type-?check'),
    'check-ts|ts-check',
  ],
  format: [withVerb(FORMAT)],
};

/** Ambiguous script names, each with the tool that the script must run to count as that check. */
const BY_CONTENT: Record<CheckKind, [name: RegExp, runs: RegExp][]> = {
  test: [],
  lint: [[/^(check|test)$/, CHECKS_STYLE]],
  typecheck: [
    // As often as not, a script of this name writes declarations.
    [/^(types?|typescript)$/, /--noEmit\b/],
    [/^(check|test)$/, CHECKS_TYPES],
  ],
  format: [[RegExp(`^(${FORMAT}|check)$`), CHECKS_FORMAT]],
};

const plain = (name: string) => name.replaceAll(/[:_.]/g, '-').toLowerCase();

/** Those of `names` that say that they are a check of this kind, the best first. */
export function namedAs(kind: CheckKind, names: string[]): string[] {
  return NAMES[kind].flatMap((pattern) =>
    names.filter((name) => RegExp(`^(${pattern})$`).test(plain(name))),
  );
}

/** The scripts that run a tool of this kind, and only tools that Quintet knows. */
export function detectedAs(
  kind: CheckKind,
  names: string[],
  traceOf: (name: string) => Trace,
): string[] {
  return BY_CONTENT[kind].flatMap(([pattern, tool]) =>
    names.filter((name) => {
      const lines = pattern.test(name) ? workingCommands(traceOf(name)) : [];
      return (
        lines.some((line) => tool.test(line)) && lines.every((line) => RUNS_NO_TEST.test(line))
      );
    }),
  );
}
