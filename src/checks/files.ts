import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { inPackage } from '../domain/package.js';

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

/** A folder and those above it, nearest first, ending with the root. */
export function ancestry(dir: string): string[] {
  const parent = path.dirname(dir);
  return parent === dir ? [dir] : [dir, ...ancestry(parent)];
}

export function builtProbe(name: string): string {
  return inPackage(`dist/checks/probes/${name}`);
}
