// A task may name a file that the person can see and the run cannot.
import { statSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Environment } from '../../domain/environment.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { shellWord } from '../../domain/text.js';
import { entries, type Git, gitIn } from '../../git/git.js';
import { withHome } from './local.js';

const SCANNED_CHARS = 100_000;
const MOST_NAMES = 200;
const MOST_NOTICES = 5;

const QUOTED = /["'`]([^"'`\n]{1,300})["'`]/g;
/** A terminal escapes the spaces of a file that is dragged into it. */
const WORD = /(?:\\ |[^\s"'`()[\]{}<>,;|*])+/g;
const HAS_EXTENSION = /\.[a-z][\w-]*$/i;
/** A task may well ask for any other kind of file to be made. */
const TO_LOOK_AT = /\.(png|jpe?g|gif|webp|pdf)$/i;

/** What may be a file's path, without a mention's `@`, a line number or the sentence's end. */
export function namesIn(task: string): string[] {
  const text = task.slice(0, SCANNED_CHARS);
  const quoted = [...text.matchAll(QUOTED)].map(([, inner = '']) => inner);
  const names = [...quoted, ...(text.match(WORD) ?? [])]
    .filter((word) => word.length <= 300 && !word.includes('://'))
    .map((word) => word.replaceAll('\\ ', ' ').replaceAll(/^@|(:\d+)*[.:!?]*$/g, ''));
  return [...new Set(names.filter((name) => HAS_EXTENSION.test(name)))].slice(0, MOST_NAMES);
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

const asTyped = (file: string) => (contains(process.cwd(), file) ? path.relative('.', file) : file);

/** `tree` is what the run starts from, and `inputs` are the files that it is given otherwise. */
export async function missingFileNotices(
  task: string,
  { repo, copy, follows }: Pick<RunSpec, 'repo' | 'copy' | 'follows'>,
  { git, tree, inputs, env }: { git: Git; tree: string; inputs: string[]; env: Environment },
): Promise<string[]> {
  const names = namesIn(task).filter(
    (name) => !inputs.some((file) => path.basename(file) === path.basename(name)),
  );
  const folders = repo.remote ? ['.'] : [path.join(repo.root, repo.startDir), repo.root];
  const candidates = names.flatMap((name) => {
    const whole = withHome(name, env);
    const file = folders.map((dir) => path.resolve(dir, whole)).find(isFile);
    return file || TO_LOOK_AT.test(name) ? { name, file } : [];
  });
  if (candidates.length === 0) return [];

  const present = entries(await git(['ls-tree', '-r', '-z', '--full-tree', '--name-only', tree]));
  const isIgnored = (file: string) =>
    gitIn(repo.root, { env })(['check-ignore', '--', file], { allow: [1, 128] });
  const notices: string[] = [];
  for (const { name, file } of candidates) {
    const says = (fact: string) => notices.push(`The task names ${name}, ${fact}`);
    const isInside = file !== undefined && contains(repo.root, file);
    const inner = isInside ? path.relative(repo.root, file) : path.normalize(name);
    // A listed folder is a submodule or a link.
    if ([...present, ...copy].some((each) => contains(each, inner))) continue;
    const attach = `--attach ${shellWord(file ? asTyped(file) : 'FILE')}`;
    if (!file) {
      if (present.some((each) => each.endsWith(`/${inner}`)) || /\s/.test(name)) continue;
      if (candidates.some((each) => each.name.endsWith(` ${name}`))) continue;
      says(`which is not in the checkout. If the agents need to see it, pass ${attach}.`);
    } else if (!isInside) {
      says(`which is outside the repository. To be sure that agents can read it, pass ${attach}.`);
    } else if (await isIgnored(inner)) {
      says(`which git ignores, so the run lacks it. Pass ${attach}, or list it under \`copy\`.`);
    } else if (follows) {
      says(`which the branch lacks. Commit it there, or pass ${attach}.`);
    } else {
      says(`which the run's base lacks. Commit it, or pass --dirty or ${attach}.`);
    }
    if (notices.length === MOST_NOTICES) break;
  }
  return notices;
}
