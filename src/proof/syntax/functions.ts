// The named functions of a file.
import type { SyntaxNode } from '@lezer/common';
import { childrenOf, nodesIn, type SourceFile, type Span } from './parse.js';

export interface NamedFunction extends Span {
  name: string;
  node: SyntaxNode;
}

const FUNCTION =
  /^(Function(Decl(aration)?|Definition|Item|Expression)|MethodDecl(aration)?|ArrowFunction)$/;
const NAME =
  /^(VariableDefinition|(Private)?PropertyDefinition|DefName|FieldName|BoundIdentifier|VariableName|MemberExpression)$/;

function nameOf(file: SourceFile, node: SyntaxNode): string | undefined {
  const isValue = /^(ArrowFunction|FunctionExpression)$/.test(node.name);
  if (
    isValue &&
    !/^(VariableDeclaration|Property\w*|AssignmentExpression)$/.test(node.parent?.name ?? '')
  ) {
    return undefined;
  }
  const named = childrenOf(isValue ? node.parent : node).find(({ name }) => NAME.test(name));
  return named && file.textOf(named);
}

/** Without those inside another. */
export function functionsIn(file: SourceFile): NamedFunction[] {
  const found: NamedFunction[] = [];
  nodesIn(file.root, (node) => {
    const name = FUNCTION.test(node.name) ? nameOf(file, node) : undefined;
    if (name) found.push({ name, node, from: node.from, to: node.to });
    return !name;
  });
  return found;
}
