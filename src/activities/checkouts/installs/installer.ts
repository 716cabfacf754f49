// What Quintet knows of a package manager's install: enough to tell when two give the same files.
import path from 'node:path';
import type { Environment } from '../../../domain/environment.js';
import { userFolders } from '../../../sandbox/needs/folders.js';

/** One command of a set-up, in one checkout. */
export interface Install {
  run: string;
  root: string;
  /** Where it runs, relative to `root`. */
  dir: string;
  env: Environment;
}

/** The file that a variable names, as the install would find it. */
export function fileNamed({ root, dir, env }: Install, name: string): string {
  const expanded = name.replace(/^~(?=\/)/, () => userFolders(env).home);
  return path.resolve(root, dir, expanded);
}

/** What an install has made. Paths are relative to the checkout. */
export interface Installed {
  files: string[];
  /** Where those links lead that leave what was made. */
  leadsTo: string[];
  /** The project's files that count as its inputs. */
  inputs: string[];
}

/** Each `why...` gives the reason why an install cannot be reused, or undefined if it can. */
export interface Installer {
  /** Matches the whole command, so one with an option that is not known here is simply run. */
  command: RegExp;
  programs: string[];
  /** The name of the folders that it fills. */
  folder: string;
  /** Names of files that it reads in its folder, or in any above. */
  settings: string[];
  userSettings(install: Install): string[];
  /** Further files of the project that it reads, besides the tracked dependency files. */
  inputs?(install: Install): string[];
  /** Commands whose answers are inputs too. Each prints a version, or a program's path. */
  questions(install: Install): string[];
  /** `settings` is the text of all its settings files, and `inputs` are the project's files that count. */
  whyNot(install: Install, settings: string, inputs: string[]): string | undefined;
  whyNotAfterAll(install: Install, installed: Installed): string | undefined;
  /**
   * The command that installs only what the lockfile fixes. It runs in a checkout that is then
   * thrown away, so this may edit files there.
   */
  withoutProject(install: Install): string;
  /** Commands that do the rest, which may read any file, and so run in every checkout. */
  forProject(install: Install): string[];
}
