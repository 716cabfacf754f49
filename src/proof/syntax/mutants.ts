// The ways to break a file's changed lines. Each keeps the types and the variables in use where it
// can: a mutant that only crashes, or does not compile, says little of the tests.
import type { SyntaxNode } from '@lezer/common';
import { oneLine } from '../../domain/text.js';
import { mutationsAt } from './mutations.js';
import { ancestorsOf, type Edit, overlap, type SourceFile, walk } from './parse.js';
import { testOnlyItems } from './test-cases.js';

export interface Mutant extends Edit {
  path: string;
  line: number;
  /** Such as `< became <=`. */
  change: string;
  /** The lower, the more it is worth trying. */
  rank: number;
  /** It only changes a message, a constant or the like, which tests need not notice. */
  minor: boolean;
}

/** Types, imports and what only the compiler reads. */
const NOT_RUN =
  /^(Import\w*|Use\w+|Type(Annotation|AliasDeclaration|Def|Decl|ArgList|ParamList)|Interface\w+|Ambient\w+|(Inner)?Attribute|Decorator|Macro(Rule|Definition)|\w+Pattern|AssertStatement)$/;
const ONLY_TELLS =
  /^(console|log|logger|logging|_?LOG(GER)?|warnings|debug|trace|(self|this)\._?log(ger)?)\b[.(!:]/;
const MESSAGE = /^(Throw|Raise)Statement$/;

function isMinor(file: SourceFile, node: SyntaxNode): boolean {
  return [node, ...ancestorsOf(node)].some(
    (each) =>
      (each !== node && MESSAGE.test(each.name)) ||
      (/^Expr(ession)?Statement$/.test(each.name) &&
        ONLY_TELLS.test(file.text.slice(each.from, each.from + 30))),
  );
}

function isGuardedOff(file: SourceFile, { name, from }: SyntaxNode): boolean {
  const start = name === 'IfStatement' ? file.text.slice(from, from + 40) : '';
  return /^if (\w+\.)?TYPE_CHECKING|^if __name__ ==|^if \(require\.main/.test(start);
}

export function* mutantsIn(file: SourceFile, lines: Set<number>): Generator<Mutant> {
  const tests = testOnlyItems(file);
  const enters = (node: SyntaxNode) =>
    !node.type.isError &&
    (!NOT_RUN.test(node.name) || node.name === 'TypedLiteral') &&
    file.firstLineAmong(node, lines) !== undefined &&
    !isGuardedOff(file, node) &&
    !tests.some((test) => test.from === node.from && test.to === node.to);
  for (const node of walk(file.root, enters)) {
    for (const { says, rank, minor = false, ...edit } of mutationsAt(file, node)) {
      const line = file.firstLineAmong(edit, lines);
      if (line === undefined || tests.some((test) => overlap(test, edit))) continue;
      const change = says ?? `${oneLine(file.textOf(edit), 50)} became ${oneLine(edit.text, 50)}`;
      const isSlight = minor || isMinor(file, node);
      yield {
        ...edit,
        path: file.path,
        line,
        change,
        rank: rank + (isSlight ? 10 : 0),
        minor: isSlight,
      };
    }
  }
}
