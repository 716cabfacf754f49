// What agents read in a Markdown file besides its text.
import type { Nodes } from 'mdast';
import { parseDocument } from 'yaml';

const FRONT_MATTER = /^---[ \t]*\n(?:([^]*?)\n)??---[ \t]*(?:\n|$)/;
const BARE_VALUE = /^([ \t]*(?:- |[\w-]+: ))[ \t]*([^\s"'|>].*)$/gm;
const IMPORT = /(?:^|\s)@((?:\\ |[^\s\\])+)/g;

/** Every value is text, as it was typed. Undefined when it is not YAML. */
export function yamlAsText(text: string): unknown {
  try {
    const document = parseDocument(text, { schema: 'failsafe', merge: true });
    return document.errors.length > 0 ? undefined : (document.toJS() as unknown);
  } catch {
    return undefined; // An alias that names nothing.
  }
}

/** The agents take a glob or a colon without quotes, which YAML does not. */
const quoted = (text: string) =>
  text.replaceAll(
    BARE_VALUE,
    (_, key: string, value: string) => key + JSON.stringify(value.trim()),
  );

export function frontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [whole = '', head = ''] = FRONT_MATTER.exec(text) ?? [];
  const fields = yamlAsText(head) ?? yamlAsText(quoted(head));
  return {
    fields: typeof fields === 'object' && fields ? { ...fields } : {},
    body: text.slice(whole.length),
  };
}

/** A rule's `paths`: a list, or a text with commas. As in .gitignore, a bare name is at any depth. */
export function globsIn(paths: unknown): string[] {
  return [paths]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? each.split(/,(?![^{]*\})/) : []))
    .map((glob) => glob.trim())
    .filter(Boolean)
    .map((glob) => (/\/./.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob}`));
}

/** The paths after `@`, outside code and comments. */
export async function importsIn(text: string): Promise<string[]> {
  if (!/(^|[\s*_])@/.test(text)) return [];
  const { fromMarkdown } = await import('mdast-util-from-markdown');
  const prose: string[] = [];
  const waiting: Nodes[] = [fromMarkdown(text)];
  for (let node; (node = waiting.pop());) {
    if ('children' in node) waiting.push(...node.children.toReversed());
    if (node.type === 'text') prose.push(node.value);
  }
  const paths = [...prose.join('\n').matchAll(IMPORT)].map(([, file = '']) =>
    file.replaceAll('\\ ', ' ').replace(/#.*|[.,;:!?)]$/, ''),
  );
  return [...new Set(paths)].filter(Boolean);
}
