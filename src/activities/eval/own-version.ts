// Tells a project's new version number from a change to what it depends on.
import path from 'node:path';
import * as toml from 'smol-toml';
import type { Git } from '../../git/git.js';
import { textIn } from '../../proof/diff/change.js';

type Table = Record<string, unknown>;

const LARGEST_FILE = 5_000_000;

const table = (value: unknown) => (value ?? {}) as Table;

/** `ownIn` gives the tables whose `version` is the project's. */
const parsed =
  (parse: (text: string) => unknown, ownIn: (root: Table) => unknown[]) => (text: string) => {
    const root = table(parse(text));
    for (const own of ownIn(root)) delete table(own).version;
    return JSON.stringify(root);
  };

const locked = (isOwn: (source: unknown) => boolean) =>
  parsed(toml.parse, (root) => [root.package].flat().filter((each) => isOwn(table(each).source)));

const withoutLine = (text: string) => text.replace(/^\s*version\s*=\s*['"]?[\w.+-]+['"]?,?$/m, '');

const WITHOUT_VERSION = new Map([
  ['package.json', parsed(JSON.parse, (root) => [root])],
  ['package-lock.json', parsed(JSON.parse, (root) => [root, table(root.packages)['']])],
  ['pyproject.toml', parsed(toml.parse, (root) => [root.project, table(root.tool).poetry])],
  ['Cargo.toml', parsed(toml.parse, (root) => [root.package, table(root.workspace).package])],
  ['Cargo.lock', locked((source) => source === undefined)],
  ['uv.lock', locked((source) => 'editable' in table(source) || 'virtual' in table(source))],
  ['setup.cfg', withoutLine],
  ['setup.py', withoutLine],
]);

export async function changesOnlyVersion(git: Git, parent: string, commit: string, file: string) {
  const rest = WITHOUT_VERSION.get(path.basename(file));
  if (!rest) return false;
  try {
    const before = await textIn(git, parent, file, LARGEST_FILE);
    const after = await textIn(git, commit, file, LARGEST_FILE);
    return (
      before !== undefined && after !== undefined && rest(before.trim()) === rest(after.trim())
    );
  } catch {
    return false; // It does not parse, or a partial clone lacks it.
  }
}
