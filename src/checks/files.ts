import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';

/** Words of a command are tried as paths, so any failure to look means that there is no file. */
export function isFile(...parts: string[]): boolean {
  try {
    return statSync(path.join(...parts)).isFile();
  } catch {
    return false;
  }
}

/** A file's text without its BOM, or undefined when there is no such file. */
export function readText(...parts: string[]): string | undefined {
  if (!isFile(...parts)) return undefined;
  return new TextDecoder().decode(readFileSync(path.join(...parts)));
}

export function isInside(root: string, file: string): boolean {
  return path.relative(root, path.resolve(root, file)).split(path.sep)[0] !== '..';
}

/** Whether a path is still inside once its links are followed. Its end need not exist. */
export function leadsInside(root: string, file: string): boolean {
  if (existsSync(file)) return isInside(realpathSync(root), realpathSync(file));
  const parent = path.dirname(file);
  if (!leadsInside(root, parent)) return false;
  return isFile(parent) || !lstatSync(file, { throwIfNoEntry: false });
}

/** A folder and those above it, nearest first, ending with the root. */
export function ancestry(dir: string): string[] {
  const parent = path.dirname(dir);
  return parent === dir ? [dir] : [dir, ...ancestry(parent)];
}
