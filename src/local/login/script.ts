// The script that a login runs. All that can change is in it, so that a unit is written only once.
import { existsSync } from 'node:fs';
import { inPackage } from '../../domain/package.js';
import { lines, shellWord } from '../../domain/text.js';
import { writeWhole } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { type LocalOptions, wantsWatchdog } from '../options.js';
import { minimalEnvironment } from '../process/daemon.js';
import { lastProgram } from '../server/server-program.js';

export const scriptOf = (home: Home) => home.path('services', 'login.sh');

export interface Start {
  home: Home;
  /** What the services get from any shell, which holds no secret. */
  env: LocalOptions['env'];
  node: string;
  cli: string;
  temporal?: string;
}

/** A program that an upgrade has removed is looked for on the PATH of that time. */
export function scriptText({ home, env, node, cli, temporal = '' }: Start): string {
  const kept = {
    ...minimalEnvironment(env),
    QUINTET_HOME: home.root,
    ...(env.XDG_CACHE_HOME && { XDG_CACHE_HOME: env.XDG_CACHE_HOME }),
    ...(!wantsWatchdog(env) && { QUINTET_WATCHDOG: 'off' }),
  };
  const settings = Object.entries(kept).map(([name, value]) => shellWord(`${name}=${value}`));
  return lines(
    '# Written by `quintet up --at-login`, and again for each new worker.',
    `exec >${shellWord(home.path('logs', 'login.log'))} 2>&1`,
    `node=${shellWord(node)} cli=${shellWord(cli)} temporal=${shellWord(temporal)}`,
    '[ -x "$node" ] || node=node',
    '[ -x "$temporal" ] || temporal=',
    'if [ -f "$cli" ]; then set -- "$node" "$cli"; else set -- quintet; fi',
    // Through a shell, because `env` takes a program whose path has a `=` for a setting.
    `exec /usr/bin/env -i ${settings.join(' ')} QUINTET_TEMPORAL_BIN="$temporal" /bin/sh -c 'exec "$@" up' quintet "$@"\n`,
  );
}

export function writeScript({ home, env }: LocalOptions): void {
  const programs = { node: process.execPath, cli: inPackage('bin/quintet.js') };
  // One that was found by itself is looked for again, and may then give way to the pinned one.
  const temporal = env.QUINTET_TEMPORAL_BIN && lastProgram(home);
  writeWhole(scriptOf(home), scriptText({ home, env, ...programs, temporal }));
}

/** The next login must start the build that has the runs now: an older one may not replay them. */
export function refreshScript(options: LocalOptions): void {
  if (existsSync(scriptOf(options.home))) writeScript(options);
}
