// Having a home's services start at each login, and no longer.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { type Environment, runEnvironment } from '../../domain/environment.js';
import { InputError, QuintetError } from '../../domain/errors.js';
import { shellWord } from '../../domain/text.js';
import { askProgram, findOnPath } from '../../processes/programs.js';
import { writeWhole } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import type { LocalOptions } from '../options.js';
import { scriptOf, writeScript } from './script.js';
import { unitOf } from './units.js';

export interface AtLogin {
  /** The systemd unit or the launchd agent. Null when this home has none. */
  file: string | null;
  notes: string[];
}

const LINGER =
  'To keep it up while you are logged out, and start it at boot: loginctl enable-linger';

/** cron reads a `%` as the end of a line. */
const cronLine = (home: Home) =>
  `@reboot /bin/sh ${scriptOf(home).split('%').map(shellWord).join('\\%')}`;

const askSystemd = (env: Environment, ...args: string[]) =>
  askProgram('systemctl', ['--user', ...args], { env, timeout: 20_000 });

export function atLogin({ home, env }: LocalOptions): AtLogin {
  const { file } = unitOf(home, runEnvironment(env));
  if (!existsSync(file)) return { file: null, notes: [] };
  const lost = `${file} runs ${scriptOf(home)}, which is gone. Run: quintet up --at-login`;
  return { file, notes: existsSync(scriptOf(home)) ? [] : [lost] };
}

/** Call it when the services are up. Giving it again changes nothing. */
export async function startAtLogin(options: LocalOptions): Promise<AtLogin> {
  const { home } = options;
  const env = runEnvironment(options.env);
  if (/\p{Cc}/u.test(home.root)) {
    throw new InputError(
      "A unit cannot hold the control character in this home's path.",
      'Set QUINTET_HOME to a plainer path.',
    );
  }
  writeScript(options);
  const { file, text, link } = unitOf(home, env);
  const otherwise = `add this line with \`crontab -e\`:\n${cronLine(home)}`;
  if (link && !findOnPath('systemctl', env)) {
    throw new QuintetError(
      'Quintet is up, but this machine has no systemd.',
      `To start it at boot, ${otherwise}`,
    );
  }
  mkdirSync(path.dirname(link ?? file), { recursive: true });
  writeWhole(file, text);
  if (!link) return { file, notes: [] };

  // What `systemctl enable` does, which needs no systemd to be running now.
  rmSync(link, { force: true });
  symlinkSync(file, link);
  await askSystemd(env, 'daemon-reload');
  const state = await askSystemd(env, 'show', '--property=LoadState', path.basename(file));
  const doubt = `systemd has not confirmed it. If none runs for your user, as in a container, ${otherwise}`;
  return { file, notes: [state?.trim() === 'LoadState=loaded' ? LINGER : doubt] };
}

/** It leaves the services as they are. */
export async function stopStartingAtLogin({ home, env }: LocalOptions): Promise<AtLogin> {
  const { file, link } = unitOf(home, runEnvironment(env));
  const wasThere = existsSync(file);
  for (const each of [link ?? [], file, scriptOf(home)].flat()) rmSync(each, { force: true });
  if (link && wasThere) await askSystemd(runEnvironment(env), 'daemon-reload');
  return { file: null, notes: wasThere ? [`Removed ${file}`] : [] };
}
