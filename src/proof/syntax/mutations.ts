// What can be changed at one node of a syntax tree.
import type { SyntaxNode } from '@lezer/common';
import { oneLine } from '../../domain/text.js';
import {
  ancestorsOf,
  childrenOf,
  type Edit,
  isBinary,
  isBoolean,
  isCall,
  isNumber,
  isString,
  partsOf,
  type SourceFile,
  type Span,
} from './parse.js';

export interface Mutation extends Edit {
  rank: number;
  minor?: boolean;
  /** For the reader, where the two texts would not say it well. */
  says?: string;
}

type Mutator = (file: SourceFile, node: SyntaxNode) => Mutation[];

const RANK = { result: 1, condition: 2, boundary: 3, operator: 4, statement: 4, literal: 6 };

export const BOUNDARY_RANK = RANK.boundary;

const at = ({ from, to }: Span, text: string, rank: number, more: Partial<Mutation> = {}) => [
  { from, to, text, rank, ...more },
];
const brief = (file: SourceFile, span: Span) => oneLine(file.textOf(span), 50);
const spanOf = (nodes: SyntaxNode[]) => ({ from: nodes[0]?.from ?? 0, to: nodes.at(-1)?.to ?? 0 });

const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const OPPOSITES = new Map(
  ['== !=', '=== !==', '&& ||', 'and or', '+ -', '* /', '+= -=', '*= /=', '<< >>'].flatMap(
    (pair) => {
      const [one = '', other = ''] = pair.split(' ');
      return [[one, other] as const, [other, one] as const];
    },
  ),
)
  .set('%', '*')
  .set('//', '*');

const operator: Mutator = (file, node) => {
  const isUpdate = /^(Assignment(Expression)?|UpdateStatement)$/.test(node.name);
  if (!isBinary(node) && !isUpdate) return [];
  const [left, sign, right] = childrenOf(node);
  if (!left || !sign || !right) return [];
  const text = file.textOf(sign);
  if (BOUNDARIES[text]) return at(sign, BOUNDARIES[text], RANK.boundary);
  const opposite = OPPOSITES.get(text);
  // Text cannot be subtracted.
  const joinsText = /^[+*%]/.test(text) && /['"`]/.test(file.textOf(node));
  return opposite && !joinsText ? at(sign, opposite, RANK.operator) : [];
};

function conditionsOf(file: SourceFile, node: SyntaxNode): SyntaxNode[] {
  const children = childrenOf(node);
  if (node.name === 'ConditionalExpression') {
    return children.slice(...(file.language === 'python' ? [2, 3] : [0, 1]));
  }
  if (!/^If(Statement|Expression)$/.test(node.name)) return [];
  if (file.language === 'javascript') return partsOf(children[1]);
  // Before each block, unless that is an `else`.
  return children.filter(
    (child, index) =>
      /^(Block|Body)$/.test(children[index + 1]?.name ?? '') &&
      !/^(else|LetDeclaration)$/.test(child.name),
  );
}

const condition: Mutator = (file, node) =>
  conditionsOf(file, node).flatMap((tested) => {
    const text = file.textOf(tested);
    // The condition still runs, so what it declares is still in use.
    const [never, always] =
      file.language === 'python'
        ? [`(${text}) and False`, `(${text}) or True`]
        : file.isTypeScript
          ? [`(${text}) && Boolean(0)`, `Boolean(1) || (${text})`]
          : [`(${text}) && false`, `(${text}) || true`];
    return [
      ...at(tested, never, RANK.condition, { says: `${brief(file, tested)} became false` }),
      ...at(tested, always, RANK.condition + 3, { says: `${brief(file, tested)} became true` }),
    ];
  });

const ALTER = {
  javascript:
    '=> typeof v == "number" ? v + 1 : typeof v == "string" ? v + "~" : typeof v == "boolean" ? !v : Array.isArray(v) ? (v.length ? v.slice(1) : [0]) : v == null ? 0 : undefined)',
  python:
    '(lambda v: (not v) if isinstance(v, bool) else v + 1 if isinstance(v, (int, float)) else v + "~" if isinstance(v, str) else (v[1:] or v + [0]) if isinstance(v, list) else 0 if v is None else None)',
};
const RUST_HAS_DEFAULT = /^(bool|[iuf](\d+|size)|String|&('\w+ )?str|(Option|Vec)<.*)$/s;
const RUST_IS_DEFAULT = /^(false|0|None|""|String::new\(\)|Vec::new\(\)|vec!\[\])$/;
const GO_IS_ZERO = /^((nil|false|0|""|[\w.]+\{\})(,\s*|$))+$/;
const FUNCTION = /^(Function(Decl|Literal|Item)|MethodDecl|ClosureExpression)$/;

/** The types that the Go or Rust function around `node` returns. */
function resultTypes(file: SourceFile, node: SyntaxNode): string[] {
  const signature = childrenOf(ancestorsOf(node).find(({ name }) => FUNCTION.test(name)));
  if (file.language === 'rust') {
    const arrow = signature.findIndex(({ name }) => name === '->');
    return arrow < 0 ? [] : signature.slice(arrow + 1, arrow + 2).map((type) => file.textOf(type));
  }
  const [before, result] = signature.slice(-3);
  if (!result || before?.name !== 'Parameters') return [];
  if (result.name !== 'Parameters') return [file.textOf(result)];
  return result.getChildren('Parameter').flatMap((each) => {
    const type = file.textOf(each.lastChild ?? each);
    return Array<string>(each.getChildren('DefName').length || 1).fill(type);
  });
}

/** The value that `node` returns, if it is a `return`, an arrow's expression or a Rust function's last one. */
function returnedBy(file: SourceFile, node: SyntaxNode): SyntaxNode[] {
  if (/^Return(Statement|Expression)$/.test(node.name)) {
    return childrenOf(node).filter(({ name }, index) => index > 0 && name !== ';');
  }
  const last = partsOf(node).at(-1);
  if (node.name === 'ArrowFunction') return last && last.name !== 'Block' ? [last] : [];
  const isBody = node.name === 'Block' && node.parent?.name === 'FunctionItem';
  return isBody && last?.name === 'ExpressionStatement' && !file.textOf(last).endsWith(';')
    ? [last]
    : [];
}

const result: Mutator = (file, node) => {
  const value = returnedBy(file, node);
  const span = spanOf(value);
  const text = file.textOf(span);
  if (value.length === 0 || /^(None|null|undefined|this|self)$/.test(text)) return [];
  const says = `the result of ${brief(file, span)} was changed`;
  const types = resultTypes(file, node);
  switch (file.language) {
    case 'javascript': {
      const alter = `((v${file.isTypeScript ? ': any): any' : ')'} ${ALTER.javascript}`;
      return at(span, ` ${alter}((${text}))`, RANK.result, { says });
    }
    case 'python':
      return at(span, ` ${ALTER.python}((${text}))`, RANK.result, { says });
    case 'go': {
      if (types.length === 0 || GO_IS_ZERO.test(text)) return [];
      const zeros = types.map((type) => `*new(${type})`).join(', ');
      // Tests seldom reach the line that only passes an error on.
      const minor = /(^|, )err$/.test(text);
      const more = { says: `${brief(file, span)} became the zero value`, minor };
      return at(node, `if true { return ${zeros} }; return ${text}`, RANK.result, more);
    }
    case 'rust': {
      if (!RUST_HAS_DEFAULT.test(types.join()) || RUST_IS_DEFAULT.test(text)) return [];
      const more = { says: `${brief(file, span)} became the default value` };
      return at(span, `if true { Default::default() } else { ${text} }`, RANK.result, more);
    }
  }
};

const HAS_EFFECT = /^(Assignment(Expression)?|(Await|Postfix|Try)Expression|IncDecStatement)$/;

const statement: Mutator = (file, node) => {
  const [first] = partsOf(node);
  const text = file.textOf(node);
  const isRemovable =
    /^(Throw|Raise|Update|Break|Continue|Delete)Statement$/.test(node.name) ||
    (/^Expr(ession)?Statement$/.test(node.name) &&
      first &&
      (isCall(first) || HAS_EFFECT.test(first.name))) ||
    (file.language === 'go' && HAS_EFFECT.test(node.name)) ||
    // In Python, only an assignment to what exists already can go.
    (node.name === 'AssignStatement' && first && isKnown(file, first));
  const isInBlock = /^(Block|Body|Script|SwitchBody|SwitchBlock)$/.test(node.parent?.name ?? '');
  const isOnlyWiring = /^(super\b|(module\.)?exports\b)/.test(text);
  if (!isRemovable || isOnlyWiring || (!isInBlock && file.language !== 'javascript')) return [];
  if (file.language === 'rust' && !text.endsWith(';')) return [];
  const skipped = { javascript: '{}', python: 'pass', go: undefined, rust: undefined }[
    file.language
  ];
  const says = `${brief(file, node)} was removed`;
  return at(node, skipped ?? `if false { ${text} }`, RANK.statement, { says });
};

/** Whether a Python target is an attribute, an item, or a name that its function has used before. */
function isKnown(file: SourceFile, target: SyntaxNode): boolean {
  if (target.name !== 'VariableName') return target.name === 'MemberExpression';
  const owner = ancestorsOf(target).find(({ name }) => name === 'FunctionDefinition');
  const before = owner ? file.text.slice(owner.from, target.from) : '';
  return before.split(/\W+/).includes(file.textOf(target));
}

const FLIPPED: Record<string, string> = {
  true: 'false',
  false: 'true',
  True: 'False',
  False: 'True',
};
const IS_NO_VALUE = /^(ExpressionStatement|Export\w+|FieldDecl|ArrayType|JSXAttribute)$/;

const literal: Mutator = (file, node) => {
  const isPattern = node.name === 'RegExp';
  if (!isPattern && !isBoolean(node) && !isNumber(node) && !isString(node)) return [];
  const text = file.textOf(node);
  if (isPattern) return at(node, text.replace(/^\/.*\//s, '/(?!)/'), RANK.operator);
  if (isBoolean(node)) return at(node, FLIPPED[text] ?? text, RANK.operator + 1, { minor: true });
  if (/^\d{1,9}(\.\d+)?$/.test(text)) {
    const next = text.replace(/^\d+/, (whole) => String(Number(whole) + 1));
    return at(node, next, RANK.literal, { minor: true });
  }
  const isPath = /(require|import)\(\s*$/.test(
    file.text.slice(Math.max(0, node.from - 20), node.from),
  );
  if (!isString(node) || isPath || IS_NO_VALUE.test(node.parent?.name ?? '')) return [];
  // Never emptied: an empty path can mean the root.
  const longer = text.replace(/('''|"""|['"`])#*$/, '~$&');
  return at(node, longer, RANK.literal + 1, {
    minor: true,
    says: `${brief(file, node)} was changed`,
  });
};

const negation: Mutator = (file, node) => {
  const [sign, operand] = node.name.startsWith('Unary') ? childrenOf(node) : [];
  if (!sign || !operand || !/^(!|not|-)$/.test(file.textOf(sign)) || isNumber(operand)) return [];
  return at(node, file.textOf(operand), RANK.operator + 1);
};

/** For `x = f(a)`, where nothing else on the line can be changed. */
const assignedResult: Mutator = (file, node) => {
  const isAssigned = /^(VariableDeclaration|AssignStatement)$/.test(node.parent?.name ?? '');
  const isInFunction = ancestorsOf(node).some(({ name }) => /^(Block|Body)$/.test(name));
  if (!isCall(node) || !isAssigned || !isInFunction) return [];
  const alter =
    file.language === 'python'
      ? ALTER.python
      : `((v${file.isTypeScript ? ': any): any' : ')'} ${ALTER.javascript}`;
  const says = `the result of ${brief(file, node)} was changed`;
  return at(node, `${alter}(${file.textOf(node)})`, RANK.literal, { says });
};

const optionalChain: Mutator = (file, node) => {
  if (node.name !== '?.') return [];
  const isBracketed = /^\s*[([]/.test(file.text.slice(node.to, node.to + 20));
  return at(node, isBracketed ? '' : '.', RANK.operator, { minor: true, says: '?. became .' });
};

const MUTATORS = [
  result,
  condition,
  operator,
  statement,
  negation,
  assignedResult,
  optionalChain,
  literal,
];

export function mutationsAt(file: SourceFile, node: SyntaxNode): Mutation[] {
  return MUTATORS.flatMap((mutator) => mutator(file, node));
}
