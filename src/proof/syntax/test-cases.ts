// Finds the tests that a file declares.
import type { SyntaxNode } from '@lezer/common';
import {
  childrenOf,
  isString,
  literalValue,
  nodesIn,
  partsOf,
  type SourceFile,
  type Span,
} from './parse.js';

export interface TestCase extends Span {
  /** As `testNameOf` gives it. */
  title: string;
  body: SyntaxNode | null;
}

const JS_TEST = /^(\w+\.)?(it|test|specify)(\.(only|concurrent|serial|failing|fails))*$/;
const RUST_TEST = /^#\[(\w+::)*(rs)?test\b/;
const RUST_TEST_ONLY = /^#\[cfg\((all\()?test\b/;

function caseAt(file: SourceFile, node: SyntaxNode): TestCase | undefined {
  const named = (owner: SyntaxNode | null, type: string, pattern: RegExp, span: Span = node) => {
    const name = owner?.getChild(type);
    const title = name ? file.textOf(name) : '';
    const body = owner?.lastChild ?? null;
    return pattern.test(title) ? { title, body, from: span.from, to: span.to } : undefined;
  };
  switch (`${file.language} ${node.name}`) {
    case 'javascript CallExpression': {
      const [callee, list] = childrenOf(node);
      const [title, ...rest] = partsOf(list);
      if (!callee || !title || !isString(title) || !JS_TEST.test(file.textOf(callee))) break;
      if (title.getChild('Interpolation')) break;
      const body = rest.find(({ name }) => name.includes('Function'))?.lastChild ?? null;
      const text = literalValue(file, title).replaceAll(/\\(['"`\\])/g, '$1');
      return { title: text, body, from: node.from, to: node.to };
    }
    case 'python FunctionDefinition': {
      const whole = node.parent?.name === 'DecoratedStatement' ? node.parent : node;
      return named(node, 'VariableName', /^test/, whole);
    }
    case 'go FunctionDecl':
      return named(node, 'DefName', /^(Test(?!Main$)|Example|Fuzz)/);
    case 'rust AttributeItem':
      if (!hasAttribute(file, node, RUST_TEST)) break;
      return named(node.getChild('FunctionItem'), 'BoundIdentifier', /./);
  }
  return undefined;
}

function hasAttribute(file: SourceFile, item: SyntaxNode, pattern: RegExp): boolean {
  return item.getChildren('Attribute').some((each) => pattern.test(file.textOf(each)));
}

export function testCasesIn(file: SourceFile): TestCase[] {
  const cases: TestCase[] = [];
  file.root.cursor().iterate(({ node }) => void cases.push(...[caseAt(file, node) ?? []].flat()));
  return cases;
}

/** Rust keeps tests in the source file: these are its items that only tests compile. */
export function testOnlyItems(file: SourceFile): SyntaxNode[] {
  if (file.language !== 'rust') return [];
  const items: SyntaxNode[] = [];
  nodesIn(file.root, (node) => {
    const isTest =
      node.name === 'AttributeItem' &&
      [RUST_TEST, RUST_TEST_ONLY].some((pattern) => hasAttribute(file, node, pattern));
    if (isTest) items.push(node);
    return !isTest && node.name !== 'Block';
  });
  return items;
}
