// Tells a test that found a fault in another attempt from one that only needs its own attempt's
// names or messages. What the task or the plan spells out belongs to no attempt.
import type { SyntaxNode } from '@lezer/common';
import type { Uncounted } from '../../domain/attempts/evidence.js';
import { changedSource } from '../experiments/changed-source.js';
import { MISSING_NAME } from '../experiments/reproduction.js';
import type { Subject } from '../subject.js';
import {
  ancestorsOf,
  isString,
  literalValue,
  nodesIn,
  type SourceFile,
  type Span,
} from '../syntax/parse.js';

export interface Terms {
  /** Keys of objects, flags, and what a file declares at its top level. */
  defined: Set<string>;
  /** Properties and keys that are read. */
  read: Set<string>;
  /** The fixed parts of strings and regular expressions. */
  texts: Set<string>;
  /** Every identifier. */
  names: Set<string>;
}

/** What stands between the fixed parts: a placeholder, an escape or a pattern's operator. */
const VARIABLE_PART = /\$?\{[^}]*\}|%[-+#.\d]*[a-zA-Z]|\\[a-zA-Z]|\.[*+]|[\\^$|*+?()[\]]/;
const FLAG = /(?<![\w-])--[a-z][\w-]+/g;

function isTopLevelName(node: SyntaxNode): boolean {
  const isName = node.name === 'VariableDefinition';
  return isName && ancestorsOf(node).every(({ name }) => /Declaration$|^Script$/.test(name));
}

function addTerms(terms: Terms, file: SourceFile, nodes: SyntaxNode[]): Terms {
  for (const node of nodes) {
    if (/(Name|Identifier|Definition)$/.test(node.name) && !node.firstChild) {
      terms.names.add(file.textOf(node));
    }
    const isText = isString(node) || ['FormatString', 'RegExp'].includes(node.name);
    if (isText) {
      const value = literalValue(file, node).replace(/^\/(.*)\/\w*$/s, '$1');
      for (const part of value.split(VARIABLE_PART)) terms.texts.add(part.trim());
      for (const [flag] of value.matchAll(FLAG)) terms.defined.add(flag);
      const isKey = node.nextSibling?.name === ':' && node.parent?.name.startsWith('Dictionary');
      if (isKey) terms.defined.add(value);
      if (node.parent?.name === 'MemberExpression' && node.prevSibling) terms.read.add(value);
    } else if (node.name === 'PropertyDefinition' || isTopLevelName(node)) {
      terms.defined.add(file.textOf(node));
    } else if (node.name === 'PropertyName') terms.read.add(file.textOf(node));
  }
  return terms;
}

const noTerms = (): Terms => ({
  defined: new Set(),
  read: new Set(),
  texts: new Set(),
  names: new Set(),
});

/** Those of the lines of source that a change adds. */
export async function termsAddedBy(subject: Subject): Promise<Terms> {
  const terms = noTerms();
  for (const { file, newLines } of (await changedSource(subject)).sources) {
    const isNew = (node: SyntaxNode) => file.firstLineAmong(node, newLines) !== undefined;
    const isTest = (node: SyntaxNode) =>
      node.name === 'AttributeItem' && file.textOf(node).startsWith('#[cfg(test');
    addTerms(
      terms,
      file,
      nodesIn(file.root, (node) => isNew(node) && !isTest(node)),
    );
  }
  return terms;
}

export interface FailedTest {
  /** What the runner said, without the lines of code that it quotes. */
  said: string;
  /** Undefined in a language that cannot be parsed. The span is the whole file's if need be. */
  source?: { file: SourceFile; span: Span };
}

interface Setting {
  /** Of the attempt that wrote the test, and of the one that fails it. */
  own: Terms;
  other: Terms;
  /** The task and the plan. */
  asked: string;
  /** Which of these words are nowhere in the other attempt. */
  otherLacks(words: string[]): Promise<string[]>;
}

const WHICH_NAME =
  /(\w+)\)? is not (?:a function|a constructor|defined)|(?:has no attribute|name|keyword argument) '(\w+)'/;
const OTHER_SIGNATURE = /TypeError: .* positional arguments?\b/;

const wordsOf = (text: string) => new Set(text.match(/[\w$]+|(?<![\w-])--[\w-]+/g));

/** The same errors come from a fault inside the code, and then the test does not hold the name. */
function missesName({ said, source }: FailedTest): boolean {
  if (OTHER_SIGNATURE.test(said)) return true;
  if (!MISSING_NAME.test(said) || said.includes("'NoneType' object")) return false;
  const name = WHICH_NAME.exec(said)?.slice(1).find(Boolean);
  return !name || !source || wordsOf(source.file.text).has(name);
}

const isPhrase = (text: string) => /[a-z]{2}.* .*[a-z]{2}|^[a-z]{5,}:$/i.test(text);

/** It expected its own attempt's message, and got the other's. To get none at all is a fault. */
function pinsWording(said: string, test: Terms, { own, other, asked }: Setting): boolean {
  const only = (terms: Terms, not: Terms) =>
    [...terms.texts].filter((text) => isPhrase(text) && !not.texts.has(text));
  const expected = [...test.texts].filter((text) => text.length > 3);
  const isPinned = (phrase: string) =>
    !asked.includes(phrase) &&
    expected.some((text) => phrase.includes(text) || text.includes(phrase));
  return only(own, other).some(isPinned) && only(other, own).some((text) => said.includes(text));
}

/** A word in backticks, or before a bracket, or in camelCase or snake_case, is no plain English. */
const CODE_WORD = /(?<=`)\w+(?=`)|\w+(?=\()|\b\w*(?:[a-z][A-Z]|[a-z]_[a-z])\w*/g;

/** A name that a test needs, that the task or the plan gives, and that the other attempt lacks. */
export async function askedNameLacking(source: FailedTest['source'], setting: Setting) {
  const used = wordsOf(source?.file.textOf(source.span) ?? '');
  const needed = [...new Set(setting.asked.match(CODE_WORD))].filter(
    (name) => used.has(name) && setting.own.names.has(name),
  );
  return needed.length > 0 ? (await setting.otherLacks(needed))[0] : undefined;
}

/** Undefined when the failure counts. */
export async function excuseFor(
  failed: FailedTest,
  setting: Setting,
): Promise<Extract<Uncounted, 'names' | 'wording'> | undefined> {
  if (missesName(failed)) return 'names';
  if (!failed.source) return undefined;

  const { file, span } = failed.source;
  const nodes = nodesIn(file.root, ({ from, to }) => from < span.to && span.from < to);
  const test = addTerms(noTerms(), file, nodes);
  const { own, asked } = setting;
  // An unknown option or field raises no error in JavaScript, and fails an assertion instead.
  const used = nodes.filter(({ name }) => name === 'VariableName').map((n) => file.textOf(n));
  const given = wordsOf(asked);
  const shared = [
    ...[...test.defined].filter((name) => own.read.has(name) || own.defined.has(name)),
    ...[...test.read, ...used].filter((name) => own.defined.has(name)),
  ].filter((name) => /^[\w$-]+$/.test(name) && !given.has(name));
  if (shared.length > 0 && (await setting.otherLacks(shared)).length > 0) return 'names';
  return pinsWording(failed.said, test, setting) ? 'wording' : undefined;
}
