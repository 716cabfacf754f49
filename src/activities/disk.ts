// Room on disk. A program that runs out of it may say anything, so the disk itself is asked.
import { existsSync, statfsSync } from 'node:fs';
import os from 'node:os';
import bytes from 'bytes';
import { LowDiskError } from '../domain/errors.js';
import type { RunSpec } from '../domain/spec.js';
import type { Home } from '../store/home.js';

/** A program that fails removes its drafts, so a full disk seldom has nothing left. */
const FULL_BELOW = { bytes: 2 ** 20, files: 100 };

/** For a write so large that removing it has made room. The second wording is git's. */
const SAYS_FULL = /no space left on device|out of diskspace/i;

export function requireRoomForCheckout(home: Home, { limits }: RunSpec): void {
  const { bavail, bsize } = statfsSync(home.root);
  const needed = limits.freeDiskBytes;
  if (bavail * bsize >= needed) return;
  throw new LowDiskError(
    `A checkout needs ${bytes.format(needed)} free (limits.freeDisk), and ${home.root} has ${bytes.format(bavail * bsize)}. \`quintet close ID\` removes an ended run's checkouts.`,
  );
}

function isFull(dir: string): boolean {
  if (!existsSync(dir)) return false;
  const { blocks, bavail, bsize, files, ffree } = statfsSync(dir);
  // A file system that keeps no count gives a total of zero.
  return (
    (blocks > 0 && bavail * bsize < FULL_BELOW.bytes) || (files > 0 && ffree < FULL_BELOW.files)
  );
}

const placesOf = (home: Home, { repo }: RunSpec) => [
  home.root,
  home.locate(repo).gitDir,
  os.tmpdir(),
];

const lowDisk = (where: string, failure: string) =>
  new LowDiskError(`A disk is full. Make room for ${where}. (${failure})`);

/** The error to report in place of `failure`, when a disk that the run writes to is full. */
export function fullDisk(home: Home, spec: RunSpec, failure: string): LowDiskError | undefined {
  const full = placesOf(home, spec).filter(isFull);
  return full.length > 0 ? lowDisk(full.join(' and '), failure) : undefined;
}

/** The same for one of Quintet's own errors, whose words can be believed. */
export function fullDiskBehind(home: Home, spec: RunSpec, said: string): LowDiskError | undefined {
  return (
    fullDisk(home, spec, said) ??
    (SAYS_FULL.test(said) ? lowDisk(`${home.root} and the repository`, said) : undefined)
  );
}
