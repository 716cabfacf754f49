// Decides on each tool call. Claude Code's permission rules cannot do this alone: they are merged
// with the user's own, which may allow anything, and they read a folder's name as a pattern.
import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Access } from '../../domain/run/turns/role.js';
import { readsHistory } from './git-command.js';
import { type Rule, ruleFor } from '../../sandbox/policy.js';

export type ToolInput = Record<string, unknown>;

export interface Scope {
  /** Its real path. */
  checkout: string;
  rules: Rule[];
  access: Access;
  sandboxed: boolean;
}

export type Ruling =
  | { type: 'allow'; input: ToolInput }
  | { type: 'deny'; reason: string }
  /** Left to Claude Code, which allows its own files and what the user's settings do. */
  | { type: 'pass' };

export const GIT_ONLY =
  'The shell runs only git log, git show, git diff and git blame: one command at a time, with ' +
  'relative paths, and no pipes, redirections, variables or unquoted patterns.';

export function toolsFor(access: Access): string[] {
  return ['Read', 'Grep', 'Glob', 'Bash', ...(access === 'write' ? ['Edit', 'Write'] : [])];
}

/** `cwd` is where the agent's shell stands, which relative paths start from. */
export function rule(tool: string, input: ToolInput, cwd: string, scope: Scope): Ruling {
  const onPath = (field: string, judge: (real: string) => Ruling | 'allow'): Ruling => {
    const given = input[field];
    const file = path.resolve(cwd, typeof given === 'string' ? given.trim() : '.');
    const real = realPathOf(file);
    if (real === undefined) return deny(`${file} cannot be followed to a file.`);
    const ruling = judge(real);
    // The tool gets the path that was judged, so it cannot read the original in another way.
    return ruling === 'allow' ? { type: 'allow', input: { ...input, [field]: file } } : ruling;
  };

  switch (tool) {
    case 'Bash':
      return scope.access === 'write' || scope.sandboxed || readsHistory(String(input.command))
        ? { type: 'allow', input }
        : deny(GIT_ONLY);
    case 'Edit':
    case 'Write':
      return onPath('file_path', (real) => judgeWrite(real, scope));
    case 'Read':
      return onPath('file_path', (real) => judgeRead(real, scope));
    case 'Grep':
      return onPath('path', (real) => judgeRead(real, scope));
    case 'Glob': {
      const start = startOf(String(input.pattern).trim());
      const ruling = start === undefined ? undefined : rule('Grep', { path: start }, cwd, scope);
      return ruling?.type === 'deny' ? ruling : onPath('path', (real) => judgeRead(real, scope));
    }
    default:
      return { type: 'pass' };
  }
}

/** Where an absolute pattern is searched from, whatever `path` says. */
function startOf(pattern: string): string | undefined {
  return path.isAbsolute(pattern) ? path.dirname(pattern.replace(/[*?[{].*/s, '*')) : undefined;
}

function judgeWrite(file: string, { checkout, access }: Scope): Ruling | 'allow' {
  if (access === 'read') return deny('This role only reads.');
  if (!contains(checkout, file)) return deny(`Only files in ${checkout} can be changed.`);
  const inGit = path.relative(checkout, file).toLowerCase().split(path.sep).includes('.git');
  return inGit ? deny("Git's own files cannot be changed.") : 'allow';
}

function judgeRead(file: string, { checkout, rules }: Scope): Ruling | 'allow' {
  // Where Claude Code saves a long output. It allows those of this conversation itself.
  if (/\/projects\/.*\/tool-results\//.test(file) && !contains(checkout, file)) {
    return { type: 'pass' };
  }
  // Without regard to case, as macOS opens files.
  const lower = rules.map((each) => ({ ...each, path: each.path.toLowerCase() }));
  const given = file.toLowerCase();
  const own = ruleFor(lower, given);
  // A search goes into every folder below.
  const holdsHidden = lower.some((each) => each.access === 'hide' && contains(given, each.path));
  if (own.access === 'hide' || holdsHidden) {
    return deny(
      "The sandbox hides credentials and Quintet's own files. Name the checkout, or a file you were given.",
    );
  }
  return contains(checkout, file) || ruleFor(rules, file).path !== '/' ? 'allow' : { type: 'pass' };
}

function deny(reason: string): Ruling {
  return { type: 'deny', reason };
}

/** Follows links in a path whose end may not exist yet. Undefined for a link that leads nowhere. */
function realPathOf(file: string): string | undefined {
  try {
    if (lstatSync(file, { throwIfNoEntry: false })) return realpathSync(file);
  } catch {
    return undefined;
  }
  const parent = realPathOf(path.dirname(file));
  return parent && path.join(parent, path.basename(file));
}
