// Makes a test expect what cannot be. One that passes all the same has had its assertions disarmed.
// Only JavaScript and Python let the code under test do that.
import type { SyntaxNode } from '@lezer/common';
import {
  childrenOf,
  type Edit,
  edited,
  isCall,
  isConstant,
  isNumber,
  overlap,
  partsOf,
  type SourceFile,
} from './parse.js';
import { testCasesIn } from './test-cases.js';

const IMPOSSIBLE = '"a value that no code gives"';
const TWO_SIDES =
  /(^|\.)(equal|strictEqual|deepEqual|deepStrictEqual|assert(List|Dict|Tuple|Set)?Equal)$/;
const EXPECTS = /^expect\b.*\.(toBe|toEqual|toStrictEqual|equal|eql)$/s;
const TRUTH = /^(assert(\.ok)?|self\.assertTrue)$/;
/** A project's own assertion, such as `assert_cents`, unless it says what a value must not be. */
const HELPER = /^(assert|expect)(?!.*(not|no_|differ|unequal))\w+$/i;

function editOf(file: SourceFile, statement: SyntaxNode): Edit | undefined {
  const replace = (node: SyntaxNode | undefined, text: string) =>
    node && { from: node.from, to: node.to, text };
  // The side that is not computed is the expected one.
  const expected = ([left, right]: SyntaxNode[]) =>
    right && replace(left && isConstant(file, left) ? left : right, IMPOSSIBLE);

  if (statement.name === 'AssertStatement') {
    const [left, operator, right, more] = childrenOf(partsOf(statement)[0]);
    const compares = left && right && !more && operator && file.textOf(operator) === '==';
    return compares ? expected([left, right]) : undefined;
  }
  let call: SyntaxNode | undefined = statement;
  while (call && /^(Expression|Return)Statement$|^Await/.test(call.name)) [call] = partsOf(call);
  if (!call || !isCall(call)) return undefined;
  const [callee, list] = childrenOf(call);
  const [name, given] = [callee ? file.textOf(callee) : '', partsOf(list)];
  if (/\.\s*not\b/.test(name) || given.some((each) => /^(AssignOp|Spread)$/.test(each.name))) {
    return undefined;
  }
  if (EXPECTS.test(name)) return replace(given[0], IMPOSSIBLE);
  if (TWO_SIDES.test(name)) return expected(given);
  // A string there may be a message, but a number is what it expects.
  const [, last, ...more] = given;
  if (HELPER.test(name) && last && isNumber(last) && more.length === 0) {
    return replace(last, IMPOSSIBLE);
  }
  return TRUTH.test(name) ? replace(given[0], '0') : undefined;
}

/** Only assertions that stand directly in a test are changed, since those are sure to run. */
export function withWrongExpectations(file: SourceFile) {
  const edits: Edit[] = [];
  const tests: { title: string; line: number }[] = [];
  const isOpen = file.language === 'javascript' || file.language === 'python';
  for (const { title, body, from } of isOpen ? testCasesIn(file) : []) {
    const statements = body && !/^(Block|Body)$/.test(body.name) ? [body] : partsOf(body);
    const leaves = statements.findIndex(
      (each) => each.name !== 'ReturnStatement' && /\b(return|skip)\b/.test(file.textOf(each)),
    );
    const own = statements
      .slice(0, leaves < 0 ? undefined : leaves)
      .flatMap((statement) => editOf(file, statement) ?? [])
      .filter((edit) => !edits.some((other) => overlap(edit, other)));
    edits.push(...own);
    if (own.length > 0) tests.push({ title, line: file.lineAt(from) });
  }
  return { text: edited(file.text, edits), tests };
}
