// A repository's template for pull requests.
import { paragraphs } from '../../domain/text.js';
import { leftOut, writtenText } from '../../domain/written-text.js';
import type { Git } from '../../git/git.js';
import type { ForgeProvider } from '../forge.js';

const TEMPLATE_CHARS = 20_000;

/** As it is at `commit`, which should be the base: the change must not write its own description. */
export async function templateAt({ capabilities }: ForgeProvider, git: Git, commit: string) {
  const files = (await git(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0');
  const [file] = capabilities.templates.flatMap((path) => files.filter((name) => path.test(name)));
  const text = file ? writtenText(await git(['cat-file', 'blob', `${commit}:${file}`])) : '';
  const warnings = file && text === undefined ? [leftOut(file)] : [];
  return { template: text?.slice(0, TEMPLATE_CHARS) ?? '', warnings };
}

interface Section {
  title: string;
  /** The template's headings that ask for it. */
  fits: RegExp;
  text: string;
}

const HEADING = /^(?: {0,3}#{1,6} +(.+)|\*\*([^*]+)\*\*:?\s*)$/;
/** Comments and fences, in which a line is no heading. One that is left open runs to the end. */
const OPAQUE = /<!--[^]*?(?:-->|(?![^]))|^(`{3,}|~{3,})[^]*?(?:^\1|(?![^]))/gm;

/** Puts each section under the heading that asks for it, or else at the end. It ticks no box. */
export function fillTemplate(template: string, sections: Section[]): string {
  const clean = template.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
  const visible = clean
    .replaceAll(OPAQUE, (hidden) => hidden.replaceAll(/[^\n]/g, ' '))
    .split('\n');
  const left = new Set(sections.filter(({ text }) => text));
  const filled = clean.split('\n').map((line, index) => {
    const [, marked, bold] = HEADING.exec(visible[index] ?? '') ?? [];
    const heading = marked ?? bold;
    const section =
      heading &&
      !/type of|check ?list/i.test(heading) &&
      [...left].find(({ fits }) => fits.test(heading));
    if (!section) return line;
    left.delete(section);
    return `${line}\n\n${section.text}\n`;
  });
  return paragraphs(
    filled.join('\n').trim(),
    ...[...left].map(({ title, text }) => `## ${title}\n\n${text}`),
  );
}
