// Parses the languages that the proof can read, with Lezer. Its trees are small, and survive errors.
import path from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { parser as go } from '@lezer/go';
import { parser as javascript } from '@lezer/javascript';
import { parser as python } from '@lezer/python';
import { parser as rust } from '@lezer/rust';

export type Language = 'javascript' | 'python' | 'go' | 'rust';

const DIALECTS: Record<string, string> = {
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.tsx': 'ts jsx',
};
const LANGUAGES: Record<string, Language> = { '.py': 'python', '.go': 'go', '.rs': 'rust' };

export function languageOf(file: string): Language | undefined {
  return /\.[cm]?[jt]sx?$/.test(file) ? 'javascript' : LANGUAGES[path.extname(file)];
}

export interface Span {
  from: number;
  to: number;
}

export interface Edit extends Span {
  text: string;
}

export class SourceFile {
  readonly root: SyntaxNode;
  readonly isTypeScript: boolean;
  private readonly lineStarts = [0];

  constructor(
    readonly path: string,
    readonly language: Language,
    readonly text: string,
  ) {
    const dialect = DIALECTS[/\.\w+$/.exec(path)?.[0] ?? ''];
    this.isTypeScript = dialect !== undefined;
    const parsers = { python, go, rust };
    const parser =
      language === 'javascript'
        ? javascript.configure({ dialect: dialect ?? 'jsx' })
        : parsers[language];
    this.root = parser.parse(text).topNode;
    for (const { index } of text.matchAll(/\n/g)) this.lineStarts.push(index + 1);
  }

  textOf({ from, to }: Span): string {
    return this.text.slice(from, to);
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The first of `lines` on which some of `span` stands. */
  firstLineAmong({ from, to }: Span, lines: Set<number>): number | undefined {
    const last = this.lineAt(Math.max(from, to - 1));
    for (let line = this.lineAt(from); line <= last; line++) if (lines.has(line)) return line;
    return undefined;
  }
}

export function parse(file: string, text: string): SourceFile | undefined {
  const language = languageOf(file);
  return language && new SourceFile(file, language, text);
}

const isComment = (node: SyntaxNode) => node.name.endsWith('Comment');

export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    if (!isComment(child)) children.push(child);
  }
  return children;
}

/** The children that are neither punctuation nor keywords. */
export const partsOf = (node: SyntaxNode | null | undefined) =>
  childrenOf(node).filter(({ name }) => /^[A-Z]/.test(name));

type NodeTest = (node: SyntaxNode) => boolean;

/**
 * `node` and all below it, except what `enters` keeps out. They come one at a time, since a large
 * file has too many to hold at once.
 */
export function* walk(node: SyntaxNode, enters: NodeTest = () => true): Generator<SyntaxNode> {
  const cursor = node.cursor();
  let depth = 0;
  do {
    const isEntered = enters(cursor.node);
    if (isEntered) yield cursor.node;
    if (isEntered && cursor.firstChild()) depth += 1;
    else for (; depth > 0 && !cursor.nextSibling(); depth -= 1) cursor.parent();
  } while (depth > 0);
}

export const nodesIn = (node: SyntaxNode, enters?: NodeTest) => [...walk(node, enters)];

export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  const ancestors: SyntaxNode[] = [];
  for (let each = node.parent; each; each = each.parent) ancestors.push(each);
  return ancestors;
}

export const overlap = (a: Span, b: Span) => a.from < b.to && b.from < a.to;

/** The edits must not overlap. */
export function edited(text: string, edits: Edit[]): string {
  const ordered = edits.toSorted((a, b) => b.from - a.from).reverse();
  const parts = ordered.map((edit, at) => text.slice(ordered[at - 1]?.to, edit.from) + edit.text);
  return parts.join('') + text.slice(ordered.at(-1)?.to);
}

const STRINGS = ['String', 'RawString', 'TemplateString'];
const NUMBERS = ['Number', 'Integer', 'Float'];

export const isString = ({ name }: SyntaxNode) => STRINGS.includes(name);
export const isNumber = ({ name }: SyntaxNode) => NUMBERS.includes(name);
export const isBoolean = ({ name }: SyntaxNode) => /^Bool(ean(Literal)?)?$/.test(name);
export const isCall = ({ name }: SyntaxNode) => /^Call(Expr|Expression)$/.test(name);
export const isBinary = ({ name }: SyntaxNode) => /^Binary(Exp|Expression)$/.test(name);

/** What a string or a number stands for, the same whatever its quotes. */
export function literalValue(file: SourceFile, node: SyntaxNode): string {
  return file.textOf(node).replace(/^\w*#*(['"`]{1,3}?)(.*)\1#*$/s, '$2');
}

/** Whether an expression has no part that is only known when it runs. */
export function isConstant(file: SourceFile, node: SyntaxNode): boolean {
  return nodesIn(node).every(
    (each) =>
      !/^(VariableName|Identifier|this|self)$/.test(each.name) ||
      /^[A-Z][a-z]/.test(file.textOf(each)),
  );
}
