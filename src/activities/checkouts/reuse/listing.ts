// Lists what an install has made, and finds the files in it that name the checkout.
import { isUtf8 } from 'node:buffer';
import { readdir, readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { refuseIf } from '../installs/inputs.js';
import type { Environment } from '../../../domain/environment.js';
import { entries } from '../../../git/git.js';
import { execProgram } from '../../../processes/programs.js';
import { CLEAN_SETUP } from '../../sandbox/policies.js';

/** Paths are relative to the checkout. */
export interface Listing {
  /** The folders that hold all the rest. */
  tops: string[];
  /** Each comes after its parent. */
  folders: string[];
  files: string[];
  links: [file: string, target: string][];
  /** Those of `files` that have one of `places` in their text. */
  naming: string[];
  /** The paths that differ from one checkout to the next. */
  places: string[];
}

const MOST_FILES = 500_000;

/** Replaces each path of `from` with the one that has its position in `to`. */
export function relocator(from: string[], to: string[]): (text: string) => string {
  const literal = (text: string) => text.replaceAll(/[^\w/]/g, String.raw`\$&`);
  const any = new RegExp(from.map(literal).join('|'), 'g');
  return (text) => text.replace(any, (found) => to[from.indexOf(found)] ?? '');
}

async function filesNaming(word: string, root: string, tops: string[], env: Environment) {
  const args = ['-rlF', '--null', '-e', word, '--', ...tops];
  const options = { cwd: root, env: { PATH: env.PATH, LC_ALL: 'C' }, maxBuffer: Infinity };
  const { stdout } = await execProgram('grep', args, options).catch((error: { code?: unknown }) => {
    // It found none.
    if (error.code === 1) return { stdout: '' };
    throw error;
  });
  return entries(stdout);
}

/** Each of `places` has `CLEAN_SETUP` in it, so that word shows a path in any spelling. */
export async function listInstalled(
  root: string,
  tops: string[],
  places: string[],
  env: Environment,
): Promise<Listing> {
  const folders = [...tops];
  const files = new Set<string>();
  const links: Listing['links'] = [];
  for (const folder of folders) {
    for (const entry of await readdir(path.join(root, folder), { withFileTypes: true })) {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) folders.push(file);
      else if (entry.isSymbolicLink()) links.push([file, await readlink(path.join(root, file))]);
      else {
        refuseIf(!entry.isFile() && `${file} is not a plain file`);
        files.add(file);
      }
    }
    refuseIf(files.size > MOST_FILES && `it makes more than ${MOST_FILES} files`);
  }

  const withoutPlaces = relocator(places, []);
  const staysBound = (text: string) => withoutPlaces(text).includes(CLEAN_SETUP);
  const naming: string[] = [];
  for (const file of await filesNaming(CLEAN_SETUP, root, tops, env)) {
    // Python compiles it again.
    if (/__pycache__\/[^/]+\.pyc$/.test(file) && files.delete(file)) continue;
    const bytes = await readFile(path.join(root, file));
    const isText = isUtf8(bytes) && !bytes.includes(0);
    refuseIf(
      (!isText || staysBound(bytes.toString())) && `${file} is bound to its checkout's path`,
    );
    naming.push(file);
  }
  for (const [file, target] of links) {
    refuseIf(staysBound(target) && `${file} is bound to its checkout's path`);
  }
  return { tops, folders, files: [...files], links, naming, places };
}
