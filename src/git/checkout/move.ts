import { cpSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';

/** Moves a file or a folder in the place of `to`, which may be on another disk. Returns `to`. */
export function move(from: string, to: string): string {
  rmSync(to, { recursive: true, force: true });
  mkdirSync(path.dirname(to), { recursive: true });
  const diskOf = (file: string) => statSync(path.dirname(file)).dev;
  if (diskOf(from) === diskOf(to)) renameSync(from, to);
  else cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  rmSync(from, { recursive: true, force: true });
  return to;
}
