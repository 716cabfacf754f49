// Reads a task's stop conditions. People write lists that Markdown does not know (`・`, `(1)`, `-[ ]`)
// and a Markdown parser takes seconds over a large task, so this goes by lines. A missed condition
// is a gate that never opens: what may be one is read, or refused with the mend.
import { stripVTControlCharacters } from 'node:util';
import { InputError } from '../domain/errors.js';

export interface StopCondition {
  id: string;
  text: string;
  cleared: boolean;
}

export const MAX_CONDITIONS = 50;
export const MAX_CONDITION_CHARS = 2000;

const NAME = String.raw`(?:\bstop[ -]+conditions?|停止[条條]件)`;
const pattern = (source: string) => new RegExp(source.replaceAll('NAME', NAME), 'iu');

const MENTION = pattern('NAME');
const STARTS_WITH_NAME = pattern(String.raw`^\P{L}*NAME`);
const AFTER_SENTENCE = pattern(String.raw`[.!?。][\s*]{0,4}NAME[\s*]{0,4}:`);
/** The name alone, in any decoration and perhaps in two languages, up to a colon or the line's end. */
const LABEL = pattern(
  String.raw`^\P{L}*NAME(?:\P{L}*NAME)?(?:[\s*]*\([^)]*\))?[^\p{L}\p{N}:]*?(?:$|:| [-–—] )`,
);
const AFTER_LABEL = /^(?:[^:：(（]|[(（][^)）]*[)）])*?(?:[:：]|\s[-–—]\s)(?:\*\*|__)?(.*)/;
const LABEL_CHARS = 200;

const BULLET =
  /^(?:[-*+](?:\s|$|(?=\[))|-(?=\p{L})|[•・･●○◦▪■‣－＊＋–—①-⑳]|[(（]?[\d０-９]{1,3}[.)．）、](?![\d０-９])|\(?(?:[a-z]|[ivx]{2,4})[.)]\s)\s*/iu;
const BOX = /^(?:[[［【]\s*([xｘ✓✔])?\s*[\]］】](?!\()|[☐□⬜]|([☑☒✅]))\uFE0F?\s*/iu;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const RULE = /^([-*_=])(?: ?\1){2,200}$/;
const CAPTION = /[:：][*_]{0,2}$|^\*\*[^*]+\*\*$/;
const CODE_OR_COMMENT = /`[^`]*`|<!(?:--|[–—])(.*?)(?:--|[–—])>/g;
const TAG = /<\/?(?:details|summary|h[1-6]|b|strong)\b[^<>]{0,80}>/gi;
const ID = /^[a-z\d][\w.-]{0,63}$/i;
const NONE =
  /^[\s*_(（]*(?:none|n\/?a|no response|no stop conditions|(?:特に)?(?:なし|無し)|[无無]|-)[\s*_)）.。]*$/i;

interface Line {
  number: number;
  /** Trimmed, and without the marks of a quotation. */
  text: string;
  indent: number;
  quoted: boolean;
  kind: 'blank' | 'code' | 'comment' | 'rule' | 'heading' | 'item' | 'text';
  /** Of a heading. */
  level?: number;
}

interface Draft {
  /** Where it was written, for messages. */
  place: string;
  text: string;
  id?: string;
  box?: 'open' | 'ticked';
  parent?: Draft;
  indent: number;
}

const placeOf = (line: Line) => `Line ${line.number} of the task`;
const refuse = (place: string, why: string) => new InputError(`${place}: ${why}`);

/** A line as names are looked for in it: half-width, with no inline code, tags or underscores. */
const plain = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/`[^`]*`/g, 'code')
    .replace(TAG, '')
    .replaceAll('_', '*');

function classify(text: string): Pick<Line, 'kind' | 'level'> {
  const marks = /^(?:[#＃]{1,6}(?=\s|$)|[#＃]{2,6}|[#＃](?=stop|停))/i.exec(text)?.[0];
  const level = marks?.length ?? Number(/^<h([1-6])\b/i.exec(text)?.[1]);
  if (level) return { kind: 'heading', level };
  if (!text.replace(TAG, '')) return { kind: 'blank' };
  if (RULE.test(text)) return { kind: 'rule' };
  return { kind: BULLET.test(text) || BOX.test(text) ? 'item' : 'text' };
}

function readLines(task: string): Line[] {
  const lines: Line[] = [];
  let block: { from: Line; closes: (line: Line) => boolean } | undefined;
  for (const [index, raw] of task.split(/\r\n|[\r\n\u2028]/).entries()) {
    const [margin = '', quote, space = ''] = /^(\s*>[> ]*?>|\s*>)?(\s*)/.exec(raw) ?? [];
    const text = raw.slice(margin.length).trimEnd();
    const indent = space.replace('\uFEFF', '').replace(/[\t\u3000]/g, '    ').length;
    const line: Line = { number: index + 1, text, indent, quoted: !!quote, ...classify(text) };
    const fence = FENCE.exec(text.replace(BULLET, ''))?.[0];
    const previous = lines.at(-1);
    if (block?.from.quoted && !line.quoted) block = undefined;

    if (block) {
      line.kind = block.from.kind === 'comment' ? 'comment' : 'code';
      if (block.closes(line)) block = undefined;
    } else if (fence) {
      if (line.kind !== 'item') line.kind = 'code';
      const closing = new RegExp(`^${fence[0]}{${fence.length},}$`);
      const closes = (end: Line) =>
        closing.test(end.text) && end.quoted === line.quoted && end.indent < indent + 8;
      block = { from: line, closes };
    } else if (text.startsWith('<!--') && [-1, text.length - 3].includes(text.indexOf('-->'))) {
      line.kind = 'comment';
      if (!text.endsWith('-->')) block = { from: line, closes: (end) => end.text.includes('-->') };
    } else if (/^(?:=+|--+)$/.test(text) && previous?.kind === 'text') {
      // Under the wrapped end of an item, dashes are a rule.
      if (
        !['item', 'text'].includes(lines.at(-2)?.kind ?? '') ||
        LABEL.test(plain(previous.text.slice(0, LABEL_CHARS)))
      ) {
        Object.assign(previous, { kind: 'heading', level: text.startsWith('=') ? 1 : 2 });
        line.kind = 'blank';
      }
    }
    lines.push(line);
  }
  if (block && lines.slice(block.from.number).some(isLabel)) {
    throw refuse(
      placeOf(block.from),
      'this code fence or comment is never closed, so it hides the stop conditions below it. Close it.',
    );
  }
  return lines;
}

function isLabel(line: Line): boolean {
  const text = plain(line.text.slice(0, LABEL_CHARS));
  const endsSentence = line.kind === 'text' && /^[^:*]*[.。,?]$/.test(text);
  return LABEL.test(text) && !endsSentence;
}

/** Refuses a line outside any section that looks as if it were meant to be, or to open, one. */
function refuseNearMiss(line: Line, next: Line | undefined): void {
  const text = plain(line.text);
  const isHeading = line.kind === 'heading';
  const leadsList =
    next?.kind === 'item' && (isHeading || CAPTION.test(text)) && MENTION.test(text);
  const isSubtitle = isHeading && line.number > 1 && STARTS_WITH_NAME.test(text);
  const hasId = line.kind === 'item' && /<!--\s*sc-/i.test(text);
  if (leadsList || isSubtitle || hasId || AFTER_SENTENCE.test(text)) {
    throw refuse(
      placeOf(line),
      'this may be meant to give stop conditions. If so, list them under a line that says only "## Stop conditions". If not, put its words in backticks.',
    );
  }
}

const markerOf = (line: Line) =>
  BULLET.exec(line.text)?.[0]
    .trim()
    .replace(/\p{N}+/u, '1');

/** Reads the section that `lines[start]` opens. Returns its items and the index of its end. */
function readSection(lines: Line[], start: number, label: Line): [Draft[], number] {
  const drafts: Draft[] = [];
  const prose: Line[] = [];
  const isHeading = label.kind === 'heading';
  const rest = AFTER_LABEL.exec(label.text)?.[1]?.replace(TAG, '').trim();
  const isInline = !!rest && !isHeading && !CAPTION.test(rest);
  if (isInline) drafts.push({ place: placeOf(label), text: rest, indent: Infinity });
  else if (rest) prose.push({ ...label, text: rest });

  const isSibling = (line: Line) =>
    label.kind === 'item' && line.indent <= label.indent && markerOf(line) === markerOf(label);
  // After "- Stop conditions:", the list may go on at the same depth.
  let takesSiblings = CAPTION.test(label.text) && !isInline;
  // Under a heading, everything up to the next one counts. Any other section ends with its list.
  let endsAtProse = !isHeading;
  let afterGap = false;
  let index = start + 1;
  for (let line; (line = lines[index]); index++) {
    const last = drafts.at(-1);
    if ((label.quoted && !line.quoted) || (isInline && line.kind === 'blank')) break;
    if (line.kind === 'heading' && (line.level ?? 0) <= (label.level ?? Infinity)) break;
    const isIndented = last && line.indent > last.indent;
    if (['heading', 'text'].includes(line.kind) && !isIndented && isLabel(line)) break;

    if (line.kind === 'item') {
      if (isSibling(line) && !takesSiblings) break;
      if (!last) takesSiblings &&= isSibling(line);
      const text = line.text.replace(BULLET, '');
      const box = BOX.exec(text);
      let parent = last;
      while (parent && parent.indent > line.indent - 2) parent = parent.parent;
      drafts.push({
        place: placeOf(line),
        text: text.slice(box?.[0].length),
        box: box ? (box[1] || box[2] ? 'ticked' : 'open') : undefined,
        indent: line.indent,
        parent,
      });
    } else if (line.kind === 'comment') {
      if (last && !afterGap && ID.test(line.text.slice(4, -3).trim())) last.text += line.text;
      continue;
    } else if (line.kind === 'text' || line.kind === 'code') {
      const isWrapped = !afterGap && !CAPTION.test(line.text);
      if (last && (isWrapped || isIndented)) last.text += ` ${line.text}`;
      else if (endsAtProse && (last || (afterGap && prose.length > 0))) break;
      else if (!last) prose.push(line);
      else
        throw refuse(
          placeOf(line),
          'this text is among the stop conditions but is not in their list. Start it with "- [ ] " if it is one; if not, put a heading or "---" above it.',
        );
    } else if (line.kind === 'rule') {
      endsAtProse = true;
    }
    afterGap = !['item', 'text', 'code'].includes(line.kind);
  }

  // Text above a list introduces it.
  const isCutOff = !isHeading && prose.length === 0 && lines[index]?.kind === 'heading';
  const stray = isCutOff ? label : prose.find((line) => !NONE.test(line.text));
  if (stray && drafts.length === 0) {
    throw refuse(
      placeOf(stray),
      'stop conditions must be a list right under their heading. Start each with "- [ ] ", or write "None".',
    );
  }
  return [drafts, index];
}

function readDrafts(task: string): Draft[] {
  if (!MENTION.test(task.normalize('NFKC').replaceAll('_', '*')) && !/<!--\s*sc-/i.test(task))
    return [];
  const lines = readLines(task);
  const sections: Draft[][] = [];
  for (let index = 0, line; (line = lines[index]);) {
    const isProse = ['heading', 'item', 'text'].includes(line.kind);
    if (isProse && isLabel(line)) {
      const [drafts, end] = readSection(lines, index, line);
      sections.push(drafts);
      index = end;
      continue;
    }
    do index++;
    while (lines[index]?.kind === 'blank');
    if (isProse) refuseNearMiss(line, lines[index]);
  }
  return sections.flat();
}

function checkLength({ place, text }: Draft, limit = MAX_CONDITION_CHARS): void {
  if (text.length <= limit) return;
  throw refuse(
    place,
    `a stop condition may have 2,000 characters, and this one has ${text.length}. Shorten it, and put the detail in the task.`,
  );
}

function takeId(draft: Draft): void {
  checkLength(draft, 2 * MAX_CONDITION_CHARS);
  const text = draft.text.replace(CODE_OR_COMMENT, (whole, comment: string | undefined) => {
    if (comment === undefined) return whole;
    const id = comment.normalize('NFKC').trim();
    if (draft.id) throw refuse(draft.place, 'a stop condition has two ids. Keep one comment.');
    if (!ID.test(id)) {
      throw refuse(
        draft.place,
        `${JSON.stringify(id.slice(0, 80))} cannot be an id. Use up to 64 letters, digits, ".", "_" and "-", as in <!-- sc-1 -->, or remove the comment.`,
      );
    }
    draft.id = id;
    return ' ';
  });
  draft.text = text.replace(/\s+/g, ' ').trim();
}

/** A nested item with no box or id is detail of its parent; a plain parent with a colon is a caption. */
function settle(drafts: Draft[]): Draft[] {
  for (const draft of drafts) takeId(draft);
  const isPlain = (draft: Draft) => !draft.box && !draft.id;
  const spent = new Set<Draft>();
  for (const draft of drafts) {
    const { parent } = draft;
    if (parent && isPlain(parent) && !parent.parent && /[:：]\**$/.test(parent.text)) {
      draft.text = `${parent.text} ${draft.text}`;
      spent.add(parent);
    } else if (parent && isPlain(draft)) {
      let owner = parent;
      while (owner.parent && spent.has(owner)) owner = owner.parent;
      owner.text += `${/[:：;.。]$/.test(owner.text) ? '' : ';'} ${draft.text}`;
      checkLength(owner);
      spent.add(draft);
    }
  }
  return drafts.filter(
    (draft) => !spent.has(draft) && (draft.id || (draft.text && !NONE.test(draft.text))),
  );
}

/** The conditions of a task, then one for each `--stop-if` text. */
export async function readStopConditions(task: string, extra: string[]): Promise<StopCondition[]> {
  const given = extra.map((text, index): Draft => ({
    place: `--stop-if number ${index + 1}`,
    text: text.trim(),
    indent: 0,
  }));
  const drafts = [...settle(readDrafts(stripVTControlCharacters(task))), ...given];
  const surplus = drafts[MAX_CONDITIONS];
  if (surplus) {
    throw refuse(
      surplus.place,
      `a run may have ${MAX_CONDITIONS} stop conditions, and this one has ${drafts.length}. Merge some, or split the task.`,
    );
  }

  const taken = new Map<string, string>();
  for (const draft of drafts) {
    const { id, place, text } = draft;
    if (!text) throw refuse(place, 'this stop condition has no text. Say when to stop.');
    checkLength(draft);
    const first = id && taken.get(id);
    if (first) throw refuse(place, `the id ${id} is also on ${first.toLowerCase()}. Change one.`);
    if (id) taken.set(id, place);
  }

  let count = 0;
  const freshId = (): string => (taken.has(`sc-${++count}`) ? freshId() : `sc-${count}`);
  return drafts.map(({ id, text, box }) => ({
    id: id ?? freshId(),
    text,
    cleared: box === 'ticked',
  }));
}
