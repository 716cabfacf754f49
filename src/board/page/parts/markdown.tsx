// Markdown as elements, never as HTML: raw HTML stays text, and an image is not loaded.
import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import type { Html, Image, ImageReference } from 'mdast';
import { toHast } from 'mdast-util-to-hast';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { Fragment, jsx, jsxs } from 'preact/jsx-runtime';
import { markdownTree } from './markdown-tree.js';
import { ExternalLink } from './text.js';

const text = (value: string) => ({ type: 'text' as const, value });
const picture = (_: unknown, { alt }: Image | ImageReference) => text(`[image: ${alt}]`);

function elementsOf(source: string): ComponentChildren {
  const tree = markdownTree(source);
  if (!tree) return null;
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
