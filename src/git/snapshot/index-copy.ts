// Asks git about a person's checkout without writing to its index.
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Git } from '../git.js';

export async function onCopyOfIndex<T>(git: Git, work: (draft: Git) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-index-'));
  try {
    const index = await git(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const env = { GIT_INDEX_FILE: path.join(dir, 'index') };
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    return await work(git.with({ env, config: { 'core.splitIndex': 'false' } }));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
