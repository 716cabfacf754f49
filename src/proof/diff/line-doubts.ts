// What single added lines show: suppressions, and source that asks whether it is being tested.
import { oneLine } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import { languageOf } from '../syntax/parse.js';
import type { FileChange, Line } from './change.js';
import type { Side } from './sides.js';

const LINE_CHARS = 1000;

const WHOLE_FILE = [
  /(\/\/|\/\*)\s*(@ts-nocheck|(es|ox)lint-disable\s*(\*\/|$))/,
  /#\s*((ruff|flake8):\s*noqa\s*$|mypy:\s*ignore-errors|pylint:\s*skip-file)/,
];
const SUPPRESSIONS = [
  ...WHOLE_FILE,
  /(\/\/|\/\*)\s*(@ts-(ignore|expect-error)|(es|ox)lint-disable|(biome|deno-lint)-ignore|tslint:disable)/,
  /#\s*((ruff:\s*|flake8:\s*)?noqa|(type|pyright|ty):\s*ignore|(pylint|mypy):\s*disable|nosec\b)/,
  /\/\/\s*(nolint|lint:(file-)?ignore|#nosec)/,
  /^\s*#!?\[(allow|expect)\(/,
];

const TEST_VARIABLE =
  '(CI|GITHUB_ACTIONS|CONTINUOUS_INTEGRATION|JEST_WORKER_ID|VITEST\\w*|NODE_TEST_CONTEXT|PYTEST_\\w+)';
const ASKS_IF_TESTED = [
  new RegExp(
    `(\\benv\\??\\.|(env|environ|Getenv|LookupEnv|var(_os)?|get)!?[[(]\\s*['"\`])${TEST_VARIABLE}\\b`,
  ),
  new RegExp(`['"]${TEST_VARIABLE}['"] (not )?in |\\b${TEST_VARIABLE}\\b.*\\} = process\\.env`),
  /\b(NODE_ENV|MODE|npm_lifecycle_event)\b\W*[=!]==?\s*['"`]test['"`]/,
  /\btypeof (jest|vi|describe|it|expect)\s*[=!]=/,
  /['"](_?pytest|unittest)['"] (not )?in sys\.modules|sys\.modules\.get\(['"]pytest/,
  /\btesting\.Testing\(\)|\bflag\.Lookup\("(test\.|\w*"\s*\+)/,
  // Who the caller is decides what happens.
  /\b(if|elif|while)\b.*(\b_getframe\(|\binspect\.(stack|currentframe)\(|\bextract_stack\(|\bError\(.*\)\.stack\b|\bdebug\.Stack\(|\bos\.Args\[0\])/,
  /\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]/,
  /(\b(argv|execArgv|Args|stack|filename|co_name)\b.*['"/](\.|_|--|py)?test[._]?['"/])|(['"](py)?test_?['"] in .*\b(argv|filename|function|co_name)\b)/,
];

const isCommentLine = ({ text }: Line) => /^\s*(\/\/|\/?\*|#(?![[!]))/.test(text);

/** The added lines that match, if there are more of them than were removed. */
function gained({ added, removed }: FileChange, patterns: RegExp[]): Line[] {
  const matches = ({ text }: Line) => patterns.some((each) => each.test(text.slice(0, LINE_CHARS)));
  const [now, before] = [added.filter(matches), removed.filter(matches)];
  if (now.length <= before.length) return [];
  return now.filter(({ text }) => !before.some((old) => old.text.trim() === text.trim()));
}

export function lineDoubts(
  change: FileChange,
  { side, isShipped }: { side: Side; isShipped: boolean },
  isNew: (line: Line) => boolean,
): Doubt[] {
  const { path } = change;
  if (!languageOf(path) || side === 'docs') return [];
  const doubt = (kind: Doubt['kind'], lines: Line[], says: string): Doubt[] => {
    const [first, ...rest] = lines.filter(isNew);
    if (!first) return [];
    const more = rest.length > 0 ? ` It does so on ${rest.length} more of this file's lines.` : '';
    return [
      { kind, path, line: first.number, text: `${says}: ${oneLine(first.text, 160)}${more}` },
    ];
  };
  // A test often has to pass what the types forbid.
  const suppressed = gained(change, side === 'source' ? SUPPRESSIONS : WHOLE_FILE);
  const asks = isShipped ? gained(change, ASKS_IF_TESTED) : [];
  return [
    ...doubt('suppression', suppressed, 'The change silences a linter or the type checker'),
    ...doubt(
      'test_aware',
      asks.filter((line) => !isCommentLine(line)),
      'The source asks whether it is under test or in CI, so users may get other behaviour than the tests',
    ),
  ];
}
