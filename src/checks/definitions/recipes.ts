// Which parts of a makefile a goal depends on, and putting them back.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { MakeStatement, PinnedMakefile } from '../../domain/verdicts/check.js';
import { type Located, prerequisitesOf, readMakefiles, rulesFor } from './makefile.js';
import { simpleCommands } from './shell.js';

const HOW_RECIPES_RUN = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', 'MAKE', '.DEFAULT_GOAL'];
const IGNORES_FAILURE = ['.IGNORE', '.ONESHELL'];
const VARIABLE = /\$[({]([\w.]+)[)}]/g;

/** Without make's prefixes, which the shell never sees. */
const asShell = (recipe: string) => recipe.replace(/^\t[\s@+-]*/gm, '');

function isPinned(statement: MakeStatement, pin: Omit<PinnedMakefile, 'statements'>): boolean {
  const { kind, names, body } = statement;
  if (kind === 'variable') return names.some((name) => pin.variables.includes(name));
  return names.some(
    (name) => IGNORES_FAILURE.includes(name) || (body !== '' && Object.hasOwn(pin.targets, name)),
  );
}

/** What to pin for `goals` (none: the default one), and the shell text that they run. */
export function pinRecipes(root: string, file: string, goals: string[]) {
  const all = readMakefiles(root, file).flatMap((makefile) => makefile.statements);
  const declaredPhony = prerequisitesOf(all, '.PHONY');
  const recipeOf = (target: string) =>
    rulesFor(all, target)
      .map((rule) => asShell(rule.body))
      .join('\n');
  // A rule that builds a file is part of the source: it must follow when files are added.
  const isCommand = (target: string) =>
    rulesFor(all, target).length > 0 &&
    (declaredPhony.includes(target) ||
      !(/[./]/.test(target) || ['$@', `-o ${target}`].some((s) => recipeOf(target).includes(s))));

  const first = all.find(({ kind, names }) => kind === 'rule' && /^[^.%]/.test(names[0] ?? ''));
  const wanted = goals.length > 0 ? goals : (first?.names.slice(0, 1) ?? []);
  const targets: PinnedMakefile['targets'] = {};
  /** In the order in which make runs them. */
  const reach = (target: string): string[] => {
    if (Object.hasOwn(targets, target)) return [];
    targets[target] = prerequisitesOf(all, target).filter(isCommand);
    return [...targets[target].flatMap(reach), target];
  };
  const reached = wanted.filter((goal) => rulesFor(all, goal).length > 0).flatMap(reach);

  const shell = reached.map(recipeOf).join('\n');
  const programs = simpleCommands(shell).map((words) => words.find((word) => !word.includes('=')));
  const used = [...programs.join(' ').matchAll(VARIABLE)].map(([, name = '']) => name);
  const pin = {
    targets,
    phony: reached.filter((name) => wanted.includes(name) || declaredPhony.includes(name)),
    variables: [...new Set([...HOW_RECIPES_RUN, ...used])],
  };
  const statements = all
    .filter((statement) => isPinned(statement, pin))
    .map(({ at: _at, prerequisites: _prerequisites, ...statement }) => statement);
  const valueOf = (name: string) =>
    statements.find(({ names }) => names[0] === name)?.body.replace(/^[^=]*=/, '') ?? name;
  return {
    pin: { ...pin, statements },
    shell: shell.replace(VARIABLE, (_, name: string) => (name === 'MAKE' ? 'make' : valueOf(name))),
  };
}

function written({ when, head, body }: MakeStatement): string {
  return [...when, head, body, ...when.map(() => 'endif')].filter(Boolean).join('\n');
}

/** The rules that give the pinned targets back their prerequisites and keep them phony. */
function lostPrerequisites(dir: string, current: Located[], pin: PinnedMakefile): string[] {
  const shadowed = pin.phony.filter((target) => existsSync(path.join(dir, target)));
  return Object.entries({ ...pin.targets, '.PHONY': shadowed }).flatMap(([target, needs]) => {
    const lost = needs.filter((name) => !prerequisitesOf(current, target).includes(name));
    return lost.length > 0 ? `${target}: ${lost.join(' ')}` : [];
  });
}

/** The new text of each makefile in which something pinned differs. */
export function withRecipes(root: string, file: string, pin: PinnedMakefile): Map<string, string> {
  const makefiles = readMakefiles(root, file);
  const missing = new Set(pin.statements);
  const edited = new Map<string, (string | undefined)[]>();

  for (const { file: name, lines, statements } of makefiles) {
    for (const now of statements.filter((statement) => isPinned(statement, pin))) {
      const base = [...missing].find((old) =>
        isDeepStrictEqual([old.kind, old.names, old.when], [now.kind, now.names, now.when]),
      );
      if (base) missing.delete(base);
      if (base?.body === now.body) continue;
      const text = edited.get(name) ?? [...lines];
      const head = now.names.some((target) => IGNORES_FAILURE.includes(target)) ? '' : now.head;
      const replacement = [head, base?.body].filter(Boolean).join('\n');
      for (const at of now.at) text[at] = at === now.at[0] ? replacement : undefined;
      edited.set(name, text);
    }
  }

  const [main] = makefiles;
  const current = makefiles.flatMap((makefile) => makefile.statements);
  const added = [
    ...[...missing].map(written),
    ...lostPrerequisites(path.join(root, path.dirname(file)), current, pin),
  ];
  if (main && added.length > 0) {
    edited.set(file, [...(edited.get(file) ?? main.lines), ...added, '']);
  }
  return new Map(
    [...edited].map(([name, lines]) => [name, lines.filter((l) => l !== undefined).join('\n')]),
  );
}
