// One missing name keeps a whole file from loading, or a whole package from compiling. This takes
// what needs that name out of a test file, so that its other tests can run.
import path from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { sideOf } from '../diff/sides.js';
import {
  ancestorsOf,
  childrenOf,
  type Edit,
  edited,
  isString,
  type Language,
  literalValue,
  nodesIn,
  overlap,
  type SourceFile,
  type Span,
} from '../syntax/parse.js';
import { testOnlyItems } from '../syntax/test-cases.js';

const captured = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match.slice(1).find(Boolean) ?? '');

const removal = ({ from, to }: Span): Edit => ({ from, to, text: '' });

/** An entry of a list, such as `a as b,`. */
function entryAround(node: SyntaxNode): Span {
  const isEntry = (each: SyntaxNode | null) => each && !/^([,{}()]|import)$/.test(each.name);
  let [first, last] = [node, node];
  while (isEntry(first.prevSibling)) first = first.prevSibling ?? first;
  while (isEntry(last.nextSibling)) last = last.nextSibling ?? last;
  return { from: first.from, to: (last.nextSibling?.name === ',' ? last.nextSibling : last).to };
}

const UNKNOWN_AT_LOAD =
  /(\w+)\)? is not (?:defined|a function|a constructor|iterable)|name '(\w+)' is not defined|has no attribute '(\w+)'/g;
const GROUP = /^(\w+\.)?(describe|suite|context)\b/;

/** Whether the code in this node waits for a test to run it. A `describe` runs its own at once. */
function runsLater(file: SourceFile, { name, parent }: SyntaxNode): boolean {
  if (name === 'Body') return parent?.name === 'FunctionDefinition';
  const call = parent?.parent;
  return (
    /Function(Expression|Declaration)?$/.test(name) && !(call && GROUP.test(file.textOf(call)))
  );
}

/** The statements that use an unknown name while the file loads, such as a table of cases. */
function usesAtLoad(file: SourceFile, errors: string): Edit[] {
  const names = captured(errors, UNKNOWN_AT_LOAD);
  return nodesIn(file.root, (node) => !runsLater(file, node))
    .filter((node) => /^(Variable|Property)Name$/.test(node.name))
    .filter((node) => names.includes(file.textOf(node)))
    .flatMap((node) => {
      const statement = ancestorsOf(node).find(({ parent }) =>
        /^(Script|Block|Body)$/.test(parent?.name ?? ''),
      );
      // Python allows no empty block.
      const text = file.language === 'python' ? 'pass\n' : '';
      return statement ? { ...removal(statement), text } : [];
    });
}

function javascript(file: SourceFile, errors: string): Edit[] {
  const names = captured(errors, /an export named '(.+?)'|Named export '(.+?)' not found/g);
  const stem = (name: string) => path.parse(name).name;
  const modules = captured(
    errors,
    /Cannot find (?:module|package) '(.+?)'|Failed to (?:load url|resolve import) "?([^\s"]+)/g,
  ).map(stem);
  return childrenOf(file.root).flatMap((statement) => {
    const isImport = statement.name === 'ImportDeclaration';
    const isRequire =
      statement.name === 'VariableDeclaration' && /=\s*require\(/.test(file.textOf(statement));
    if (!isImport && !isRequire) return [];
    const from = nodesIn(statement).find(isString);
    if (from && modules.includes(stem(literalValue(file, from)))) return [removal(statement)];
    return childrenOf(statement.getChild('ImportGroup'))
      .filter((each) => names.includes(file.textOf(each)))
      .map((each) => removal(entryAround(each)));
  });
}

function python(file: SourceFile, errors: string): Edit[] {
  const missing = captured(errors, /cannot import name '(\w+)'|No module named '([\w.]+)'/g);
  const needsOne = (text: string) =>
    missing.some((name) =>
      text.match(/[\w.]+/g)?.some((word) => `${word}.`.startsWith(`${name}.`)),
    );
  return childrenOf(file.root).flatMap((statement) => {
    const text = file.textOf(statement).replaceAll(/#.*|[()\\]/g, ' ');
    const [, head, names = ''] = /^(.*?\bimport)\s(.*)/s.exec(text) ?? [];
    if (statement.name !== 'ImportStatement' || !head || !needsOne(text)) return [];
    const left = needsOne(head) ? [] : names.split(',').filter((each) => !needsOne(each));
    const kept = left.map((each) => each.trim()).filter(Boolean);
    return { ...removal(statement), text: kept.length > 0 ? `${head} ${kept.join(', ')}` : '' };
  });
}

/** The node at each place in `file` that the compiler complains of, with those around it. */
function complaints(file: SourceFile, errors: string, pattern: RegExp): SyntaxNode[][] {
  const lines = file.text.split('\n');
  return [...errors.matchAll(pattern)].flatMap(([, name = '', line, column]) => {
    if (!`/${file.path}`.endsWith(`/${path.normalize(name)}`)) return [];
    const before = lines.slice(0, Number(line) - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const within = Math.min(Number(column), lines[Number(line) - 1]?.length ?? 1);
    const node = file.root.resolve(before + within - 1, 1);
    return [[node, ...ancestorsOf(node)]];
  });
}

function go(file: SourceFile, errors: string): Edit[] {
  return complaints(file, errors, /(\S+_test\.go):(\d+):(\d+): /g).flatMap((around) => {
    const declaration = around.at(-2);
    const spec = around.find(({ name }) => name === 'ImportSpec');
    if (spec?.parent?.name === 'SpecList') return removal(spec);
    // Without its set-up a test would run, and fail for a reason of our making.
    const isSetUp = declaration && /^func (init|TestMain)\(/.test(file.textOf(declaration));
    return declaration && !isSetUp ? removal(declaration) : [];
  });
}

function rust(file: SourceFile, errors: string): Edit[] {
  const tests = sideOf(file.path) === 'source' ? testOnlyItems(file) : [file.root];
  return complaints(file, errors, /^error.*\n\s*--> (\S+):(\d+):(\d+)/gm).flatMap((around) => {
    const entry = around.find(({ parent }) => parent?.name === 'UseList');
    const item = around.findLast(
      ({ name }) => /Item$|^UseDeclaration$/.test(name) && !/^(Mod|Attribute)Item$/.test(name),
    );
    if (!item || !tests.some((each) => overlap(each, item))) return [];
    const whole = item.parent?.name === 'AttributeItem' ? item.parent : item;
    return removal(entry ? entryAround(entry) : whole);
  });
}

const EDITS: Record<Language, typeof go> = { javascript, python, go, rust };

/** The file without what `errors` complain of. Undefined when they name nothing in it. */
export function withoutUnloadable(file: SourceFile, errors: string): string | undefined {
  const isCompiled = file.language === 'go' || file.language === 'rust';
  const all = [
    ...EDITS[file.language](file, errors),
    ...(isCompiled ? [] : usesAtLoad(file, errors)),
  ];
  const edits = all.filter((edit) => all.find((other) => overlap(edit, other)) === edit);
  return edits.length > 0 ? edited(file.text, edits) : undefined;
}
