// YAML as people write it, with commands in it.
import { type Document, isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf } from '../domain/errors.js';
import { pastedData } from './text-file.js';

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

/** With `text`, no value is read as a number or a boolean. */
export function parseYaml(text: string, file: string, values: 'typed' | 'text' = 'typed'): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(pastedData(text, file), { merge: true, lineCounter });
  try {
    if (document.errors[0]) throw document.errors[0];
    guardCommands(document, lineCounter, values);
    // A key with nothing after it, as when its entries are commented out, is a key left out.
    return document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw new InputError(`${file} is not valid YAML. Mend it here: ${messageOf(error).trimEnd()}`);
  }
}
