// The state of a sub-issue that has ended early. It is too large for its lead to carry.
import type { RunSpec } from '../domain/spec.js';
import type { RunState } from '../domain/state.js';
import { readJson, writeJson } from '../store/files.js';
import { SHELF_FILE } from '../store/portable.js';
import type { Workspace } from './workspace.js';

export interface Shelved {
  execution: string;
  state: RunState;
}

export async function shelve(
  workspace: Workspace,
  { execution, state }: Shelved & { spec: RunSpec },
) {
  writeJson(workspace.path(SHELF_FILE), { execution, state } satisfies Shelved);
}

/** Null when that execution had no time to save its state. */
export async function recall(
  workspace: Workspace,
  { execution }: { spec: RunSpec; execution: string },
) {
  const saved = readJson<Shelved>(workspace.path(SHELF_FILE));
  return saved?.execution === execution ? saved.state : null;
}
