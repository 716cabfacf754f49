import { writeFileSync } from 'node:fs';
import type { AgentEvent, TurnEnd, TurnRequest } from '../../agents/agent.js';
import { otherError } from '../../agents/shared/failures.js';
import { InputError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { clip, paragraphs } from '../../domain/text.js';
import { addUsage } from '../../domain/run/turns/usage.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { sandboxSection } from '../../roles/sections/sandbox.js';
import { environmentIn, type ToolDeps } from '../checkouts/tools.js';
import { unseenImages } from './attachments.js';
import { type Receipt, roomFor, saveReceipt } from './receipt.js';
import type { Dependencies } from '../dependencies.js';
import { equip, type EquipDeps, type Equipped } from '../equipment/equip.js';
import type { CheckpointSync } from '../host/checkpoint-sync.js';
import { runFile } from '../run/files.js';
import type { RunOutput } from '../run/output.js';
import type { TeamDeps } from './team-tools.js';
import type { TurnInbox } from './turn-inbox.js';
import { programKey, remedyStart } from '../sandbox/agent-fallback.js';
import { keepInSandbox } from '../sandbox/fallback.js';
import type { AgentSurroundings, RunSandbox } from '../sandbox/run-sandbox.js';

/** What it takes to run an agent. */
export interface AgentDeps
  extends
    ToolDeps,
    TeamDeps,
    EquipDeps,
    Pick<Dependencies, 'createAgent' | 'supervisor' | 'capacity'> {
  output: RunOutput;
  sandbox: RunSandbox;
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

function describeSandbox({ spec }: AgentDeps, request: TurnRequest, around: AgentSurroundings) {
  if (!around.isConfined) return '';
  const { hosts, anyPublicHost, ports } = around.policy;
  return sandboxSection({
    hosts,
    anyPublicHost,
    ports,
    writesCheckout: request.access === 'write',
    opened: spec.sandbox?.write ?? [],
    canServe: around.ownLoopback || around.confine !== undefined,
  });
}

/** Asks once more if the sandbox kept the agent from starting, and that has been remedied. */
async function runInSandbox(deps: AgentDeps, turn: Turn, request: TurnRequest) {
  const spec = deps.spec.roles[request.role].agent;
  let equipped: Equipped;
  try {
    equipped = await equip(deps, request);
  } catch (error) {
    if (error instanceof InputError) return otherError(error.message);
    throw error;
  }
  for (;;) {
    const around = await deps.sandbox.forAgent(spec, request.access, turn.checkout, equipped.files);
    const { confine, variables } = around;
    const prompt = paragraphs(
      request.prompt,
      equipped.text,
      describeSandbox(deps, request, around),
    );
    const failure = await runAgent(deps, turn, { ...request, prompt }, around, equipped);
    if (!failure || !confine) return failure;
    const agent = deps.createAgent(spec);
    if (!(await remedyStart(deps, { spec, agent, confine, variables }))) return failure;
  }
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
    return await runInSandbox(deps, turn, request);
  } finally {
    free();
  }
}

/** Records on the receipt what comes back, as it comes. */
async function runAgent(
  deps: AgentDeps,
  turn: Turn,
  request: TurnRequest,
  around: AgentSurroundings,
  equipped: Equipped,
): Promise<Failure | null> {
  const { policy, variables, confine } = around;
  const { receipt, inbox, checkout } = turn;
  const { spec } = deps;
  const { agent } = spec.roles[request.role];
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
      // It has started in the sandbox, so no later failure takes it out.
      if (change.conversation && confine) keepInSandbox(deps, programKey(agent));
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

  const ownPython = agent.type === 'command';
  const over = new AbortController();
  let delivering: Promise<void> | undefined;
  try {
    const env = {
      ...environmentIn(deps, checkout, spec.repo.startDir, { ownPython }),
      ...variables,
    };
    const signal = AbortSignal.any([deps.signal, idle.signal]);
    const end = await deps.createAgent(agent).turn(request, {
      env,
      equipment: equipped.give(env, around, AbortSignal.any([signal, over.signal])),
      supervisor: deps.supervisor,
      stateDir: runFile(deps, 'agents'),
      folders: policy,
      network: policy,
      confine,
      images: unseenImages(deps, request.conversation),
      signal,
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
