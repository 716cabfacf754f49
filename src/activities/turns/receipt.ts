// A turn's record on disk. The server may be down, or the worker may die, between an agent's answer
// and the activity's completion; the receipt is how a retry knows what is already done.
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { attemptId } from '../../domain/attempts/state.js';
import { LIMITS } from '../../domain/limits.js';
import { accessOf, type Role } from '../../domain/run/turns/role.js';
import { NO_USAGE, type Usage } from '../../domain/run/turns/usage.js';
import type { Untouched } from '../../git/checkout/work-checkout.js';
import { readJson, sizeOf, writeJson } from '../../store/files.js';
import { namesIn } from '../../store/portable.js';
import { runFile, type RunFiles } from '../run/files.js';

export interface Receipt<Outcome = unknown> {
  role: Role;
  turn: number;
  /** Null in a panel, whose members share a checkout, and for a turn begun on another host. */
  before: Untouched | null;
  /** The set-up was running when the turn began, so `before` does not list what that makes. */
  besideSetup?: true;
  /** How many of the person's messages the agent has been given. */
  told: number;
  conversation: string | null;
  usage: Usage;
  /** Whether an agent was started and gave no answer. */
  interrupted: boolean;
  /** The agent's answer, when it has yet to be validated. */
  answer: { output: unknown } | null;
  /** How many answers were sent back, and what was wrong with the last. */
  refusals: number;
  problems: string[];
  outcome: Outcome | null;
}

export function newReceipt(
  role: Role,
  { turn, conversation, interrupted }: Pick<Receipt, 'turn' | 'conversation' | 'interrupted'>,
  before: Untouched | null,
): Receipt<never> {
  const blank = {
    usage: NO_USAGE,
    told: 0,
    answer: null,
    refusals: 0,
    problems: [],
    outcome: null,
  };
  return { role, turn, before, conversation, interrupted, ...blank };
}

const receiptFile = (deps: RunFiles, turn: number) => runFile(deps, 'turns', `${turn}.json`);

/** Receipts that the disk would not take, by file. A retry finds them once there is room again. */
const unsaved = new Map<string, Receipt>();

export function loadReceipt<Outcome>(deps: RunFiles, turn: number) {
  const file = receiptFile(deps, turn);
  const kept = unsaved.get(file) as Receipt<Outcome> | undefined;
  if (kept) saveReceipt(deps, kept);
  return readJson<Receipt<Outcome>>(file);
}

export function saveReceipt(deps: RunFiles, receipt: Receipt): void {
  const file = receiptFile(deps, receipt.turn);
  unsaved.set(file, receipt);
  writeJson(file, receipt);
  unsaved.delete(file);
}

/** Room on disk for a saved receipt to grow into, in case the disk fills while an agent works. */
export function roomFor(deps: RunFiles, { turn }: Receipt) {
  const file = runFile(deps, 'turns', `${turn}.room`);
  const size = sizeOf(receiptFile(deps, turn)) + 2 * LIMITS.handoffBytes;
  return {
    // Zeros would take none on a file system that compresses.
    take: () => writeFileSync(file, randomBytes(size)),
    free: () => rmSync(file, { force: true }),
  };
}

const receiptsIn = (runDir: string) =>
  namesIn(runDir, 'turns').flatMap((name) => {
    const file = path.join(runDir, name);
    const receipt = readJson<Receipt>(file);
    return receipt ? { file, receipt } : [];
  });

/** For receipts that have come from another host, whose checkout and conversations have not. */
export function adoptReceipts(runDir: string): void {
  for (const { file, receipt } of receiptsIn(runDir)) {
    // A writer's answer refers to files, and only its outcome proves that all of them were saved.
    const unproven = receipt.answer && !receipt.outcome && accessOf(receipt.role) === 'write';
    writeJson(file, {
      ...receipt,
      ...(unproven && { answer: null, interrupted: true }),
      before: null,
      conversation: null,
    } satisfies Receipt);
  }
}

/** Whether an agent on this host can continue a conversation. */
export function isOwnConversation(deps: RunFiles, id: string): boolean {
  const { spec, home } = deps;
  if (!spec.repo.remote) return true;
  const attempts = (spec.attempts?.implementers ?? []).map((_, at) => attemptId(spec.id, at + 1));
  return [spec.id, ...attempts]
    .flatMap((run) => receiptsIn(home.run(run)))
    .some(({ receipt }) => receipt.conversation === id);
}
