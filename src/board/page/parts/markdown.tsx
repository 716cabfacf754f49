// Markdown as elements, never as HTML: raw HTML stays text, and an image is not loaded.
import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import type { Html, Image, ImageReference } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { toHast } from 'mdast-util-to-hast';
import { gfm } from 'micromark-extension-gfm';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { Fragment, jsx, jsxs } from 'preact/jsx-runtime';
import { isCheapToParse, MOST_DEPTH } from './markdown-limits.js';
import { ExternalLink } from './text.js';

interface Tree {
  type: string;
  children?: Tree[];
}

const deeperThan = (depth: number, { children = [] }: Tree): boolean =>
  depth < 0 || children.some((child) => deeperThan(depth - 1, child));

const text = (value: string) => ({ type: 'text' as const, value });
const picture = (_: unknown, { alt }: Image | ImageReference) => text(`[image: ${alt}]`);

/** Null for a text that is better shown plain. */
function elementsOf(source: string): ComponentChildren {
  if (!isCheapToParse(source)) return null;
  const tree = fromMarkdown(source, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  if (deeperThan(MOST_DEPTH, tree)) return null;
  const handlers = {
    html: (_: unknown, { value }: Html) => text(value),
    image: picture,
    imageReference: picture,
  };
  return toJsxRuntime(toHast(tree, { handlers }), {
    Fragment,
    jsx,
    jsxs,
    elementAttributeNameCase: 'html',
    tableCellAlignToStyle: false,
    components: { a: ExternalLink },
  }) as ComponentChildren;
}

export function Markdown({ source }: { source: string }) {
  const elements = useMemo(() => elementsOf(source), [source]);
  return <div class="markdown">{elements ?? <p class="prose">{source}</p>}</div>;
}
