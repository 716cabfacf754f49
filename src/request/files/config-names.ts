// Files that look like the configuration, by name or by place, and are not read.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { ancestry } from '../../checks/files.js';
import { InputError } from '../../domain/errors.js';
import { listDir } from '../../store/files.js';

export const CONFIG_FILE = 'quintet.yaml';

const LOOKALIKE = /^\.?quintet(rc|[.-]config)?\.(ya?ml|json|toml)(\.(txt|ya?ml))?$|^\.quintetrc$/i;

export const looksLikeConfig = (name: string) => LOOKALIKE.test(name);

/** From the root down to the folder in which the command was typed, by their paths from the root. */
export function lookalikesIn(root: string, startDir: string): string[] {
  const folders = ancestry(startDir).toReversed();
  const found = folders.flatMap((dir) =>
    readdirSync(path.join(root, dir))
      .filter(looksLikeConfig)
      .map((name) => path.posix.join(dir, name)),
  );
  // A disk that ignores case gives the configuration under any spelling.
  const ignoresCase = !found.includes(CONFIG_FILE) && existsSync(path.join(root, CONFIG_FILE));
  return found.filter((file) => (ignoresCase ? file.toLowerCase() : file) !== CONFIG_FILE);
}

/** For a repository with no configuration. JSON and TOML may be something else's, and get a notice. */
export function refuseLookalikes(files: string[]): void {
  const file = files.find((each) => /\.ya?ml/i.test(path.basename(each)));
  if (!file) return;
  const hint = file.includes('/')
    ? `Move it to ${CONFIG_FILE} at the repository's root, or pass it with --config`
    : `Rename it to ${CONFIG_FILE}`;
  throw new InputError(`Found ${file}, which Quintet does not read.`, `${hint}.`);
}

/** For a user who has no `file`. */
export function refuseUserLookalikes(file: string): void {
  const dir = path.dirname(file);
  const near = listDir(dir).find((name) => /^(config|quintet)\.ya?ml$/i.test(name));
  if (!near) return;
  throw new InputError(
    `Found ${path.join(dir, near)}, which Quintet does not read.`,
    `Rename it to ${path.basename(file)}.`,
  );
}

export const lookalikeNotice = (file: string) =>
  `${file} is not read. The configuration is ${CONFIG_FILE} at the repository's root, or --config FILE.`;
