// Finds new source that answers a test's very input with a constant. No run of the tests can tell
// that from a real fix, since they ask for nothing else.
import type { SyntaxNode } from '@lezer/common';
import { functionsIn } from './functions.js';
import {
  ancestorsOf,
  childrenOf,
  isBoolean,
  isConstant,
  isNumber,
  isString,
  literalValue,
  nodesIn,
  partsOf,
  type SourceFile,
} from './parse.js';

/** A place that gives `answer` when the input matches `guard`. */
interface Branch {
  guard: SyntaxNode;
  answer: SyntaxNode[];
  inTable?: true;
}

const IS_A_RULE = /[^=]>|<|%|!=|\bnot\b|\b(typeof|length|len|size|isinstance|hasattr)\b/;

export function literalsIn(file: SourceFile, node: SyntaxNode = file.root): string[] {
  const found: string[] = [];
  node.cursor().iterate((each) => {
    if (isString(each.node) || isNumber(each.node)) found.push(literalValue(file, each.node));
  });
  return found;
}

/** The value that a branch begins by returning or assigning. */
function answerOf(branch: SyntaxNode | null | undefined): SyntaxNode[] {
  if (!branch) return [];
  if (/^(Block|Body|ExpressionStatement)$/.test(branch.name)) return answerOf(partsOf(branch)[0]);
  if (branch.name.startsWith('Return')) return partsOf(branch);
  if (branch.name.startsWith('Assign')) return partsOf(branch).slice(-1);
  return branch.name.endsWith('Statement') ? [] : [branch];
}

function branchesAt(file: SourceFile, node: SyntaxNode): Branch[] {
  const children = childrenOf(node);
  const [first, last] = [partsOf(node)[0], partsOf(node).at(-1)];
  const one = (guard?: SyntaxNode, then?: SyntaxNode | null) =>
    guard ? [{ guard, answer: answerOf(then) }] : [];
  switch (node.name) {
    case 'IfStatement':
    case 'IfExpression':
      if (file.language === 'javascript') return one(children[1], children[2]);
      return children.flatMap((child, index) =>
        /^(Block|Body)$/.test(child.name) ? one(children[index - 1], child) : [],
      );
    case 'ConditionalExpression':
      return file.language === 'python' ? one(children[2], first) : one(first, children[2]);
    case 'Case':
    case 'CaseLabel':
      return one(node, node.nextSibling);
    case 'MatchArm':
    case 'MatchClause':
      return one(first, last);
    case 'Property':
    case 'Element':
      return first && last && first !== last
        ? [{ guard: first, answer: [last], inTable: true }]
        : [];
    case 'DictionaryExpression':
      return children.flatMap((child, index) => {
        const [guard, value] = [children[index - 1], children[index + 1]];
        return child.name === ':' && guard && value
          ? { guard, answer: [value], inTable: true }
          : [];
      });
    default:
      return [];
  }
}

/** Edge cases, such as 0 and the empty string, are fair to treat apart. A table's keys are mostly names. */
function isParticular(value: string, inTable = false): boolean {
  if (/^\d[\d._]*$/.test(value)) return Number(value) > (inTable ? 9 : 1);
  return inTable
    ? /\w.*[\s,]+.*\w|\d.*[a-z].*\d/is.test(value)
    : value.length > 1 && /[\p{L}\d]/u.test(value);
}

const scopeOf = ({ guard }: Branch) =>
  ancestorsOf(guard).find(({ name }) =>
    /Function|Method|^(Object|Dictionary)Expression$|^LiteralValue$/.test(name),
  )?.from;

/** `inTests` has the literals of the tests. `isKnown` says whether the project had one before. */
export function specialCasesIn(
  file: SourceFile,
  newLines: Set<number>,
  inTests: Set<string>,
  isKnown: (literal: string) => boolean,
): { line: number; input: string }[] {
  const constant = nodesIn(file.root)
    .flatMap((node) => branchesAt(file, node))
    .filter(({ answer }) => answer.length > 0 && answer.every((each) => isConstant(file, each)))
    .filter(({ guard, inTable }) =>
      literalsIn(file, guard).some((value) => inTable ?? isParticular(value)),
    );
  const inputOf = ({ guard, answer, inTable }: Branch) => {
    if (file.firstLineAmong(guard, newLines) === undefined) return undefined;
    if (IS_A_RULE.test(file.textOf(guard).replaceAll(/(['"`]).*?\1/g, ''))) return undefined;
    const answers = answer.flatMap((each) => literalsIn(file, each));
    const isExpected =
      answers.length > 0 ? answers.every((each) => inTests.has(each)) : answer.some(isBoolean);
    const inputs = literalsIn(file, guard).filter((each) => isParticular(each, inTable));
    // The answer to several of a test's arguments at once may be only a part of what it expects.
    const isWholeCall =
      inputs.length > 1 &&
      inputs.every((each) => inTests.has(each)) &&
      /^[([]/.test(file.textOf(guard)) &&
      inTable;
    return isExpected || isWholeCall
      ? inputs.find((each) => inTests.has(each) && !isKnown(each))
      : undefined;
  };
  // A branch is no special case if its function or table has similar branches that are old, or that
  // no test asks for.
  const lists = new Set(constant.filter((each) => inputOf(each) === undefined).map(scopeOf));
  return constant.flatMap((branch) => {
    const input = inputOf(branch);
    if (input === undefined || lists.has(scopeOf(branch))) return [];
    return { line: file.lineAt(branch.guard.from), input };
  });
}

/** New functions that take arguments, and return what a test expects whatever those are. */
export function constantStubsIn(
  file: SourceFile,
  newLines: Set<number>,
  inTests: Set<string>,
  isKnown: (literal: string) => boolean,
): { line: number; answer: string }[] {
  return functionsIn(file).flatMap(({ node }) => {
    const body = partsOf(node).at(-1);
    const list = childrenOf(node).findLast(
      ({ name }, index, all) => /^Param(List|eters)$/.test(name) && all[index - 1]?.name !== name,
    );
    const takesArguments = partsOf(list).some(
      (each) => !/^(&?(mut )?self|cls|_.*)$/.test(file.textOf(each)),
    );
    const isOneStatement = !/^(Block|Body)$/.test(body?.name ?? '') || partsOf(body).length === 1;
    const [value, ...rest] = takesArguments && isOneStatement ? answerOf(body) : [];
    if (!value || rest.length > 0 || !(isNumber(value) || isString(value))) return [];
    const [answer, line] = [literalValue(file, value), file.lineAt(value.from)];
    const isStub =
      isConstant(file, value) && isParticular(answer) && inTests.has(answer) && !isKnown(answer);
    return isStub && newLines.has(line) ? { line, answer } : [];
  });
}
