import { chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const NOBODY = 65_534;
const module = new URL('../../dist/store/removal.js', import.meta.url).href;

test('removes read-only folders, and changes nothing that a link leads to', async () => {
  const top = writeFiles(scratchDir(), { 'tree/mod/a@v1/deep/go.mod': '', 'outside/kept': '' });
  const at = (name: string) => path.join(top, name);
  symlinkSync(at('outside'), at('tree/mod/a@v1/link'));
  const isRoot = process.getuid?.() === 0;
  if (isRoot) await execa('chown', ['-R', String(NOBODY), top]);
  for (const dir of ['tree/mod/a@v1/deep', 'tree/mod/a@v1', 'outside']) chmodSync(at(dir), 0o555);

  // Root may remove anything. A relative path needs no rights on the folders above.
  const script = `const { removeTree } = await import(${JSON.stringify(module)});
    if (${isRoot}) process.setuid(${NOBODY});
    await removeTree('tree');`;
  await execa(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: top,
    env: scratchEnv(),
    extendEnv: false,
  });

  expect(existsSync(at('tree'))).toBe(false);
  expect(existsSync(at('outside/kept'))).toBe(true);
  expect(statSync(at('outside')).mode & 0o777).toBe(0o555);
  chmodSync(at('outside'), 0o755);
});
