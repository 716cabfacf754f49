// Finds the Temporal CLI, and installs one in a cache shared by all homes when there is none.
import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { InputError, messageOf, QuintetError } from '../../domain/errors.js';
import { execProgram } from '../../processes/programs.js';
import { downloadCache } from '../../store/download-cache.js';
import { withLock } from '../process/lock.js';
import type { LocalOptions } from '../options.js';
import { askTemporal } from './temporal-facts.js';
import { DOWNLOAD_TIMEOUT_MS, downloadRelease, PINNED, type Release } from './temporal-release.js';

type Env = LocalOptions['env'];

export interface FindOptions extends Pick<LocalOptions, 'env' | 'onProgress'> {
  /** Its URL defaults to QUINTET_TEMPORAL_MIRROR when that is set. */
  release?: Release;
}

interface Source {
  name: string;
  install: (prefix: string) => Promise<unknown>;
}

const STAGING = 'installing-';
const SHOWN_REASON_CHARS = 600;

function executable(name: string, env: Env): string | undefined {
  // `which` would fall back on this process's PATH.
  if (!env.PATH && !name.includes('/')) return undefined;
  const found = which.sync(name, { path: env.PATH, nothrow: true });
  return found ? path.resolve(found) : undefined;
}

const prefixOf = (env: Env) => path.join(downloadCache(env), `temporal-${PINNED.cli}`);
const binaryIn = (prefix: string) => path.join(prefix, 'bin', 'temporal');
const cached = (env: Env) => executable(binaryIn(prefixOf(env)), env);

/** The CLI that is there already. Undefined also when QUINTET_TEMPORAL_BIN names none. */
export function locateTemporal(env: Env): string | undefined {
  if (env.QUINTET_TEMPORAL_BIN) return executable(env.QUINTET_TEMPORAL_BIN, env);
  return executable('temporal', env) ?? cached(env);
}

export async function findTemporal(options: FindOptions): Promise<string> {
  const found = locateTemporal(options.env);
  if (found) return found;
  const named = options.env.QUINTET_TEMPORAL_BIN;
  if (!named) return pinnedTemporal(options);
  throw new InputError(
    `QUINTET_TEMPORAL_BIN is ${named}, which is not an executable file.`,
    'Point it at the Temporal CLI, or unset it.',
  );
}

function sourcesOf({ env, release }: FindOptions): Source[] {
  const fromConda = ['micromamba', 'mamba', 'conda'].flatMap((name): Source[] => {
    const program = executable(name, env);
    if (!program) return [];
    const what = ['--override-channels', '--channel=conda-forge', `temporalio-cli=${PINNED.cli}`];
    const install = (prefix: string) =>
      execProgram(program, ['create', '--yes', '--quiet', '--prefix', prefix, ...what], {
        env,
        timeout: DOWNLOAD_TIMEOUT_MS,
      });
    return [{ name: `conda-forge, with ${name}`, install }];
  });
  const mirror = env.QUINTET_TEMPORAL_MIRROR || undefined;
  const install = (prefix: string) => downloadRelease(prefix, { url: mirror, ...release }, env);
  return [...fromConda, { name: 'the official release', install }];
}

function reasonOf(error: unknown): string {
  // fetch says only "fetch failed", and keeps the reason in its cause.
  const cause = (error as { cause?: unknown }).cause ?? error;
  return messageOf(cause).trim().replace(/\s+/g, ' ').slice(-SHOWN_REASON_CHARS);
}

/** The pinned version, from the cache. An install enters it by one rename, once it has run. */
export async function pinnedTemporal(options: FindOptions): Promise<string> {
  const { env, onProgress } = options;
  const cache = downloadCache(env);
  const remove = (dir: string) => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });

  async function install(): Promise<string> {
    for (const name of readdirSync(cache)) {
      if (name.startsWith(STAGING)) remove(path.join(cache, name));
    }
    const tried = [`PATH and ${cache}: not there`];
    for (const source of sourcesOf(options)) {
      onProgress?.(`Installing the Temporal CLI ${PINNED.cli} from ${source.name}`);
      const staging = path.join(cache, STAGING + randomUUID());
      try {
        await source.install(staging);
        await askTemporal(binaryIn(staging), env);
        remove(prefixOf(env));
        renameSync(staging, prefixOf(env));
        return binaryIn(prefixOf(env));
      } catch (error) {
        tried.push(`${source.name}: ${reasonOf(error)}`);
        remove(staging);
      }
    }
    throw new QuintetError(
      [
        `Quintet needs the Temporal CLI ${PINNED.cli} and could not install it. It tried:`,
        ...tried.map((attempt) => `  - ${attempt}`),
      ].join('\n'),
      'Install it (`brew install temporal`, or see https://docs.temporal.io/cli), then put it on PATH or set QUINTET_TEMPORAL_BIN to it.',
    );
  }

  const onWait = (pid: number) =>
    onProgress?.(`Waiting for process ${pid}, which is installing the Temporal CLI`);
  return (
    cached(env) ?? withLock(path.join(cache, 'lock'), async () => cached(env) ?? install(), onWait)
  );
}
