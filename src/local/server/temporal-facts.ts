import { messageOf, QuintetError } from '../../domain/errors.js';
import { execProgram } from '../../processes/programs.js';
import { minimalEnvironment } from '../process/daemon.js';
import type { LocalOptions } from '../options.js';

export interface TemporalFacts {
  /** Of the server inside. The CLI's own version is 0.0.0-DEV in conda-forge's build. */
  serverVersion: string;
  /** Flags that keep its UI off the network, which only later versions need or accept. */
  quietFlags: string[];
}

const QUIET_FLAGS = ['--ui-disable-news-fetch'];
const TIMEOUT_MS = 60_000;

/** Asks a Temporal CLI about itself, and refuses any other program. */
export async function askTemporal(file: string, env: LocalOptions['env']): Promise<TemporalFacts> {
  const refusal = (why: string) =>
    new QuintetError(
      `${file} is not a working Temporal CLI: ${why}.`,
      'Set QUINTET_TEMPORAL_BIN to one that is.',
    );
  const ask = (...args: string[]) =>
    execProgram(file, args, { env: minimalEnvironment(env), timeout: TIMEOUT_MS }).then(
      ({ stdout }) => stdout,
      (error: unknown) => Promise.reject(refusal(messageOf(error).trim())),
    );

  const serverVersion = /\bServer (\d+\.\d+\.\d+)/i.exec(await ask('--version'))?.[1];
  if (!serverVersion) throw refusal('`--version` names no server version');
  const help = await ask('server', 'start-dev', '--help');
  return { serverVersion, quietFlags: QUIET_FLAGS.filter((flag) => help.includes(flag)) };
}
