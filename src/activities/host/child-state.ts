// The state of a sub-issue that has ended early. It is too large for its lead to carry.
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunState } from '../../domain/run/state.js';
import { readJson, writeJson } from '../../store/files.js';
import { CHILD_STATE_FILE } from '../../store/portable.js';
import type { Workspace } from '../workspace.js';

export interface SavedChildState {
  execution: string;
  state: RunState;
}

export async function shelve(
  workspace: Workspace,
  { execution, state }: SavedChildState & { spec: RunSpec },
) {
  writeJson(workspace.path(CHILD_STATE_FILE), { execution, state } satisfies SavedChildState);
}

/** Null when that execution had no time to save its state. */
export async function recall(
  workspace: Workspace,
  { execution }: { spec: RunSpec; execution: string },
) {
  const saved = readJson<SavedChildState>(workspace.path(CHILD_STATE_FILE));
  return saved?.execution === execution ? saved.state : null;
}
