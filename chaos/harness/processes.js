// The crash test's own processes, known by its folders in their command line or working directory.
import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import pWaitFor from 'p-wait-for';

const EXIT_PATIENCE_MS = 5000;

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

/** Those that are still there after a few seconds. */
export async function straysIn(...dirs) {
  const left = () => table().filter((row) => isIn(dirs, row));
  const patience = { interval: 200, timeout: { milliseconds: EXIT_PATIENCE_MS, fallback() {} } };
  await pWaitFor(() => left().length === 0, patience);
  return left();
}

/** The process that stands still at a trap, and then its ancestors. Each has its `family` of ids. */
export function standingAt(trap, ...dirs) {
  const rows = table();
  function familyOf(top) {
    const family = [top];
    for (const member of family) family.push(...rows.filter(({ parent }) => parent === member.pid));
    return family.map(({ pid }) => pid);
  }
  const line = rows.filter(({ command }) => command.includes(`${trap} `)).slice(0, 1);
  for (const member of line) line.push(...rows.filter(({ pid }) => pid === member.parent));
  return line.filter((row) => isIn(dirs, row)).map((row) => ({ ...row, family: familyOf(row) }));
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
