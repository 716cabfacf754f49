// Follows a command through package scripts, makefiles and shell scripts to all that it runs.
import path from 'node:path';
import type { Pinned } from '../../domain/verdicts/check.js';
import { ancestry, isFile, isInside, readText } from '../files.js';
import { makefilesIn } from './makefile.js';
import { readManifest, workspaceManifests } from './manifest.js';
import { pinRecipes } from './recipes.js';
import { scriptSettings, SETTINGS_FILES } from './settings.js';
import { optionValue, simpleCommands, stepsOf } from './shell.js';

/** Steps that share one exit code. */
export interface Sequence {
  dir: string;
  steps: string[];
  afterFailure: 'may stop' | 'goes on';
}

export interface Trace {
  pinned: Pinned;
  /** Every simple command that was reached. */
  commands: string[][];
  sequences: Sequence[];
}

interface Tracing extends Trace {
  root: string;
  seen: Set<string>;
  goals: Map<string, string[]>;
}

const SCRIPT_RUNNER =
  /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna|--run|\$npm_execpath)$/;
const RUNS_SEVERAL = /^(run-[sp]|npm-run-all2?|concurrently)$/;
const GOES_ON = /^(run-p|concurrently|-[cp]|--continue-on-error|--parallel)$/;
const INTO_WORKSPACES =
  /^(-r|-w|-ws|-F|--(recursive|workspaces?|filter)(=.*)?|workspaces?|recursive|turbo|nx|lerna)$/;
const TAKES_A_COMMAND = /^(concurrently|cross-env-shell|(ba|z|da)?sh)$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|python3?|ruby|perl)$/;
const CONFIG_OPTIONS = ['-c', '--config', '-p', '--project', '-r', '--require', '--import'];

/** Script runners take names, globs (`lint:*`), prefixes (`npm:lint`) and, for pnpm, `/regex/`. */
function names(word: string, script: string): boolean {
  if (script === 'test' && /^(t|tst)$/.test(word)) return true;
  const name = word.replace(/^(npm|pnpm|yarn|bun):|^--targets?=/, '');
  const glob = name.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*');
  const pattern = /^\/(.+)\/$/.exec(name)?.[1] ?? `^${glob}$`;
  try {
    return /\w/.test(name) && new RegExp(pattern).test(script);
  } catch {
    return false;
  }
}

function followScripts(state: Tracing, words: string[], cwd: string): void {
  const { root, pinned } = state;
  const named = optionValue(words, ['--prefix', '--cwd', '--dir', '-C']) ?? '.';
  if (!isInside(root, path.join(cwd, named))) return;
  const dir = ancestry(path.join(cwd, named)).find((up) => isFile(root, up, 'package.json'));
  if (dir === undefined) return;
  const fansOut = words.some((word) => INTO_WORKSPACES.test(word));

  const members = fansOut ? workspaceManifests(root, dir) : [];
  for (const file of [path.join(dir, 'package.json'), ...members]) {
    const scripts = readManifest(root, file)?.scripts ?? {};
    const called = words.flatMap((word) =>
      Object.keys(scripts).filter((name) => names(word, name)),
    );
    const at = path.dirname(file);
    if (words.some((word) => RUNS_SEVERAL.test(word))) {
      const afterFailure = words.some((word) => GOES_ON.test(word)) ? 'goes on' : 'may stop';
      const steps = called.map((name) => `npm run ${name}`);
      state.sequences.push({ dir: at, steps, afterFailure });
    }
    for (const script of called) {
      const steps: string[] = [];
      for (const name of [`pre${script}`, script, `post${script}`]) {
        const text = scripts[name];
        if (text === undefined) continue;
        (pinned.scripts[file] ??= {})[name] = text;
        steps.push(...stepsOf(text));
        follow(state, text, at);
      }
      state.sequences.push({ dir: at, steps, afterFailure: 'may stop' });
    }
  }
  for (const file of ancestry(dir).flatMap((up) => SETTINGS_FILES.map((f) => path.join(up, f)))) {
    pinned.settings[file] = scriptSettings(readText(root, file) ?? '');
  }
}

function followMake(state: Tracing, args: string[], cwd: string): void {
  const folder = optionValue(args, ['-C', '--directory']);
  const named = optionValue(args, ['-f', '--file']);
  const dir = path.join(cwd, folder ?? '.');
  const file = named ? path.join(dir, named) : makefilesIn(state.root, dir)[0];
  if (!file || !isInside(state.root, file)) return;
  const goals = args.filter((word) => !/^-|=|^\d+$/.test(word) && ![folder, named].includes(word));
  const { pin, shell } = pinRecipes(state.root, file, goals);
  const allGoals = [...(state.goals.get(file) ?? []), ...pin.phony];
  state.goals.set(file, allGoals);
  state.pinned.makefiles[file] = pinRecipes(state.root, file, allGoals).pin;
  follow(state, shell, dir);
  if (!args.some((word) => /^(-k|--keep-going|-j\d*)$/.test(word))) return;
  for (const targets of [goals, ...Object.values(pin.targets)]) {
    const steps = targets.map((target) => `make ${named ? `-f ${named} ` : ''}${target}`);
    state.sequences.push({ dir, steps, afterFailure: 'goes on' });
  }
}

function followFiles(state: Tracing, words: string[], cwd: string): void {
  const [program, ...args] = words.filter((word) => !/^(-|\w+=|(exec|env|cross-env)$)/.test(word));
  const runsScript = INTERPRETER.test(program ?? '') && !words.includes('--test');
  const named = [
    program,
    runsScript ? args[0] : undefined,
    ...CONFIG_OPTIONS.map((option) => optionValue(words, [option])),
  ];
  for (const file of named.flatMap((word) => (word ? path.join(cwd, word) : []))) {
    if (!isInside(state.root, file) || !isFile(state.root, file)) continue;
    if (file.includes('node_modules/') || state.pinned.files.includes(file)) continue;
    state.pinned.files.push(file);
    const text = readText(state.root, file) ?? '';
    if (file.endsWith('.sh') || /^#!.*\b(ba|z|da)?sh\b/.test(text)) follow(state, text, cwd);
  }
}

function follow(state: Tracing, text: string, dir: string): void {
  if (state.seen.has(`${dir}\0${text}`)) return;
  state.seen.add(`${dir}\0${text}`);
  state.sequences.push({ dir, steps: stepsOf(text), afterFailure: 'may stop' });
  // A `cd` may be in a subshell or on a recipe line of its own, so earlier folders stay possible.
  const folders = [dir];
  for (const words of simpleCommands(text)) {
    state.commands.push(words);
    const programs = words.map((word) => path.basename(word));
    const make = programs.findIndex((program) => /^g?make$/.test(program));
    const next = path.join(folders.at(-1) ?? dir, words[1] ?? '');
    if (words[0] === 'cd' && isInside(state.root, next)) folders.push(next);
    for (const cwd of folders) {
      if (programs.some((program) => SCRIPT_RUNNER.test(program))) followScripts(state, words, cwd);
      if (make >= 0) followMake(state, words.slice(make + 1), cwd);
      if (programs.some((program) => TAKES_A_COMMAND.test(program))) {
        for (const word of words.filter((quoted) => quoted.includes(' '))) follow(state, word, cwd);
      }
      followFiles(state, words, cwd);
    }
  }
}

export function trace(root: string, dir: string, command: string): Trace {
  const pinned: Pinned = { scripts: {}, settings: {}, makefiles: {}, files: [] };
  const found: Trace = { pinned, commands: [], sequences: [] };
  follow({ ...found, root, seen: new Set(), goals: new Map() }, command, path.join(dir, '.'));
  return found;
}
