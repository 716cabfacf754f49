// What Quintet knows of a package manager's install: enough to tell when two give the same files.
import type { Environment } from '../../../domain/environment.js';

/** One command of a set-up, in one checkout. */
export interface Install {
  run: string;
  root: string;
  /** Where it runs, relative to `root`. */
  dir: string;
  env: Environment;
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
  userSettings(env: Environment): string[];
  /** Further files of the project that it reads, besides the tracked dependency files. */
  inputs?(install: Install): string[];
  /** Commands whose answers are inputs too. Each prints a version, or a program's path. */
  questions(install: Install): string[];
  /** `settings` is the text of all its settings files. */
  whyNot(install: Install, settings: string): string | undefined;
  whyNotAfterAll(install: Install, installed: Installed): string | undefined;
  /**
   * The command that installs only what the lockfile fixes. It runs in a checkout that is then
   * thrown away, so this may edit files there.
   */
  withoutProject(install: Install): string;
  /** Commands that do the rest, which may read any file, and so run in every checkout. */
  forProject(install: Install): string[];
}
