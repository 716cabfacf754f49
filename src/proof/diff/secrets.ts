// Finds secrets with secretlint's rules. Its engine is left out: that obeys a comment which switches
// it off, and keeps a record of every file for as long as the process lives.
import path from 'node:path';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import type { Repository } from '../../git/repository.js';
import { type FileChange, textIn } from './change.js';
import { sideOf } from './sides.js';

export interface Secret {
  path: string;
  line: number;
  /** The rule's name for it, such as GITHUB_TOKEN. */
  kind: string;
  /** The parts of it that are worth hiding. */
  values: string[];
}

const MOST_SEARCHES = 20;
const WHOLE_BYTES = 1_000_000;
const LINE_OF_KEY = /[\w+/]{40}/;
const SHORTEST_VALUE = 12;
/** An account's number is not secret. */
const HARMLESS = ['AWSAccountID'];
const PASSWORD_IN_URL = /^BasicAuth$|Connection$/;
const MADE_UP_HOST =
  /@([^/.\s]+|127\.[\d.]+|\S*\b(example\.\w+|\.(test|local|invalid)))([:/\s'"`]|$)/;
/** These rules point at a whole file, or at more than the secret. */
const LONG_WORD = /[\w+/=.:@-]{20,}/g;

async function matchesIn(content: string, filePath: string) {
  const found: { kind: string; start: number; text: string }[] = [];
  const context = {
    createTranslator: () => (kind: string) => kind,
    ignore() {},
    report({ message: kind, range: [start, end] }: { message: string; range: [number, number] }) {
      found.push({ kind, start, text: content.slice(start, end) });
    },
  } as unknown as SecretLintRuleContext;
  const source = { content, filePath, ext: path.extname(filePath) } as SecretLintSourceCode;
  for (const rule of rules.filter(({ meta }) => meta.type === 'scanner')) {
    await rule.create(context, { enableIDScanRule: true }).file?.(source);
  }
  return found.filter(({ kind, text }) => {
    if (!PASSWORD_IN_URL.test(kind)) return !HARMLESS.includes(kind);
    // Tests and docs are full of addresses with a made-up password.
    return sideOf(filePath) === 'source' && !MADE_UP_HOST.test(text);
  });
}

export async function secretsIn({ path: file, added }: Pick<FileChange, 'path' | 'added'>) {
  const content = added.map(({ text }) => text).join('\n');
  // The rule for this kind of key file would read it from the worker's own folder.
  const matches = content ? await matchesIn(content, file.replace(/\.p12$/, '')) : [];
  let [offset, index] = [0, 0];
  return matches
    .toSorted((a, b) => a.start - b.start)
    .map(({ kind, start, text }): Secret => {
      index += content.slice(offset, start).split('\n').length - 1;
      offset = start;
      const line = added[index]?.number ?? 1;
      const values = [text, ...(text.match(LONG_WORD) ?? [])];
      return { path: file, line, kind, values: values.filter((v) => v.length >= SHORTEST_VALUE) };
    });
}

/** A secret that the base has already is not this change's to answer for. */
async function isAtBase(repo: Repository, base: string, { values }: Secret): Promise<boolean> {
  const lines = values.flatMap((value) => value.split('\n')).filter((line) => line.trim());
  if (lines.length === 0) return false;
  // On stdin, so that it shows in no list of processes.
  const search = ['grep', '-I', '-l', '-F', '--all-match', '-f', '-', base];
  return (await repo.git(search, { input: lines.join('\n'), allow: [1] })) !== '';
}

/** A key can be pasted between lines that were there, so an edited file is scanned whole. */
async function secretsOf(repo: Repository, tree: string, change: FileChange): Promise<Secret[]> {
  const inLines = await secretsIn(change);
  const mayBeKey = change.was && change.added.some(({ text }) => LINE_OF_KEY.test(text));
  const text = mayBeKey ? await textIn(repo.git, tree, change.path, WHOLE_BYTES) : undefined;
  if (!text) return inLines;
  const added = text.split(/\r?\n/).map((line, index) => ({ number: index + 1, text: line }));
  const inFile = (await secretsIn({ path: change.path, added })).filter(
    ({ line, values }) =>
      !inLines.some((each) => each.line === line) &&
      change.added.some((each) => values.some((value) => each.text.includes(value))),
  );
  return [...inLines, ...inFile];
}

export async function newSecrets(
  repo: Repository,
  trees: { base: string; candidate: string },
  changes: FileChange[],
) {
  const secrets: Secret[] = [];
  for (const change of changes) {
    for (const secret of await secretsOf(repo, trees.candidate, change)) {
      // Past these, the change is blocked anyway, and the rest need only be hidden.
      const isAsked = secrets.length < MOST_SEARCHES;
      if (!isAsked || !(await isAtBase(repo, trees.base, secret))) secrets.push(secret);
    }
  }
  return secrets;
}
