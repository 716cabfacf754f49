// Everything that an install's result depends on.
import { hash } from 'node:crypto';
import { lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../../domain/environment.js';
import { findOnPath } from '../../../processes/programs.js';
import { isDependencyFile } from '../../../checks/dependencies.js';
import { ancestry, isFile, isInside, readText } from '../../../checks/files.js';
import type { Install, Installer } from './installer.js';
import { NODE_INSTALLERS } from './node.js';
import { UV } from './uv.js';

export const installerOf = (run: string) =>
  [...NODE_INSTALLERS, UV].find(({ command }) => command.test(run));

/** Thrown with the reason why a set-up has to run. */
export class NotReusable extends Error {}

export function refuseIf(why: string | false | undefined): void {
  if (why) throw new NotReusable(why);
}

/** These differ from one terminal to the next. `PATH` counts through the programs that it finds. */
const OF_THE_TERMINAL = [
  /^(PATH|_|SHLVL|COLUMNS|LINES|DISPLAY|STY|GPG_TTY|COLORTERM|TE?MP(DIR)?|SECURITYSESSIONID)$/,
  /^(TERM|TMUX|WINDOW|ZELLIJ|__MISE)/,
  /^(SSH|DBUS|VSCODE|KITTY|WEZTERM|ITERM|ALACRITTY|GNOME|KONSOLE|WT|FNM|STARSHIP|DIRENV|QUINTET)_/,
  /_(SESSION|SESSION_ID|PID|SOCK|SOCKET)$/,
];

export const isInstallInput = (file: string) =>
  isDependencyFile(file) || path.basename(file) === 'binding.gyp';

const contentOf = (file: string) => (isFile(file) ? hash('sha256', readFileSync(file)) : null);

/** Changes when the program is replaced. */
export function identityOf(program: string): string {
  const { size, ctimeMs } = statSync(program);
  return [realpathSync(program), size, ctimeMs].join();
}

/**
 * `tracked` are the checkout's files, and `shell` is the environment before it was pointed at the
 * checkout. The `facts` name no checkout, so they are equal wherever the install gives the same.
 */
export function inputsOf(
  installer: Installer,
  install: Install,
  tracked: string[],
  shell: Environment,
) {
  const { run, root, dir, env } = install;
  const settingsIn = (folders: string[]) =>
    folders.flatMap((folder) => installer.settings.map((name) => path.join(folder, name)));
  const own = settingsIn(ancestry(dir));
  const all = [...tracked.filter(isInstallInput), ...own, ...(installer.inputs?.(install) ?? [])];
  const files = [...new Set(all)].sort().filter((file) => {
    const stat = lstatSync(path.join(root, file), { throwIfNoEntry: false });
    refuseIf(stat?.isSymbolicLink() && `${file} is a link`);
    return stat?.isFile();
  });
  const outside = [...settingsIn(ancestry(path.dirname(root))), ...installer.userSettings(install)];
  const users = outside.filter((file) => isFile(file));

  const configuration = [...own.map((file) => path.join(root, file)), ...users]
    // Tools list words such as "pnpmfile" in their own manifests, and lockfiles list packages.
    .filter((file) => !/lock|shrinkwrap|package\.json/.test(path.basename(file)))
    .map((file) => readText(file) ?? '');
  refuseIf(installer.whyNot(install, configuration.join('\n'), files));

  const programs = installer.programs.map((name) => {
    const found = findOnPath(name, env);
    if (!found) throw new NotReusable(`${name} is not on PATH`);
    refuseIf(isInside(root, found) && `${name} is the checkout's own`);
    return identityOf(found);
  });
  const facts = {
    command: [run, dir, path.basename(root)],
    files: files.map((file) => [file, contentOf(path.join(root, file))]),
    users: users.map(contentOf),
    programs,
    variables: Object.entries(shell)
      .filter(([name]) => !OF_THE_TERMINAL.some((pattern) => pattern.test(name)))
      .map((entry) => entry.join('='))
      .sort(),
    machine: [process.platform, process.arch],
  };
  return { files, facts };
}
