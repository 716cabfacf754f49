// Tells a review's free text from a name that was mistyped, or is not fetched.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Explanation, InputError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text.js';
import { entries, type Git, lines } from '../../git/git.js';

const PULL_REQUEST = /^#?(\d{1,6})$|^https?:.*\/pull\/(\d+)/;
const NAME_MARKS = /[\d/\\._~^@:-]/;
const HASH = /^[\da-f]{7,}$/i;
const USUAL_BRANCH = /^(head|main|master|trunk|dev|develop|development|staging|next|release)$/i;
/** Scripts with no spaces, in which a whole sentence is one word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const AS_TEXT = 'To review the current change, say in a few words what to look for.';

/** A ref that differs only by its remote, its case, or a typo. */
async function similarRef(git: Git, name: string): Promise<string | undefined> {
  const kinds = ['refs/heads', 'refs/remotes', 'refs/tags'];
  const refs = lines(await git(['for-each-ref', '--format=%(refname:lstrip=2)', ...kinds]));
  const { default: MiniSearch } = await import('minisearch');
  const index = new MiniSearch({ fields: ['id'], tokenize: (ref) => [ref, path.basename(ref)] });
  index.addAll([...new Set(refs)].map((id) => ({ id })));
  const fuzzy = name.length > 5 ? 2 : 1;
  return index.search(name, { fuzzy, tokenize: (whole) => [whole] })[0]?.id as string | undefined;
}

/** Says that git does not know a name, with the likeliest hint. */
export async function whyUnknown(
  git: Git,
  name: string,
  kinds = 'branch, tag or commit',
): Promise<Explanation> {
  const remote = lines(await git(['remote'])).find((each) => name.startsWith(`${each}/`));
  const similar = await similarRef(git, name);
  const hints = [
    similar && `Did you mean ${similar}?`,
    remote
      ? `If ${remote} has it: git fetch ${remote} ${name.slice(remote.length + 1)}`
      : 'Check its spelling, or run git fetch.',
  ];
  const hint = hints.filter(Boolean).join(' ');
  return [`"${oneLine(name, 255)}" is no ${kinds} of this repository.`, hint];
}

export async function unknownName(git: Git, name: string, kinds?: string) {
  const [problem, hint] = await whyUnknown(git, name, kinds);
  return new InputError(problem, `${hint}\n${AS_TEXT}`);
}

/** By any end of its path, as it may have been typed in a subfolder. */
async function namesFile(git: Git, word: string, trees: string[]): Promise<boolean> {
  const given = word.replace(/(:\d+(-\d+)?)+$/, '');
  if (path.isAbsolute(given)) return existsSync(given);
  const end = path.posix.normalize(`/${given}/`);
  for (const tree of new Set(trees)) {
    const files = entries(await git(['ls-tree', '-r', '-z', '--name-only', tree]));
    if (end === '/' || files.some((file) => `/${file}/`.includes(end))) return true;
  }
  return false;
}

/** Free text that starts with a remote's branch or a range would be taken for a review of that. */
async function refuseLeadingName(git: Git, word: string): Promise<void> {
  const remotes = [...lines(await git(['remote'])), 'refs'];
  const isRange = /^[\w/-]+(\.\d+)*\.\.[\w/-]/.test(word);
  if (!isRange && !remotes.some((remote) => word.startsWith(`${remote}/`))) return;
  throw new InputError(
    `The text starts with ${oneLine(word, 255)}, and a text of several words reviews the current change.`,
    'Give the name alone, or start with other words.',
  );
}

/**
 * For a text that names no commit. `trees` hold the files that it may name. Returns a remark
 * for the person on how it was read.
 */
export async function requireFreeText(git: Git, text: string, trees: string[]): Promise<string> {
  const [first = '', second] = text.split(/\s+/, 2);
  const word = first.replace(/(?<=[^.])[.,:;?!]$/, '');
  if (second !== undefined) {
    await refuseLeadingName(git, word);
    return '';
  }
  const [, number, inUrl] = PULL_REQUEST.exec(word) ?? [];
  if (number ?? inUrl) {
    throw new InputError(
      'That names a pull request.',
      `To review a pull request, use: quintet team review --pr ${number ?? inUrl}`,
    );
  }
  if (!word || (UNSPACED.test(word) && !/^[\w.-]+\//.test(word))) return '';
  if (await namesFile(git, word, trees)) return '';
  const isName = NAME_MARKS.test(word) || HASH.test(word) || USUAL_BRANCH.test(word);
  if (isName || (await similarRef(git, word))) {
    throw await unknownName(git, word, 'branch, tag, commit or file');
  }
  return `; "${oneLine(word, 100)}" names no branch here, so it is taken as what to look for`;
}
