// Each live process tree is recorded on disk, so that it can be ended by someone other than its owner.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { endProcessTree, TREE_VARIABLE, type ProcessTree } from './process-tree.js';
import { isSame, type ProcessId, type ProcessRow, systemTable } from './table.js';

export interface TreeRecord extends ProcessTree {
  owner: ProcessId;
}

export function saveRecord(dir: string, record: TreeRecord): void {
  const file = path.join(dir, record.token);
  try {
    writeFileSync(`${file}.new`, JSON.stringify(record));
    renameSync(`${file}.new`, `${file}.json`);
  } catch (error) {
    rmSync(`${file}.new`, { force: true });
    throw error;
  }
}

export function readRecords(dir: string): TreeRecord[] {
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      try {
        return JSON.parse(readFileSync(path.join(dir, name), 'utf8')) as TreeRecord;
      } catch {
        return []; // Removed meanwhile, or emptied by a power cut, which ended the tree too.
      }
    });
}

export async function endRecorded(dir: string, tree: ProcessTree): Promise<void> {
  await endProcessTree(tree);
  rmSync(path.join(dir, `${tree.token}.json`), { force: true });
}

/** Whether this process was started, however indirectly, by an agent, a check or a hook. */
export function isSupervised(dir: string, env: Record<string, string | undefined>): boolean {
  if (env[TREE_VARIABLE]) return true;
  const records = readRecords(dir);
  if (records.length === 0) return false;

  const rows = new Map(systemTable.list().map((row) => [row.pid, row]));
  const leads = (row?: ProcessRow) =>
    row !== undefined &&
    records.some(({ leader = -1, started }) => isSame(row, { pid: leader, started }));
  for (let row = rows.get(process.pid); row; row = rows.get(row.parent)) {
    if (leads(row) || leads(rows.get(row.group))) return true;
    if (row.parent === row.pid) break;
  }
  return false;
}
