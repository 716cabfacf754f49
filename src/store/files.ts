import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { codeOf } from '../domain/errors.js';

export const makePrivateDir = (dir: string) => fs.mkdirSync(dir, { recursive: true, mode: 0o700 });

/** A folder that is not there has no names. */
export const listDir = (dir: string) => (fs.existsSync(dir) ? fs.readdirSync(dir) : []);

/** Gives `use` a new private folder, and removes it afterwards. */
export async function withTemporaryDir<T>(name: string, use: (dir: string) => Promise<T>) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), `quintet-${name}-`));
  try {
    return await use(dir);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

/** Follows the links in a path whose end may not exist. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

export function mayAccess(file: string, mode: 'W_OK' | 'X_OK'): boolean {
  try {
    fs.accessSync(file, fs.constants[mode]);
    return true;
  } catch {
    return false;
  }
}

const ANY_WRITE_BIT = 0o222;

/** Empty and read-only: what a sandbox mounts over, to protect a name that no file has. */
export const isStandIn = (stat: fs.Stats) =>
  stat.isFile() && stat.size === 0 && (stat.mode & ANY_WRITE_BIT) === 0;

/** In bytes. A file that is not there has none. */
export function sizeOf(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

export const textOrEmpty = (file: string) =>
  fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';

/** Reads a JSON file that Quintet wrote. Undefined when there is none. */
export function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as T;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Writes whole or not at all, readable by the user alone. Not with write-file-atomic, which takes a
 * short write on a nearly full disk for a whole one.
 */
export function writeWhole(file: string, text: string): void {
  const target = fs.existsSync(file) ? fs.realpathSync(file) : file;
  const draft = `${target}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, text, { mode: 0o600, flush: true });
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

export function writeJson(file: string, value: unknown): void {
  makePrivateDir(path.dirname(file));
  writeWhole(file, JSON.stringify(value));
}

/**
 * Removes whatever is neither a folder nor a file on the way from `root` to `name`. A confined
 * process may have left a link there, to have Quintet write where it cannot.
 */
export function cutLinks(root: string, name: string): void {
  let at = root;
  for (const part of name.split(path.sep)) {
    const stat = fs.lstatSync((at = path.join(at, part)), { throwIfNoEntry: false });
    if (stat?.isDirectory()) continue;
    if (stat && !stat.isFile()) fs.rmSync(at);
    return;
  }
}
