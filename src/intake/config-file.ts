import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Document, isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { type Config, configSchema } from '../domain/config.js';
import { InputError, messageOf } from '../domain/errors.js';
import { problemsIn } from '../domain/handoffs.js';
import { LIMITS } from '../domain/limits.js';
import { pastedData, readTextFile } from './text-file.js';

export const CONFIG_FILE = 'quintet.yaml';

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

export function parseConfig(text: string, file: string): Config {
  // Compiling a parser costs more than the one parse that it would serve.
  const parsed = configSchema.safeParse(parseYaml(text, file), { jitless: true });
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error).map((problem) => `  ${problem}`);
  throw new InputError(
    [
      `${file} is not a valid configuration. Mend these (docs/configuration.md lists the keys):`,
      ...problems,
    ].join('\n'),
  );
}

/** Reads `given`, or else the repository's own file, if it has one. */
export async function readConfig(root: string, given?: string): Promise<Config> {
  const file = given ?? path.join(root, CONFIG_FILE);
  if (given || existsSync(file)) {
    return parseConfig(await readTextFile('the configuration', file, LIMITS.configBytes), file);
  }
  if (existsSync(path.join(root, 'quintet.yml'))) {
    throw new InputError(
      `Found quintet.yml, which Quintet does not read. Rename it to ${CONFIG_FILE}.`,
    );
  }
  return configSchema.parse({});
}
