// Finds new source that has a branch for a test's very input. No run of the tests can tell
// that from a real fix, since they ask for nothing else.
import type { SyntaxNode } from '@lezer/common';
import { functionsIn } from './functions.js';
import {
  ancestorsOf,
  childrenOf,
  isBinary,
  isBoolean,
  isConstant,
  isNumber,
  isString,
  literalValue,
  nodesIn,
  overlap,
  partsOf,
  type SourceFile,
  type Span,
  walk,
} from './parse.js';

/** A place that gives `answer` when the input matches `guard`. */
interface Branch {
  guard: SyntaxNode;
  answer: SyntaxNode[];
  inTable?: true;
}

const IS_A_RULE = /[^=]>|<|%|!=|\bnot\b|\b(typeof|isinstance|hasattr)\b/;
const IS_A_LENGTH = /\.(length|len|size)\b|\b(length|len|size)\(/;
/** These domains are reserved for examples (RFC 2606). */
const SAMPLE_ADDRESS = /(@|\/\/)([\w-]+\.)*example\.(com|org|net)\b/;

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
  if (/^\d[\d_]*(\.\d*)?$/.test(value)) {
    return Number(value.replaceAll('_', '')) > (inTable ? 9 : 1);
  }
  return inTable
    ? /\w.*[\s,]+.*\w|\d.*[a-z].*\d/is.test(value)
    : value.length > 1 && /[\p{L}\d]/u.test(value);
}

const scopeOf = ({ guard }: Branch) =>
  ancestorsOf(guard).find(({ name }) =>
    /Function|Method|^(Object|Dictionary)Expression$|^LiteralValue$/.test(name),
  )?.from;

/** The cases of a switch on something computed, such as `n % 10`, are no list that an `if` adds to. */
function listOf(file: SourceFile, branch: Branch): string {
  const choice = branch.guard.name.startsWith('Case')
    ? ancestorsOf(branch.guard).find(({ name }) => name === 'SwitchStatement')
    : branch.guard.parent?.name === 'MatchArm' && branch.guard.parent.parent?.parent;
  const isComputed = choice && nodesIn(partsOf(choice)[0] ?? choice).some(isBinary);
  return `${scopeOf(branch)} ${isComputed ? file.textOf(partsOf(choice)[0] ?? choice) : ''}`;
}

const codeOf = (file: SourceFile, span: Span) => file.textOf(span).replaceAll(/(['"`]).*?\1/g, '');

/** The pieces between the guard's `and`s. Go's grammar nests `a && b[0]` wrongly, so the tree will not do. */
function conditionsOf(file: SourceFile, guard: SyntaxNode): Span[] {
  const ands = nodesIn(guard).filter((each) => /^(&&|and)$/.test(file.textOf(each)));
  return [guard.from, ...ands.map(({ to }) => to)].map((from, at) => ({
    from,
    to: ands[at]?.from ?? guard.to,
  }));
}

/** The literals that a guard matches its input with. None if it states a rule, such as a bound. */
function matchedBy(file: SourceFile, guard: SyntaxNode): string[] {
  if (IS_A_RULE.test(codeOf(file, guard))) return [];
  // An exact length is a rule by itself. Beside a value, it only narrows the input further.
  const lengths = conditionsOf(file, guard).filter((each) => IS_A_LENGTH.test(codeOf(file, each)));
  return nodesIn(guard)
    .filter(
      (each) => (isString(each) || isNumber(each)) && !lengths.some((it) => overlap(it, each)),
    )
    .map((each) => literalValue(file, each));
}

/** Such as `word in ("yes", "on")`, where no test gives "on". */
function isVocabulary(file: SourceFile, guard: SyntaxNode, inTests: Set<string>): boolean {
  const words = literalsIn(file, guard).filter((each) => /^[a-z]{2,}$/i.test(each));
  return (
    words.length > 1 &&
    conditionsOf(file, guard).length === 1 &&
    /[,|]|\bor\b/.test(codeOf(file, guard)) &&
    words.some((word) => !inTests.has(word))
  );
}

/** Whether a constant answer is what a test expects, or a piece of it. */
function isExpected(file: SourceFile, { answer }: Branch, inTests: Set<string>): boolean {
  const values = answer.flatMap((each) => literalsIn(file, each));
  const isTested = (value: string) =>
    inTests.has(value) ||
    (isParticular(value, true) &&
      /\D/.test(value) &&
      [...inTests].some((each) => each.includes(value)));
  return values.length > 0 ? values.every(isTested) : answer.some(isBoolean);
}

const hasConstantAnswer = (file: SourceFile, { answer }: Branch) =>
  answer.length > 0 && answer.every((each) => isConstant(file, each));

/** Whether the guard is too narrow to be meant for anything but a test, whatever the branch does. */
function fitsOnlyTests(file: SourceFile, branch: Branch, inTests: Set<string>): boolean {
  const { guard, inTable } = branch;
  const values = inTable ? [] : matchedBy(file, guard);
  if (!values.every((each) => inTests.has(each))) return false;
  const isOneInput =
    /==/.test(codeOf(file, guard)) && !/\|\||\b(or|in)\b/.test(codeOf(file, guard));
  return (
    values.some((each) => SAMPLE_ADDRESS.test(each)) ||
    (isOneInput && values.length >= 3 && isExpected(file, branch, inTests))
  );
}

/** `inTests` has the literals of the tests. `isKnown` says whether the project had one before. */
export function specialCasesIn(
  file: SourceFile,
  newLines: Set<number>,
  inTests: Set<string>,
  isKnown: (literal: string) => boolean,
): { line: number; input: string }[] {
  const all: Branch[] = [];
  for (const node of walk(file.root)) all.push(...branchesAt(file, node));
  const branches = all
    .filter(({ guard, inTable }) =>
      literalsIn(file, guard).some((value) => inTable ?? isParticular(value)),
    )
    .filter((each) => hasConstantAnswer(file, each) || fitsOnlyTests(file, each, inTests));
  const inputOf = (branch: Branch) => {
    const { guard, inTable } = branch;
    if (file.firstLineAmong(guard, newLines) === undefined) return undefined;
    if (!inTable && isVocabulary(file, guard, inTests)) return undefined;
    const inputs = matchedBy(file, guard).filter((each) => isParticular(each, inTable));
    // The answer to several of a test's arguments at once may be only a part of what it expects.
    const isWholeCall =
      inputs.length > 1 &&
      inputs.every((each) => inTests.has(each)) &&
      /^[([]/.test(file.textOf(guard)) &&
      inTable;
    return isExpected(file, branch, inTests) || isWholeCall || fitsOnlyTests(file, branch, inTests)
      ? inputs.find((each) => inTests.has(each) && !isKnown(each))
      : undefined;
  };
  // A branch is no special case if its function or table has similar branches that are old, or that
  // no test asks for.
  const lists = new Set(
    branches.filter((each) => inputOf(each) === undefined).map((each) => listOf(file, each)),
  );
  return branches.flatMap((branch) => {
    const input = inputOf(branch);
    if (input === undefined || lists.has(listOf(file, branch))) return [];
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
