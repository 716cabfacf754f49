// Reads a makefile's rules and assignments as written. Nothing is expanded or run.
import path from 'node:path';
import type { MakeStatement } from '../../domain/verdicts/check.js';
import { listDir } from '../../store/files.js';
import { isFile, isInside, readText } from '../files.js';

/** In the order in which make looks for them. */
const MAKEFILE_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];

export interface Located extends MakeStatement {
  prerequisites: string[];
  /** Indexes into the file's `lines`. */
  at: number[];
}

export interface Makefile {
  file: string;
  /** Continued lines are one entry. */
  lines: string[];
  statements: Located[];
}

const MODIFIERS = String.raw`(?:(?:override|export|private)\s+)*`;
const ASSIGNMENT = new RegExp(
  String.raw`^\s*(?:[^:=#]+:\s*)??${MODIFIERS}([^\s:=#?+!]+)\s*(?::{1,3}|[?+!])?=`,
);
const DEFINE = new RegExp(String.raw`^\s*${MODIFIERS}define\s+([^\s:=?+]+)`);
const RULE = /^(([^:=#]+)::?([^;#]*))(?:;(.*))?/s;
const words = (text = '') => text.split(/[\s\\|]+/).filter(Boolean);

function parseMakefile(file: string, text: string): Makefile {
  const lines = text.replaceAll('\r\n', '\n').split(/(?<!\\)\n/);
  const statements: Located[] = [];
  const conditions: string[] = [];
  let open: { statement: Located; as: 'recipe' | 'define' } | undefined;
  /** Conditionals opened since the rule's line, which belong to its recipe if that goes on. */
  let between: number[] = [];

  const add = (kind: Located['kind'], names: string[], index: number, body: string): Located => {
    const when = [...conditions];
    const statement = { kind, file, names, when, head: '', body, prerequisites: [], at: [index] };
    statements.push(statement);
    return statement;
  };
  const extend = (statement: Located, indexes: number[]) => {
    statement.at.push(...indexes);
    statement.body = [statement.body, ...indexes.map((at) => lines[at])].filter(Boolean).join('\n');
  };

  for (const [index, line] of lines.entries()) {
    const keyword = /^ *(ifn?eq|ifn?def|else|endif)\b/.exec(line)?.[1];
    if (open?.as === 'define') {
      extend(open.statement, [index]);
      if (/^\s*endef\b/.test(line)) open = undefined;
    } else if (open && line.startsWith('\t')) {
      extend(open.statement, [...between.splice(0), index]);
    } else if (keyword) {
      if (keyword === 'endif') conditions.pop();
      else conditions.push(keyword === 'else' ? `${conditions.pop()}\n${line}` : line);
      const depth = conditions.length + (keyword === 'endif' ? 1 : 0);
      if (!open || depth <= open.statement.when.length) open = undefined;
      else if (keyword === 'endif' && between.every((at) => !/^ *if/.test(lines[at] ?? ''))) {
        extend(open.statement, [...between.splice(0), index]);
      } else between.push(index);
    } else if (!/^\s*(#|$)/.test(line)) {
      [open, between] = [undefined, []];
      const defined = DEFINE.exec(line)?.[1];
      const assigned = ASSIGNMENT.exec(line.split(';')[0] ?? '')?.[1];
      const [, head, targets, prerequisites, inline] = RULE.exec(line) ?? [];
      if (defined) open = { statement: add('variable', [defined], index, line), as: 'define' };
      else if (assigned) add('variable', [assigned], index, line);
      else if (head) {
        const rule = add('rule', words(targets), index, inline ? `\t${inline.trim()}` : '');
        Object.assign(rule, { head: head.trimEnd(), prerequisites: words(prerequisites) });
        open = { statement: rule, as: 'recipe' };
      }
    }
  }
  return { file, lines, statements };
}

/** A makefile and those that it includes by a literal name. */
export function readMakefiles(root: string, file: string): Makefile[] {
  const found = new Map<string, Makefile>();
  const visit = (name: string) => {
    if (found.has(name) || !isInside(root, name) || !isFile(root, name)) return;
    const makefile = parseMakefile(name, readText(root, name) ?? '');
    found.set(name, makefile);
    for (const line of makefile.lines) {
      const included = words(/^ *[-s]?include\s+(.*)/s.exec(line)?.[1]);
      for (const other of included) visit(path.join(path.dirname(file), other));
    }
  };
  visit(file);
  return [...found.values()];
}

/** The default makefiles in `dir`, first the one that make reads. Listed, as macOS ignores case. */
export function makefilesIn(root: string, dir: string): string[] {
  const names = listDir(path.join(root, dir, path.sep));
  return MAKEFILE_NAMES.filter((name) => names.includes(name)).map((name) => path.join(dir, name));
}

export function rulesFor(statements: Located[], target: string): Located[] {
  return statements.filter(({ kind, names }) => kind === 'rule' && names.includes(target));
}

export function prerequisitesOf(statements: Located[], target: string): string[] {
  return rulesFor(statements, target).flatMap((rule) => rule.prerequisites);
}
