// An npm package that is too large to install for everyone, and is downloaded when it is first needed.
import { createHash } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Environment } from '../../domain/environment.js';
import { messageOf, QuintetError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text.js';
import { execProgram, findOnPath } from '../../processes/programs.js';
import { downloadCache } from '../../store/download-cache.js';

export interface Pin {
  name: string;
  version: string;
  /** Of its tarball, as package-lock.json has it. */
  integrity: string;
}

export interface Downloading {
  env: Environment;
  onProgress?: (text: string) => void;
}

const TIMEOUT_MS = 15 * 60_000;
const STAGING = 'downloading-';

/** The roles of a run start together, and share one download. */
const underWay = new Map<string, Promise<void>>();

const remove = (dir: string) => rmSync(dir, { recursive: true, force: true });

/** Its folder in node_modules, as in a clone or the Docker image. Another version does not count. */
function installedPackage({ name, version }: Pin): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  return folders
    .map((folder) => path.join(folder, name))
    .find((dir) => {
      const manifest = path.join(dir, 'package.json');
      if (!existsSync(manifest)) return false;
      return (JSON.parse(readFileSync(manifest, 'utf8')) as Partial<Pin>).version === version;
    });
}

/** The folder that the package is in, or that `ensurePackage` will put it in. */
export const packageFolder = (pin: Pin, env: Environment) =>
  installedPackage(pin) ??
  path.join(downloadCache(env), `${path.basename(pin.name)}-${pin.version}`);

/** npm knows the user's registry, proxy and login. It runs none of the package's scripts. */
async function download({ name, version, integrity }: Pin, staging: string, env: Environment) {
  const npm = findOnPath('npm', env);
  if (!npm) throw new Error('npm is not on PATH');
  const flags = ['--ignore-scripts', '--loglevel=error', `--cache=${path.join(staging, 'cache')}`];
  const options = { env, cwd: staging, timeout: TIMEOUT_MS };
  await execProgram(npm, ['pack', `${name}@${version}`, '--pack-destination=.', ...flags], options);

  const file = path.join(staging, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
  const hash = createHash('sha512');
  await pipeline(createReadStream(file), hash);
  const actual = `sha512-${hash.digest('base64')}`;
  if (actual !== integrity) throw new Error(`its checksum is ${actual}, not ${integrity}`);

  const unpacked = path.join(staging, 'package');
  mkdirSync(unpacked);
  const { extract } = await import('tar');
  await extract({ file, cwd: unpacked, strip: 1, strict: true, preserveOwner: false });
  return unpacked;
}

/** What a killed download has left. A younger one may be another process's. */
function removeAbandoned(cache: string): void {
  for (const name of readdirSync(cache).filter((each) => each.startsWith(STAGING))) {
    const changed = statSync(path.join(cache, name), { throwIfNoEntry: false })?.mtimeMs;
    if (changed && Date.now() - changed > 2 * TIMEOUT_MS) remove(path.join(cache, name));
  }
}

/** It enters the cache by one rename, so a folder that is there is whole and was checked. */
async function install(pin: Pin, dir: string, { env, onProgress }: Downloading): Promise<void> {
  const [spec, cache] = [`${pin.name}@${pin.version}`, path.dirname(dir)];
  onProgress?.(`Downloading ${spec} with npm, once, into ${cache}`);
  let staging: string | undefined;
  try {
    mkdirSync(cache, { recursive: true });
    removeAbandoned(cache);
    staging = mkdtempSync(path.join(cache, STAGING));
    renameSync(await download(pin, staging, env), dir);
  } catch (error) {
    // Another process was first.
    if (existsSync(dir)) return;
    const why = (error as { stderr?: string }).stderr || messageOf(error);
    throw new QuintetError(
      `Quintet could not download ${spec}: ${oneLine(why, 500)}`,
      `Check that npm reaches your registry, and try again. Or install it beside Quintet: npm install --global ${spec}`,
    );
  } finally {
    if (staging) remove(staging);
  }
}

/** Resolves to the package's folder. */
export async function ensurePackage(pin: Pin, how: Downloading): Promise<string> {
  const dir = packageFolder(pin, how.env);
  if (existsSync(dir)) return dir;
  const work = underWay.get(dir) ?? install(pin, dir, how).finally(() => underWay.delete(dir));
  underWay.set(dir, work);
  await work;
  return dir;
}
