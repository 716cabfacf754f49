// Room on disk. A program that runs out of it may say anything, so Quintet checks the disk itself.
import { existsSync, statfsSync } from 'node:fs';
import bytes from 'bytes';
import { ancestry } from '../../checks/files.js';
import { LowDiskError } from '../../domain/errors.js';
import type { RunSpec } from '../../domain/run/spec.js';

/** A program that fails removes its drafts, so a full disk seldom has nothing left. */
const FULL_BELOW = { bytes: 2 ** 20, files: 100 };

/** For a write so large that removing it has made room. The second wording is git's. */
const SAYS_FULL = /no space left on device|out of diskspace/i;

export function requireRoomForCheckout(dir: string, { limits }: RunSpec): void {
  const disk = ancestry(dir).find((each) => existsSync(each)) ?? dir;
  const { bavail, bsize } = statfsSync(disk);
  const needed = limits.freeDiskBytes;
  if (bavail * bsize >= needed) return;
  throw new LowDiskError(
    `A checkout needs ${bytes.format(needed)} free (limits.freeDisk), and ${disk} has ${bytes.format(bavail * bsize)}.`,
    "`quintet close ID` removes an ended run's checkouts.",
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

const lowDisk = (where: string, failure: string) =>
  new LowDiskError('A disk is full.', `Make room for ${where}. (${failure})`);

/** The error to report in place of `failure`, when one of the folders is on a full disk. */
export function fullDisk(folders: string[], failure: string): LowDiskError | undefined {
  const full = [...new Set(folders)].filter(isFull);
  return full.length > 0 ? lowDisk(full.join(' and '), failure) : undefined;
}

/** The same for one of Quintet's own errors, whose message can be trusted. */
export function fullDiskBehind(folders: string[], said: string): LowDiskError | undefined {
  return (
    fullDisk(folders, said) ??
    (SAYS_FULL.test(said) ? lowDisk("Quintet's home and the repository", said) : undefined)
  );
}
