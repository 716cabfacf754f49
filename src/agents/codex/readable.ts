// Codex cannot allow reading inside a folder that it denies. So Quintet denies nothing there, and
// lists what may be read instead: the siblings of that folder, and of each folder above it.
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Environment } from '../../domain/environment.js';
import { type Rule, ruleFor } from '../../sandbox/policy.js';
import { realPath } from '../../store/files.js';

/** The sandbox makes the first two itself, and the third holds sockets. */
const LEFT_TO_CODEX = ['/dev', '/proc', '/run'];

/** Files in the temporary folders belong to other programs, and may vanish at any time. */
const TEMPORARY = /^(\/private)?(\/var)?\/tmp$/;
const IN_TEMPORARY = /^(\/private)?(\/var)?\/tmp\//;

function entriesOf(dir: string): string[] {
  try {
    return readdirSync(dir).map((name) => path.join(dir, name));
  } catch {
    return []; // Not this user's to list.
  }
}

function isFileOrFolder(file: string): boolean {
  try {
    const stat = statSync(file);
    return stat.isFile() || stat.isDirectory();
  } catch {
    return false;
  }
}

/** The same rules for a profile in which nothing can be read unless it is listed. */
export function asAllowList(rules: Rule[], env: Environment = {}): Rule[] {
  const named = Object.values(env)
    .flatMap((value) => value?.split(path.delimiter) ?? [])
    .filter((each) => path.isAbsolute(each))
    .map((each) => realPath(each));
  const home = realPath(env.HOME ?? '/root');
  // Codex's sandbox does not start if a listed entry has gone.
  const mayGo = (entry: string) =>
    IN_TEMPORARY.test(entry) &&
    !contains(home, entry) &&
    !named.some((each) => contains(entry, each));

  const leftOut = rules
    .filter(({ access }) => access === 'hide')
    .map((rule) => rule.path)
    .filter((dir) => rules.some((each) => each.access === 'read' && contains(dir, each.path)));
  const isAbove = (dir: string) => leftOut.some((each) => contains(dir, each));

  const beside = (dir: string): string[] =>
    entriesOf(dir).flatMap((entry) => {
      if (LEFT_TO_CODEX.includes(entry) || ruleFor(rules, entry).access === 'hide') return [];
      if (isAbove(entry)) return beside(entry);
      if (TEMPORARY.test(dir) || mayGo(entry)) return [];
      const real = realPath(entry);
      // A link must not be a second way to what is hidden.
      const isWayIn = isAbove(real) || ruleFor(rules, real).access === 'hide';
      return isFileOrFolder(entry) && !isWayIn && !/[*?[\]]/.test(entry) ? entry : [];
    });
  const listed = beside('/').map((file): Rule => ({ path: file, access: 'read' }));
  const own = rules.filter((rule) => !isAbove(rule.path));
  const all = [...listed, ...own].sort((one, other) => one.path.length - other.path.length);
  const needed: Rule[] = [];
  for (const rule of all) {
    const above = needed.findLast((each) => contains(each.path, rule.path));
    if ((above?.access ?? 'hide') !== rule.access) needed.push(rule);
  }
  return needed;
}
