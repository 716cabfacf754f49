// Finds stop conditions in Markdown as people type it. A missed condition is a gate that never
// opens, so everything under their heading is either read, or refused with a hint.
import type { List, Nodes, RootContent } from 'mdast';
import { InputError } from '../errors.js';
import { GATE_CHOICES } from './gate.js';
import { LIMITS } from '../limits.js';
import { printable } from '../text.js';

/** A condition as it was written. `place` says where, for a message. */
export interface Draft {
  id?: string;
  text: string;
  cleared: boolean;
  place: string;
  line?: number;
}

export const TASK = 'the task';
export const PLAN = 'the plan';

const NAME = String.raw`(?:stop(?:ping)?[\s-]+conditions?|停止[条條]件)`;
export const MENTION = new RegExp(NAME, 'iu');
/** The name alone, in any decoration, perhaps in both languages or with a remark in brackets. */
const TITLE = new RegExp(String.raw`^(?:\P{L}*${NAME})+(?:[\s*_]*\([^)]*\))?\P{L}*$`, 'iu');
/** A heading may go on, as in "Stop conditions for this task". */
const HEADING = new RegExp(String.raw`^\P{L}*${NAME}`, 'iu');
const TITLE_CHARS = 200;

/** Bullets that people type and Markdown does not know. */
const OTHER_BULLET =
  /^([ \t>]*)(?:[•・･●○◦▪■‣－＊–—①-⑳]|[(（]\p{Nd}{1,3}[)）]|\p{Nd}{1,3}[．）、]|[a-z][.)](?= )|[-*+]?(?=\[[ x]?\]|[☐☑☒✅])) */gimu;
const BOX = /^(?:[[［]\s*([xｘ✓✔])?\s*[\]］](?!\()|☐|([☑☒✅]))\s*/iu;
const CODE_OR_COMMENT = /`[^`]*`|<!--(.*?)-->/gs;
const ID = /^[a-z\d][\w.-]{0,63}$/i;
const GATE_ID = new RegExp(String.raw`^(${Object.keys(GATE_CHOICES).join('|')})-\d+$`);
const NONE = /^[\s*_(]*(?:none|n\/?a|no response|なし|無し|[无無])?[\s*_).。]*$/i;

/** Only the blocks matter, and text is taken from the source as it was written. */
const INLINE_SYNTAX = [
  'attention',
  'autolink',
  'codeText',
  'htmlText',
  'labelStartImage',
  'labelStartLink',
  'labelEnd',
];

export const refusal = (place: string, why: string, hint: string) =>
  new InputError(`${place}: ${why}`, hint);

function asMarkdown(task: string): string {
  return printable(task)
    .replace(/^\uFEFF/, '')
    .replaceAll(/[\u00A0\u3000]/g, ' ')
    .replaceAll(/^ *(?:<details[^<>\n]*>)? *<summary>(.*)<\/summary>/gim, '**$1**')
    .replaceAll(/^ *<\/?details[^<>\n]*> *$/gim, '')
    .replaceAll(/^(#{2,6}|#(?=stop|停))(?=\p{L})/gimu, '$1 ')
    .replaceAll(OTHER_BULLET, '$1- ');
}

class Reader {
  constructor(
    private readonly source: string,
    private readonly name: string,
  ) {}

  /** The conditions among these blocks, and in the quotations and lists among them. */
  blocks(nodes: RootContent[]): Draft[] {
    return nodes.flatMap((node, index) => {
      if (node.type === 'blockquote') return this.blocks(node.children);
      if (node.type === 'list') return node.children.flatMap((item) => this.blocks(item.children));
      return this.isTitle(node) ? this.section(node, nodes.slice(index + 1)) : [];
    });
  }

  private placeOf(node: Nodes): string {
    return `Line ${node.position?.start.line} of ${this.name}`;
  }

  private textOf(node: Nodes): string {
    return this.source.slice(node.position?.start.offset, node.position?.end.offset);
  }

  /** A heading, or a line that does for one, as in `**Stop conditions:**`. */
  private isTitle(node: RootContent): boolean {
    if (node.type !== 'heading' && node.type !== 'paragraph') return false;
    const lines = this.textOf(node).split('\n');
    const candidates = node.type === 'heading' ? lines.slice(0, 1) : lines;
    // A task's first heading is its own title, which may well be about stop conditions.
    const ownTitle = [TASK, PLAN].includes(this.name) && node.position?.start.line === 1;
    const subtitle = node.type === 'heading' && !ownTitle;
    return candidates.some(
      (line) =>
        line.length <= TITLE_CHARS && (subtitle ? HEADING : TITLE).test(line.normalize('NFKC')),
    );
  }

  private section(title: RootContent, following: RootContent[]): Draft[] {
    const end = following.findIndex(
      (node, index) =>
        this.isTitle(node) ||
        (title.type === 'heading'
          ? node.type === 'heading' && node.depth <= title.depth
          : index > 0 && node.type !== 'list'),
    );
    const body = (end === -1 ? following : following.slice(0, end)).flatMap(
      (node): RootContent[] | RootContent => (node.type === 'blockquote' ? node.children : node),
    );
    const lists = body.filter((node) => node.type === 'list');
    const stray = body.find(
      (node) =>
        ['paragraph', 'code', 'heading'].includes(node.type) && !NONE.test(this.textOf(node)),
    );
    if (stray && lists.length === 0) {
      throw refusal(
        this.placeOf(stray),
        'stop conditions must be a list.',
        'Start each with "- [ ] ", or write "None".',
      );
    }
    return lists.flatMap((list) => this.items(list));
  }

  /** A nested item is a condition when it has a box or an id; otherwise it is detail of its parent. */
  private items(list: List): Draft[] {
    return list.children.flatMap((item) => {
      const own = item.children
        .filter((node) => node.type !== 'list')
        .map((node) => this.textOf(node));
      const nested = item.children.filter((node) => node.type === 'list');
      const standsAlone = (inner: List) => /^[\s>]*\S+ +\[[ x]?\]|<!--/im.test(this.textOf(inner));
      const detail = nested
        .filter((inner) => !standsAlone(inner))
        .map((inner) => this.textOf(inner));
      const line = item.position?.start.line;
      const draft = { ...draftOf([...own, ...detail].join(' '), this.placeOf(item)), line };
      const inner = nested.filter(standsAlone).flatMap((each) => this.items(each));
      return !draft.id && NONE.test(draft.text) ? inner : [draft, ...inner];
    });
  }
}

function draftOf(written: string, place: string): Draft {
  // Refuses a text of twice the limit before the patterns run. The cleaned text is checked later.
  checkLength(written.slice(LIMITS.conditionChars), place);
  const box = BOX.exec(written);
  const ids: string[] = [];
  const text = written
    .slice(box?.[0].length)
    .replaceAll(CODE_OR_COMMENT, (whole, comment?: string) => {
      if (comment === undefined) return whole;
      // A comment of several words is a remark.
      if (/^\S+$/.test(comment.trim())) ids.push(comment.trim());
      return ' ';
    });
  const [id, second] = ids;
  if (second) throw refusal(place, 'a stop condition has two ids.', 'Keep one.');
  if (id && (!ID.test(id) || GATE_ID.test(id))) {
    throw refusal(
      place,
      `"${id}" cannot be an id.`,
      'Use one such as <!-- sc-1 -->, or remove the comment.',
    );
  }
  const cleared = Boolean(box?.[1] ?? box?.[2]);
  return {
    id,
    place,
    cleared,
    text: text
      .replaceAll(/\n[\s>]*|\s+/g, ' ')
      .replaceAll(/ +/g, ' ')
      .trim(),
  };
}

export function checkLength(text: string, place: string): void {
  if (text.length <= LIMITS.conditionChars) return;
  throw refusal(
    place,
    `a stop condition may have ${LIMITS.conditionChars} characters.`,
    'Shorten it.',
  );
}

export async function draftsIn(task: string, name: string): Promise<Draft[]> {
  if (!MENTION.test(task.normalize('NFKC'))) return [];
  const { fromMarkdown } = await import('mdast-util-from-markdown');
  const source = asMarkdown(task);
  const { children } = fromMarkdown(source, { extensions: [{ disable: { null: INLINE_SYNTAX } }] });
  return new Reader(source, name).blocks(children);
}
