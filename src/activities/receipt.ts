// A turn's record on disk. The server may be down, or the worker may die, between an agent's answer
// and the activity's completion; the receipt is how a retry knows what is already done.
import type { Role } from '../domain/role.js';
import type { TurnOutcome } from '../domain/turn.js';
import type { Usage } from '../domain/usage.js';
import type { Untouched } from '../git/work-checkout.js';
import { readJson, writeJson } from '../store/files.js';
import type { Workspace } from './workspace.js';

export interface Receipt<Handoff = unknown> {
  role: Role;
  turn: number;
  before: Untouched;
  conversation: string | null;
  usage: Usage;
  /** Whether an agent was started and gave no answer. */
  interrupted: boolean;
  /** The agent's answer, when it has yet to be judged. */
  answer: { output: unknown } | null;
  /** How many answers were sent back, and what was wrong with the last. */
  refusals: number;
  problems: string[];
  outcome: TurnOutcome<Handoff> | null;
}

export function loadReceipt<Handoff>(workspace: Workspace, turn: number) {
  return readJson<Receipt<Handoff>>(workspace.path('turns', `${turn}.json`));
}

export function saveReceipt(workspace: Workspace, receipt: Receipt): void {
  writeJson(workspace.path('turns', `${receipt.turn}.json`), receipt);
}
