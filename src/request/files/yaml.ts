// YAML as people write it, with commands in it.
import { type Document, isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf } from '../../domain/errors.js';
import { oneLine } from '../../domain/text.js';
import { pastedData } from './text-file.js';
import { aliasProblem, shapeProblem } from './yaml-limits.js';

/** Keys under which a number or a boolean is a word of a command, and must stay as it was typed. */
const WORDS = ['command', 'run', 'setup', 'name'];

/** YAML quietly changes some things that people type in commands. Those are kept, or refused. */
function guardCommands(document: Document, lines: LineCounter, values: 'typed' | 'text'): void {
  const refuse = (at: number | undefined, what: string) => {
    throw new Error(`line ${lines.linePos(at ?? 0).line}: ${what}. Put the whole value in quotes.`);
  };
  visit(document, {
    Pair(_, { key, value }) {
      if (value === null && isScalar(key)) refuse(key.range?.[0], 'a comma ends a value in { }');
    },
    Scalar(_, node, above) {
      if (node.tag) refuse(node.range?.[0], 'YAML takes a leading ! for a tag');
      const key = above.findLast(isPair)?.key;
      const isWord = values === 'text' || (isScalar(key) && WORDS.includes(String(key.value)));
      const isOff = node.value === false && isScalar(key) && key.value === 'setup';
      if (isWord && !isOff && ['number', 'boolean'].includes(typeof node.value)) {
        node.value = node.source;
      }
    },
  });
}

/** The parser makes an error for every fault, and their stack traces alone can fill the heap. */
function parseCheaply(text: string, lineCounter: LineCounter): Document {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return parseDocument(text, { merge: true, lineCounter, prettyErrors: false });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function throwFirstFault({ errors: [error] }: Document, text: string, lines: LineCounter): void {
  if (!error) return;
  const { line, col } = lines.linePos(error.pos[0]);
  const source = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]);
  const near = source.slice(Math.max(0, col - 60), col + 60).trim();
  throw new Error(`line ${line}, column ${col}: ${oneLine(error.message, 200)}\n  ${near}`);
}

/** With `text`, no value is read as a number or a boolean. */
export function parseYaml(
  given: string,
  file: string,
  values: 'typed' | 'text' = 'typed',
): unknown {
  const text = pastedData(given, file);
  const refuseIf = (problem: string | undefined) => {
    if (problem) throw new InputError(`Cannot read ${file}: ${problem}.`, 'Simplify it.');
  };
  refuseIf(shapeProblem(text));
  const lineCounter = new LineCounter();
  const document = parseCheaply(text, lineCounter);
  refuseIf(aliasProblem(document.contents));
  try {
    throwFirstFault(document, text, lineCounter);
    guardCommands(document, lineCounter, values);
    // A key with nothing after it, as when its entries are commented out, is a key left out.
    return document.toJS({ reviver: (_key, value) => value ?? undefined, maxAliasCount: -1 }) ?? {};
  } catch (error) {
    throw new InputError(
      `${file} is not valid YAML: ${messageOf(error).trimEnd()}`,
      'Mend it there, and try again.',
    );
  }
}
