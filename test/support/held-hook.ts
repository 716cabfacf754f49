import { existsSync } from 'node:fs';
import path from 'node:path';
import { makeRepo } from './repo.js';
import { scratchDir, until, writeFiles } from './scratch.js';

/** A repository whose pre-commit hook waits until it is released. */
export function repoWithHeldHook() {
  const dir = scratchDir();
  const hook = `#!/bin/sh\ntouch '${dir}/reached'\nuntil [ -e '${dir}/go' ]; do sleep 0.1; done\n`;
  return {
    repo: writeFiles(makeRepo(), { '.git/hooks/pre-commit': hook }),
    reached: () => until('the hook runs', () => existsSync(path.join(dir, 'reached'))),
    release: () => void writeFiles(dir, { go: '' }),
  };
}
