// Asks git about a person's checkout without writing to its index.
import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { withTemporaryDir } from '../../store/files.js';
import type { Git } from '../git.js';

export async function onCopyOfIndex<T>(git: Git, work: (draft: Git) => Promise<T>): Promise<T> {
  return withTemporaryDir('index', async (dir) => {
    const index = await git(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const env = { GIT_INDEX_FILE: path.join(dir, 'index') };
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    return work(git.with({ env, config: { 'core.splitIndex': 'false' } }));
  });
}
