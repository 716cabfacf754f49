// `quintet gc`, as a process that can be killed.
import { execFile } from 'node:child_process';
import { mkdirSync, watch } from 'node:fs';
import path from 'node:path';
import { CLI } from '../../harness/setting.js';

/**
 * Returns its report. With `killAfterMs`, it is killed that long after it has begun to remove
 * something, unless it ends first.
 */
export function collect({ env, home }, killAfterMs) {
  const folder = path.join(home, 'gc');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return new Promise((resolve) => {
    const args = [CLI, 'gc', '--yes', '--json'];
    const child = execFile(process.execPath, args, { env }, (error, stdout, stderr) => {
      watcher.close();
      if (error?.signal === 'SIGKILL') return resolve({ killed: true, removed: [], failed: [] });
      const report = JSON.parse(stdout || '{}');
      resolve({ removed: [], failed: [{ error: stdout + stderr }], ...report });
    });
    const watcher = watch(folder, (_, name) => {
      if (name !== 'removing.json' || killAfterMs === undefined) return;
      watcher.close();
      setTimeout(() => child.kill('SIGKILL'), killAfterMs);
    });
  });
}
