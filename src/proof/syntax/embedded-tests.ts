// Moves the tests that live inside a source file from one version of it to another: Rust's test
// modules, and the examples in Rust's and Python's documentation.
import type { SyntaxNode } from '@lezer/common';
import {
  ancestorsOf,
  type Edit,
  edited,
  nodesIn,
  overlap,
  partsOf,
  type SourceFile,
  type Span,
} from './parse.js';
import { testOnlyItems } from './test-cases.js';

const EXAMPLE = /```|>>> /;

/** The headings of an item and of those around it, such as `impl Stack/pub fn push`. */
function nameOf(file: SourceFile, item: SyntaxNode): string {
  return [item, ...ancestorsOf(item)]
    .filter(({ name }) => /Item$|Definition$/.test(name) && name !== 'AttributeItem')
    .map((each) => /^[^({:=;]*/.exec(file.textOf(each))?.[0].trim())
    .join('/');
}

function docsIn(file: SourceFile): Map<string, Span> {
  const docs = new Map<string, Span>();
  for (const node of nodesIn(file.root, ({ name }) => name !== 'Block')) {
    if (file.language === 'python' && (node.name === 'Body' || !node.parent)) {
      const first = partsOf(node)[0]?.firstChild;
      if (first?.name === 'String') docs.set(nameOf(file, node), first);
    } else if (node.name === 'LineComment' && /^\/\/[/!]/.test(file.textOf(node))) {
      let item = node.nextSibling;
      while (item?.name === 'LineComment') item = item.nextSibling;
      if (item?.name === 'AttributeItem') item = item.lastChild;
      const name = item && file.textOf(node)[2] === '/' ? nameOf(file, item) : '';
      const earlier = docs.get(name);
      const follows = earlier && file.text.slice(earlier.to, node.from).trim() === '';
      if (follows || !earlier) docs.set(name, { from: earlier?.from ?? node.from, to: node.to });
    }
  }
  return docs;
}

function exampleEdits(host: SourceFile, donor: SourceFile): Edit[] {
  if (!EXAMPLE.test(host.text) && !EXAMPLE.test(donor.text)) return [];
  const given = docsIn(donor);
  return [...docsIn(host)].flatMap(([name, span]) => {
    const other = given.get(name);
    const [own, text] = [host.textOf(span), other ? donor.textOf(other) : ''];
    const differs = other && own !== text && EXAMPLE.test(own + text);
    return differs ? { from: span.from, to: span.to, text } : [];
  });
}

function testModuleEdits(host: SourceFile, donor: SourceFile): Edit[] {
  const [own = [], given = []] = [host, donor].map((file) =>
    testOnlyItems(file).filter((item) => !item.parent?.parent),
  );
  const text = given.map((item) => donor.textOf(item)).join('\n\n');
  if (text === own.map((item) => host.textOf(item)).join('\n\n')) return [];
  const end = host.text.length;
  // Each module replaces the one at the same position, so that a comment above it stays there.
  return [
    ...own.map(({ from, to }, index) => {
      const like = given[index];
      return { from, to, text: like ? donor.textOf(like) : '#[cfg(any())]\nconst _: () = ();' };
    }),
    {
      from: end,
      to: end,
      text: given
        .slice(own.length)
        .map((item) => `\n${donor.textOf(item)}\n`)
        .join(''),
    },
  ];
}

/** The text of `host` with the tests of `donor`; undefined when they have the same. */
export function withTestsOf(host: SourceFile, donor: SourceFile): string | undefined {
  const modules = testModuleEdits(host, donor);
  const examples = exampleEdits(host, donor).filter(
    (edit) => !modules.some((other) => overlap(edit, other)),
  );
  const edits = [...modules, ...examples];
  return edits.length > 0 ? edited(host.text, edits) : undefined;
}
