// What a linter or a compiler complains of, read from its output, so that old complaints hide no new one.
import { stripVTControlCharacters } from 'node:util';
import type { Problem } from '../../domain/verdicts/check.js';
import { type Line, lineSplitter } from '../../processes/lines.js';

export const MOST_PROBLEMS = 20_000;
const LINE_CHARS = 1000;

/** mypy, go vet and tsc: `a.py:1: error: text`, `a.go:1:2: text`, `a.ts(1,2): error TS1: text`. */
const ON_ONE_LINE = [
  /^(?:vet: )?(?<file>[^\s:][^:]*\.\w+):(?<line>\d+)(?::\d+)*(?::| -) (?<text>.+)/,
  /^(?<file>\S.*\.\w+)\((?<line>\d+),\d+\): (?<text>.+)/,
];
/** Prettier names a file, and no line. */
const UNFORMATTED = /^\[(?<level>warn|error)\] (?<file>[^:]+\.\w+)(?:$|: \w*Error)/;
/** ruff and clippy put the place under the text. */
const UNDER_ITS_TEXT = /^ *--> (?<file>.+?):(?<line>\d+):\d+$/;
/** ESLint lists the problems of a file under its name. */
const UNDER_ITS_FILE = /^ +(?<line>\d+):\d+ +(?<text>(?:error|warning) .+)/;
const HARMLESS = /^(note|help|warning)\b/;
const GAVE_UP = /errors prevented further checking|error TS1\d{3}:/;

/** Reads one stream. `end` gives undefined when the list would not be the whole of it. */
export function problemReader(root: string) {
  const lines = lineSplitter(LINE_CHARS);
  const problems: Problem[] = [];
  let heading = '';
  let whole = true;

  const read = (raw: Line) => {
    const printed = stripVTControlCharacters(raw.text).replaceAll(`${root}/`, '').trimEnd();
    if (GAVE_UP.test(printed)) whole = false;
    const found = [UNFORMATTED, UNDER_ITS_TEXT, UNDER_ITS_FILE, ...ON_ONE_LINE]
      .map((pattern) => pattern.exec(printed)?.groups)
      .find(Boolean);
    if (!found) {
      if (/^\S/.test(printed)) heading = printed;
      return;
    }
    const { file = heading, line = 1, text = found.level ? 'not formatted' : heading } = found;
    if (HARMLESS.test(text)) return;
    if (problems.length === MOST_PROBLEMS) whole = false;
    else {
      // Lines move, and some messages name one.
      const what = text.replaceAll(/\s+/g, ' ').replaceAll(/\bline \d+/g, 'line N');
      problems.push({ id: `${file}: ${what}`, line: Number(line) });
    }
  };
  return {
    push: (chunk: string) => lines.push(chunk).forEach(read),
    end(): Problem[] | undefined {
      lines.end().forEach(read);
      return whole ? problems : undefined;
    },
  };
}
