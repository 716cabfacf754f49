// Prints what `quintet verify` found, and adds it to a Markdown file.
import { accessSync, appendFileSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import type { Quintet, RunStatus } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { plain } from '../domain/render/markdown/proof.js';
import { defuse } from '../domain/render/inert-text.js';
import { verifyMarkdown } from '../domain/render/markdown/verify.js';
import { paragraphs } from '../domain/text.js';
import type { CheckVerdict } from '../domain/verdicts/verification.js';
import type { Json } from './define.js';
import { isStatus, redChecksView, type Unjudged, unjudgedView } from './views/verify.js';
import { json, sanitized, say, write } from './terminal.js';
import { statusView } from './views/status.js';

export type ReportOptions = Json & { markdown?: string };

const STDOUT = '-';

/** It makes no file, which in the repository would count as an uncommitted change. */
function canAppendTo(file: string): boolean {
  try {
    const found = statSync(path.resolve(file), { throwIfNoEntry: false });
    accessSync(found ? file : path.dirname(file), constants.W_OK);
    return !found?.isDirectory();
  } catch {
    return false;
  }
}

/** Before the run, so that its minutes are not spent on a summary that cannot be written. */
export function checkReportOptions({ json, markdown }: ReportOptions): void {
  if (markdown === STDOUT && json) {
    throw new InputError('--json and `--markdown -` both want stdout.', 'Give --markdown a file.');
  }
  if (markdown === undefined || markdown === STDOUT || canAppendTo(markdown)) return;
  throw new InputError(
    `--markdown cannot write to "${markdown}".`,
    'Name a file in a folder that exists, or - for stdout.',
  );
}

/** The status leaves out what the checks printed. */
async function redChecksOf(quintet: Quintet, status: RunStatus): Promise<CheckVerdict[]> {
  const isRed = ({ outcome }: Pick<CheckVerdict, 'outcome'>) => outcome !== 'passed';
  if (!status.verification?.checks.some(isRed)) return [];
  const { rounds } = await quintet.show(status.id);
  return rounds.at(-1)?.verification?.checks.filter(isRed) ?? [];
}

async function pagesOf(quintet: Quintet, each: RunStatus | Unjudged) {
  if (!isStatus(each)) {
    const why = defuse(plain(`--pr ${each.pr}: ${each.error}`));
    return {
      view: unjudgedView(sanitized(each)),
      markdown: `## Quintet verify: not run\n\n${why}`,
    };
  }
  const red = await redChecksOf(quintet, each);
  return {
    view: paragraphs(redChecksView(sanitized(red)), statusView(sanitized(each))),
    markdown: verifyMarkdown(each, red),
  };
}

export async function reportVerified(
  quintet: Quintet,
  found: RunStatus | (RunStatus | Unjudged)[],
  options: ReportOptions,
): Promise<void> {
  const pages = await Promise.all([found].flat().map((each) => pagesOf(quintet, each)));
  const view = `\n${paragraphs(...pages.map((page) => page.view))}`;
  // The empty line keeps it apart from whatever is appended next.
  const markdown = `${paragraphs(...pages.map((page) => page.markdown))}\n\n`;
  if (options.markdown === STDOUT) {
    say(view);
    return write(markdown);
  }
  if (options.markdown !== undefined) appendFileSync(options.markdown, markdown);
  await write(`${options.json ? json(found, 2) : view}\n`);
}
