// A folder that goes when the process that opened it ends, however it ends. So does every process
// whose HOME or TMPDIR lies in it: Quintet's services are detached, and Ctrl-C does not reach them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const CLEANER = fileURLToPath(new URL('scratch-cleaner.js', import.meta.url));

export function openScratchRoot() {
  const dir = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'quintet-')));
  // It waits for the end of its input, which also comes when this process is killed.
  const cleaner = spawn(process.execPath, [CLEANER, dir], {
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const cleaned = once(cleaner, 'exit');
  return {
    dir,
    close: () => {
      cleaner.stdin.end();
      return cleaned;
    },
  };
}
