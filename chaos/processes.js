// The crash test's own processes, known by its folders in their command line or working directory.
import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';

function workingDirectory(pid) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return ''; // It has ended, it is another user's, or there is no /proc.
  }
}

function table() {
  const columns = ['pid=', 'ppid=', 'stat=', 'command='].flatMap((column) => ['-o', column]);
  const lines = execFileSync('ps', ['-A', '-ww', ...columns], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return [...lines.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(
    ([, pid, parent, command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }),
  );
}

/** Whether the text names the folder, something in it, or a sub-issue's folder beside it. */
const names = (text, dir) => ['/', '.', ' ', "'"].some((next) => `${text} `.includes(dir + next));

const isIn = (dirs, { pid, command }) =>
  dirs.some((dir) => names(command, dir) || names(workingDirectory(pid), dir));

export function processesIn(...dirs) {
  return table().filter((row) => isIn(dirs, row));
}

/** A process and its descendants, if it is still one of ours. */
export function familyOf(pid, ...dirs) {
  const rows = table();
  const family = rows.filter((row) => row.pid === pid && isIn(dirs, row));
  for (const member of family) family.push(...rows.filter((row) => row.parent === member.pid));
  return family.map((row) => row.pid);
}

/** kill -9. False when it had ended already. */
export function kill(pid) {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code === 'ESRCH') return false;
    throw error;
  }
}
