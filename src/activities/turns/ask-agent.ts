import { mkdirSync, writeFileSync } from 'node:fs';
import type { AgentEvent, TurnContext, TurnEnd, TurnRequest } from '../../agents/agent.js';
import { LIMITS } from '../../domain/limits.js';
import { clip } from '../../domain/text.js';
import { addUsage } from '../../domain/run/usage.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { outsideRoot } from '../../store/checkout-place.js';
import { environmentIn, type ToolDeps } from '../checkouts/tools.js';
import { type Receipt, roomFor, saveReceipt } from './receipt.js';
import type { Dependencies } from '../dependencies.js';
import type { CheckpointSync } from '../host/checkpoint-sync.js';
import { runFile } from '../run/files.js';
import type { RunOutput } from '../run/output.js';
import type { TeamDeps } from './team-tools.js';
import type { TurnInbox } from './turn-inbox.js';

/** What it takes to run an agent. */
export interface AgentDeps
  extends ToolDeps, TeamDeps, Pick<Dependencies, 'createAgent' | 'supervisor' | 'capacity'> {
  output: RunOutput;
  sync: CheckpointSync;
  signal: AbortSignal;
}

interface Turn {
  receipt: Receipt;
  inbox: TurnInbox;
  checkout: Checkout;
}

type Failure = Extract<TurnEnd, { type: 'error' }>;

/** Stands in for a hand-off that is too large to keep. */
export const OVERSIZED = 'oversized';

const LONGEST_CONVERSATION_ID = 1000;

/** Other runs' checkouts may hold copies of secrets. */
function foldersAround({ place }: Checkout): TurnContext['folders'] {
  const everyRuns = outsideRoot(place);
  mkdirSync(place.toolsDir, { recursive: true });
  return { write: [place.toolsDir], read: [place.folder], hide: everyRuns ? [everyRuns] : [] };
}

/** Sends one request to the role's agent. Returns null when the receipt holds an answer. */
export async function askAgent(deps: AgentDeps, turn: Turn, request: TurnRequest) {
  const { output, capacity, signal, sync } = deps;
  const free = await output.waitingFor(
    "a place among the host's turns",
    capacity.take('turns', signal),
  );
  try {
    saveReceipt(deps, Object.assign(turn.receipt, { interrupted: true }));
    // A host that has been replaced finds out here, before its agent spends anything.
    await sync.save();
    return await runAgent(deps, turn, request);
  } finally {
    free();
  }
}

/** Records on the receipt what comes back, as it comes. */
async function runAgent(
  deps: AgentDeps,
  turn: Turn,
  request: TurnRequest,
): Promise<Failure | null> {
  const { receipt, inbox, checkout } = turn;
  const { spec } = deps;
  const log = deps.output.log(request.role === 'panelist' ? (request.key ?? '') : request.role);
  const promptFile = runFile(deps, 'turns', `${receipt.turn}.${request.role}.md`);
  writeFileSync(promptFile, deps.redacted(request.prompt));
  const room = roomFor(deps, receipt);
  room.take();

  function update(change: Partial<Receipt>): void {
    Object.assign(receipt, change);
    try {
      if (change.conversation || change.answer) room.free();
      saveReceipt(deps, receipt);
      if (change.conversation) room.take();
    } catch {
      // Thrown from a stream's handler, it would end the worker. The turn's last save fails with it too.
    }
  }
  const idle = new AbortController();
  const idleTimer = setTimeout(() => idle.abort(), spec.limits.idleMs);

  function emit(event: AgentEvent): void {
    idleTimer.refresh();
    if (event.type === 'text') {
      log.write('text', event.text);
      deps.output.show(event.text);
    }
    if (event.type === 'action') deps.output.announce(log, event.text);
    if (event.type === 'conversation' && event.id !== receipt.conversation) {
      update({ conversation: clip(event.id, LONGEST_CONVERSATION_ID) });
    }
    if (event.type === 'usage') {
      update({ usage: addUsage(receipt.usage, event.usage) });
      deps.output.progress.usage = receipt.usage;
    }
  }

  function onResult(output: unknown): void {
    if (receipt.answer) return;
    const fits = Buffer.byteLength(JSON.stringify(output ?? null)) <= LIMITS.handoffBytes;
    const kept = fits ? deps.redacted(output ?? null) : OVERSIZED;
    update({ interrupted: false, told: inbox.told, answer: { output: kept } });
  }

  const { agent } = spec.roles[request.role];
  const over = new AbortController();
  let delivering: Promise<void> | undefined;
  try {
    const end = await deps.createAgent(agent).turn(request, {
      env: environmentIn(deps, checkout, spec.repo.startDir, {
        ownPython: agent.type === 'command',
      }),
      supervisor: deps.supervisor,
      stateDir: runFile(deps, 'agents'),
      folders: foldersAround(checkout),
      signal: AbortSignal.any([deps.signal, idle.signal]),
      emit,
      onResult,
      tools: inbox.tools,
      onSteerable: (steer) => {
        delivering = inbox.deliver(steer, over.signal);
      },
    });
    if (end.type === 'result') onResult(end.output);
    else if (!receipt.answer) return { ...end, message: clip(deps.redacted(end.message), 2000) };
    return null;
  } catch (error) {
    if (deps.signal.aborted || !idle.signal.aborted) throw error;
    if (receipt.answer) return null;
    const message = `It was silent for ${spec.limits.idleMs / 1000} s (limits.idle), and was ended.`;
    return { type: 'error', kind: 'other', message };
  } finally {
    clearTimeout(idleTimer);
    over.abort();
    await delivering;
    receipt.told = inbox.told;
    room.free();
  }
}
