// Attachments are blobs under a ref of the run's, so they go wherever its checkpoints go.
import { rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Attachment } from '../domain/run/turns/attachments.js';
import type { RunSpec } from '../domain/run/spec.js';
import { withTemporaryDir } from '../store/files.js';
import { type Git, lines } from './git.js';
import { type Repository, runRef } from './repository.js';

/** Through a file, because git's input here is text. */
export async function storeBytes(git: Git, content: Buffer): Promise<string> {
  return withTemporaryDir('attachment', async (dir) => {
    await writeFile(path.join(dir, 'content'), content);
    return git(['hash-object', '-w', '--no-filters', path.join(dir, 'content')]);
  });
}

/** Gives the ref that keeps them, if there are any. */
export async function keepAttachments(
  repo: Repository,
  { id, attachments }: Pick<RunSpec, 'id' | 'attachments'>,
): Promise<string | undefined> {
  if (!attachments) return undefined;
  const input = attachments.map(({ blob }, index) => `100644 blob ${blob}\t${index}\n`).join('');
  const ref = runRef(id, 'attachments');
  await repo.checkpoint(ref, await repo.git(['mktree'], { input }), null, 'Attachments');
  return ref;
}

/** Those whose content the repository still has. */
export async function stillStored(git: Git, attachments: Attachment[] = []) {
  if (attachments.length === 0) return [];
  const input = attachments.map(({ blob }) => `${blob}\n`).join('');
  const found = lines(await git(['cat-file', '--batch-check=%(objectname)'], { input }));
  return attachments.filter(({ blob }) => found.includes(blob));
}

/** Whole or not at all, and past every filter. */
export async function writeBlob(repo: Repository, blob: string, file: string): Promise<void> {
  const dir = path.dirname(file);
  await rename(path.join(dir, await repo.gitOn(dir, {})(['unpack-file', blob])), file);
}
