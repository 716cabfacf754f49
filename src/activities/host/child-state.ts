// The state of a sub-issue that has ended early. It is too large for its lead to carry.
import type { RunState } from '../../domain/run/state.js';
import { readJson, writeJson } from '../../store/files.js';
import { CHILD_STATE_FILE } from '../../store/portable.js';
import { runFile, type RunFiles } from '../run/files.js';

export interface SavedChildState {
  execution: string;
  state: RunState;
}

export async function saveChildState(deps: RunFiles, { execution, state }: SavedChildState) {
  writeJson(runFile(deps, CHILD_STATE_FILE), { execution, state } satisfies SavedChildState);
}

/** Null when that execution had no time to save its state. */
export async function loadChildState(deps: RunFiles, { execution }: { execution: string }) {
  const saved = readJson<SavedChildState>(runFile(deps, CHILD_STATE_FILE));
  return saved?.execution === execution ? saved.state : null;
}
