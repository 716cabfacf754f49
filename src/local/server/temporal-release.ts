// The official Temporal CLI release that Quintet is tested with.
import { hash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { timeLimit } from '../../domain/time-limit.js';
import { fetchIn } from '../../network/fetch.js';
import type { LocalOptions } from '../options.js';

export const PINNED = { cli: '1.7.0', server: '1.31.0' };

const RELEASE_URL = `https://github.com/temporalio/cli/releases/download/v${PINNED.cli}`;

const SHA256: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};

const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

export const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

export interface Release {
  /** The folder that holds the archives. Default: the release on GitHub. */
  url?: string;
  /** Of this platform's archive. Default: the pinned one, whatever the URL. */
  sha256?: string;
}

/** Leaves the CLI at `bin/temporal` under `prefix`. Nothing is written before it is verified. */
export async function downloadRelease(
  prefix: string,
  { url = RELEASE_URL, sha256 = SHA256[PLATFORM] }: Release,
  env: LocalOptions['env'],
): Promise<void> {
  if (!sha256) throw new Error(`there is none for ${PLATFORM}`);
  const name = `temporal_cli_${PINNED.cli}_${PLATFORM}.tar.gz`;
  const source = `${url.replace(/\/$/, '')}/${name}`;
  const fetch = await fetchIn(env);
  const response = await fetch(source, { signal: timeLimit(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`${source} answered ${response.status}`);
  }

  const bytes = new Uint8Array(await response.arrayBuffer());
  const actual = hash('sha256', bytes);
  if (actual !== sha256) throw new Error(`${source} has checksum ${actual}, not ${sha256}`);

  const bin = path.join(prefix, 'bin');
  const archive = path.join(prefix, name);
  mkdirSync(bin, { recursive: true });
  writeFileSync(archive, bytes);
  const { extract } = await import('tar');
  await extract({ file: archive, cwd: bin, strict: true, preserveOwner: false }, ['temporal']);
  rmSync(archive);
}
