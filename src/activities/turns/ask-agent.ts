import { mkdirSync, writeFileSync } from 'node:fs';
import type { AgentEvent, TurnContext, TurnEnd, TurnRequest } from '../../agents/agent.js';
import { LIMITS } from '../../domain/limits.js';
import { clip } from '../../domain/text.js';
import { addUsage } from '../../domain/run/usage.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { outsideRoot } from '../../store/checkout-place.js';
import { environmentIn } from '../checkouts/tools.js';
import { type Receipt, roomFor, saveReceipt } from './receipt.js';
import type { Workspace } from '../workspace.js';
import type { TurnInbox } from './turn-inbox.js';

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
export async function askAgent(
  workspace: Workspace,
  receipt: Receipt,
  post: TurnInbox,
  request: TurnRequest,
): Promise<Failure | null> {
  const free = await workspace.place('turns');
  try {
    saveReceipt(workspace, Object.assign(receipt, { interrupted: true }));
    // A host that has been replaced finds out here, before its agent spends anything.
    await workspace.deps.custody.save(workspace);
    return await listen(workspace, receipt, post, request);
  } finally {
    free();
  }
}

/** Records on the receipt what comes back, as it comes. */
async function listen(
  workspace: Workspace,
  receipt: Receipt,
  post: TurnInbox,
  request: TurnRequest,
): Promise<Failure | null> {
  const { spec, deps } = workspace;
  const log = workspace.log(request.role === 'panelist' ? (request.key ?? '') : request.role);
  const promptFile = workspace.path('turns', `${receipt.turn}.${request.role}.md`);
  writeFileSync(promptFile, workspace.redact(request.prompt));
  const room = roomFor(workspace, receipt);
  room.take();

  function update(change: Partial<Receipt>): void {
    Object.assign(receipt, change);
    try {
      if (change.conversation || change.answer) room.free();
      saveReceipt(workspace, receipt);
      if (change.conversation) room.take();
    } catch {
      // Thrown from a stream's handler, it would end the worker. The turn's last save meets it again.
    }
  }
  const idle = new AbortController();
  const idleTimer = setTimeout(() => idle.abort(), spec.limits.idleMs);

  function emit(event: AgentEvent): void {
    idleTimer.refresh();
    if (event.type === 'text') {
      log.write('text', event.text);
      workspace.show(event.text);
    }
    if (event.type === 'action') workspace.announce(log, event.text);
    if (event.type === 'conversation' && event.id !== receipt.conversation) {
      update({ conversation: clip(event.id, LONGEST_CONVERSATION_ID) });
    }
    if (event.type === 'usage') {
      update({ usage: addUsage(receipt.usage, event.usage) });
      workspace.progress.usage = receipt.usage;
    }
  }

  function onResult(output: unknown): void {
    if (receipt.answer) return;
    const fits = Buffer.byteLength(JSON.stringify(output ?? null)) <= LIMITS.handoffBytes;
    const kept = fits ? workspace.redacted(output ?? null) : OVERSIZED;
    update({ interrupted: false, told: post.told, answer: { output: kept } });
  }

  const checkout = workspace.checkoutAt(request.cwd);
  const { agent } = spec.roles[request.role];
  const over = new AbortController();
  let delivering: Promise<void> | undefined;
  try {
    const end = await deps.createAgent(agent).turn(request, {
      env: environmentIn(workspace, checkout, spec.repo.startDir, {
        ownPython: agent.type === 'command',
      }),
      supervisor: deps.supervisor,
      stateDir: workspace.path('agents'),
      folders: foldersAround(checkout),
      signal: AbortSignal.any([workspace.signal, idle.signal]),
      emit,
      onResult,
      tools: post.tools,
      onSteerable: (steer) => {
        delivering = post.deliver(steer, over.signal);
      },
    });
    if (end.type === 'result') onResult(end.output);
    else if (!receipt.answer) return { ...end, message: clip(workspace.redact(end.message), 2000) };
    return null;
  } catch (error) {
    if (workspace.signal.aborted || !idle.signal.aborted) throw error;
    if (receipt.answer) return null;
    const message = `It was silent for ${spec.limits.idleMs / 1000} s (limits.idle), and was ended.`;
    return { type: 'error', kind: 'other', message };
  } finally {
    clearTimeout(idleTimer);
    over.abort();
    await delivering;
    receipt.told = post.told;
    room.free();
  }
}
