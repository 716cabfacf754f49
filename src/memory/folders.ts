// Saved entries: one Markdown file each, in a folder for the user and one for each project.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { leftOut, writtenText } from '../domain/written-text.js';
import { makePrivateDir, readJson, writeJson, writeWhole } from '../store/files.js';
import type { Home } from '../store/home.js';
import { ID, idFrom, MAX_MEMORY_CHARS, type MemoryEntry, type MemoryScope } from './entry.js';

export interface MemoryFolder {
  dir: string;
  scope: MemoryScope;
  repo?: string;
}

export type SavedEntry = MemoryEntry & { state: 'saved'; file: string };

const LABEL_FILE = '.project.json';

/** A folder's names, without the hidden ones that editors and file managers leave. */
export function namesIn(dir: string): string[] {
  const names = statSync(dir, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(dir) : [];
  return names.filter((name) => !name.startsWith('.')).sort();
}

export function userFolder(home: Home): MemoryFolder {
  return { dir: home.path('memory', 'user'), scope: 'user' };
}

export function projectFolder(home: Home, repo: string): MemoryFolder {
  const name = path.basename(repo.replace(/\/?\.git$/, ''));
  const slug = name.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 40);
  return {
    dir: home.path('memory', 'projects', `${slug}-${idFrom(repo)}`),
    scope: 'project',
    repo,
  };
}

export function projectFolders(home: Home): MemoryFolder[] {
  return namesIn(home.path('memory', 'projects')).map((name) => {
    const dir = home.path('memory', 'projects', name);
    const label = path.join(dir, LABEL_FILE);
    const repo = existsSync(label) ? readJson<{ repo: string }>(label)?.repo : undefined;
    return { dir, scope: 'project', repo };
  });
}

export function makeFolder({ dir, repo }: MemoryFolder): string {
  makePrivateDir(dir);
  const label = path.join(dir, LABEL_FILE);
  if (repo && !existsSync(label)) writeJson(label, { repo });
  return dir;
}

export function writeEntry(file: string, text: string): void {
  writeWhole(file, `${text}\n`);
}

function cut(text: string): string {
  if (text.length <= MAX_MEMORY_CHARS) return text;
  return `${text.slice(0, MAX_MEMORY_CHARS)}… [cut at ${MAX_MEMORY_CHARS} characters]`;
}

/** The text of each is undefined when it is not UTF-8. */
function filesIn(dir: string) {
  return namesIn(dir).flatMap((name) => {
    const file = path.join(dir, name);
    const stat = statSync(file, { throwIfNoEntry: false });
    if (path.extname(name).toLowerCase() !== '.md' || !stat?.isFile()) return [];
    return { name, file, changed: stat.mtimeMs, text: writtenText(readFileSync(file))?.trim() };
  });
}

/** Newest first. A file that a person named gets its id from that name and its folder. */
export function readFolder({ dir, scope, repo }: MemoryFolder): SavedEntry[] {
  return filesIn(dir)
    .sort((a, b) => b.changed - a.changed)
    .flatMap(({ name, file, text }): SavedEntry[] => {
      if (!text) return [];
      const stem = path.parse(name).name;
      const id = ID.test(stem) ? stem : idFrom(path.basename(dir), name);
      return [{ id, state: 'saved', scope, text: cut(text), ...(repo && { repo }), file }];
    });
}

/** A warning for each file that was meant as an entry, and is none. */
export function warningsFor({ dir }: MemoryFolder): string[] {
  const misnamed = namesIn(dir).filter((name) => /\.(txt|markdown)$/i.test(name));
  return [
    ...filesIn(dir).flatMap(({ file, text }) => (text === undefined ? leftOut(file) : [])),
    ...misnamed.map((name) => leftOut(path.join(dir, name), 'its name must end in .md')),
  ];
}
