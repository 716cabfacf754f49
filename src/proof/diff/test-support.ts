// Finds test helpers whose paths look like source, and source whose paths look like tests or docs.
// It goes by which files refer to them.
import path from 'node:path';
import { isDependencyFile } from '../../checks/dependencies.js';
import { entries, type Git } from '../../git/git.js';
import { languageOf } from '../syntax/parse.js';
import type { FileChange } from './change.js';
import { isProduct, sideOf } from './sides.js';

const MOST_SEARCHES = 20;
const HELPER_NAME = /help|support|assert|check|expect|harness|fixture|mock|fake|testing|testkit/i;
const ASSERTS = String.raw`(^|[^[:alnum:]_])(assert|expect\(|pytest|testing\.[TB])`;
const SURELY_TESTS =
  /(^|\/)_*(tests?|mocks|testdata)_*\/|[._](test|spec)\.\w+$|(^|\/)(test_|conftest)[^/]*$|^[^/]+\.config\.\w+$/;
const DATA = /\.(txt|json|ya?ml|csv|tsv|xml|html|out|log|svg|png|bin|dat)$/;

async function filesWith(git: Git, tree: string, options: string[], paths: string[] = []) {
  const args = ['grep', '-I', '-l', '-z', ...options, tree, '--', ...paths];
  const found = await git(args, { allow: [1], env: { GIT_LITERAL_PATHSPECS: '1' } });
  return entries(found).map((name) => name.slice(tree.length + 1));
}

async function onlyTestsUse(git: Git, tree: string, file: string): Promise<boolean> {
  const { name, base, dir } = path.parse(file);
  const isCode = languageOf(file) !== undefined;
  if (isCode && (await filesWith(git, tree, ['-E', '-e', ASSERTS], [file])).length === 0) {
    return false;
  }
  const folder = path.basename(dir);
  const words = isCode ? [file.endsWith('.go') && dir ? folder : name] : [base, folder];
  const search = ['-F', '-w', ...words.filter(Boolean).flatMap((word) => ['-e', word])];
  const users = (await filesWith(git, tree, search)).filter(
    (user) => user !== file && languageOf(user) && sideOf(user) !== 'docs',
  );
  return users.length > 0 && users.every((user) => sideOf(user) !== 'source');
}

/** A file that the base has is judged there, where the change cannot have given it another user. */
export async function unusualSupport(
  git: Git,
  trees: { base: string; candidate: string },
  changes: FileChange[],
): Promise<string[]> {
  const possible = changes.filter(
    ({ path: file }) =>
      sideOf(file) === 'source' &&
      !isDependencyFile(file) &&
      (languageOf(file) ? HELPER_NAME.test(file) : DATA.test(file)),
  );
  const found: string[] = [];
  for (const { path: file, was } of possible.slice(0, MOST_SEARCHES)) {
    // A new file that the base's tests ask for is what they test.
    if (
      !was &&
      (await filesWith(git, trees.base, ['-F', '-w', '-e', path.basename(file)])).length > 0
    ) {
      continue;
    }
    if (await onlyTestsUse(git, was ? trees.base : trees.candidate, was ?? file)) {
      found.push(file, was ?? file);
    }
  }
  return found;
}

const looksShipped = (file: string) => sideOf(file) === 'source' && isProduct(file);

/** How an import names the part of the path that made the file look like something else. */
function importOf(file: string): string {
  const { name, base, dir } = path.parse(file);
  const [folder, stem] = [path.basename(dir), name].map((word) => word.replaceAll(/[^\w-]/g, '.'));
  const isFolder = file.endsWith('.go') || /^(index|__init__|mod)$/.test(name);
  const named = !looksShipped(base)
    ? stem
    : isFolder
      ? folder
      : `${folder}([/.:]+| import .*)${stem}`;
  return String.raw`(import|from|require|use|^[[:space:]]*").*\b${named}\b`;
}

/** Such as `src/docs/render.js`. As above, a file that the base has is judged there. */
export async function unusualSource(
  git: Git,
  trees: { base: string; candidate: string },
  changes: FileChange[],
): Promise<string[]> {
  const possible = changes.filter(
    ({ path: file }) => languageOf(file) && !looksShipped(file) && !SURELY_TESTS.test(file),
  );
  const found: string[] = [];
  for (const { path: file, was } of possible.slice(0, MOST_SEARCHES)) {
    const users = await filesWith(git, was ? trees.base : trees.candidate, [
      '-E',
      '-e',
      importOf(was ?? file),
    ]);
    if (users.some((user) => languageOf(user) === languageOf(file) && looksShipped(user))) {
      found.push(file, was ?? file);
    }
  }
  return found;
}
