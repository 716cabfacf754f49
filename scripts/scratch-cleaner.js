// Started by scratch-root.js. Once its input ends, it ends the processes of a folder, and removes it.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Time for a worker to end its checks, and to remove their folders in /tmp. */
const GRACE_MS = 5000;
const GIVE_UP_MS = 30_000;

const dir = process.argv[2];

function environmentOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return ''; // It has just ended, or is another user's.
  }
}

/** Each process's id and environment: from /proc where there is one, from `ps` on macOS. */
function environments() {
  if (existsSync('/proc/self/environ')) {
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.map((pid) => [Number(pid), environmentOf(pid)]);
  }
  const table = execFileSync('ps', ['axeww', '-o', 'pid=', '-o', 'command='], {
    maxBuffer: Infinity,
  });
  return table
    .toString()
    .split('\n')
    .map((line) => [Number.parseInt(line, 10), line]);
}

const isOurs = ([, env]) => env.includes(`HOME=${dir}`) || env.includes(`TMPDIR=${dir}`);

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended.
  }
}

await text(process.stdin);

// Again and again, because a watchdog or a test may start a process before it ends itself.
const asked = new Set();
for (const start = Date.now(); Date.now() - start < GIVE_UP_MS; await sleep(100)) {
  const pids = environments()
    .filter(isOurs)
    .map(([pid]) => pid);
  if (pids.length === 0) break;
  for (const pid of pids) {
    if (Date.now() - start > GRACE_MS) signal(pid, 'SIGKILL');
    else if (!asked.has(pid)) signal(pid, 'SIGTERM');
    asked.add(pid);
  }
}
rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
