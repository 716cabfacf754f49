// Edits that leave a file's behaviour as it was for its users, so that no test should notice them.
import type { SyntaxNode } from '@lezer/common';
import { childrenOf, type Edit, isBinary, isString, type SourceFile, walk } from './parse.js';

const SPACED = /^(Arg(List|uments)|Return\w+|Assign\w+|ParenthesizedExpr(ession)?)$/;

/** Space between the parts of each expression on `lines`. Babel would drop it, but keeps a comment. */
export function extraSpaces(file: SourceFile, lines: Set<number>): Edit[] {
  const enters = (node: SyntaxNode) =>
    !isString(node) &&
    !/^(FormatString|JSX\w+|MacroInvocation)$/.test(node.name) &&
    file.firstLineAmong(node, lines) !== undefined;
  const text = file.language === 'python' ? ' ' : ' /**/ ';
  const edits: Edit[] = [];
  for (const node of walk(file.root, enters)) {
    const parts = isBinary(node) || SPACED.test(node.name) ? childrenOf(node).slice(1) : [];
    for (const { from, to } of parts) {
      if (to > from && lines.has(file.lineAt(from))) edits.push({ from, to: from, text });
    }
  }
  return edits;
}

/**
 * Code that gives an object, which any type checker takes for `any`. Code in a string would pass
 * them too, but edge runtimes refuse to run it.
 */
const untyped = (code: string) => `globalThis.Object(${code})`;

/** Jest and vitest set their variables after any probe has run, so the file removes them itself. */
export function variablesRemoved(file: SourceFile, names: string[]): Edit[] {
  if (file.language !== 'javascript') return [];
  const isDirective = (node: SyntaxNode) => /^['"]use /.test(file.text.slice(node.from));
  const first = childrenOf(file.root).find(
    (node) => !/^(Hashbang|ImportDeclaration)$/.test(node.name) && !isDirective(node),
  );
  if (!first) return [];
  const env = untyped(`${untyped(`${untyped('globalThis')}.process`)}.env`);
  const text = `;for (const name of ${JSON.stringify(names)}) delete ${env}[name];`;
  return [{ from: first.from, to: first.from, text }];
}
