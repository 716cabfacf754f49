// What a person can tell a run. Each is checked here first, so that a mistake is heard at once.
import { InputError, QuintetError } from '../domain/errors.js';
import { answerProblem, type Gate } from '../domain/gate.js';
import { LIMITS } from '../domain/limits.js';
import { rootOf } from '../domain/lineage.js';
import { hasEnded, type RunStatus } from '../domain/status.js';
import type { Signals } from '../workflows/messages.js';
import type { Backend } from './backend.js';
import { type Decided, outcome, requirePerson, send } from './deciding.js';
import { requireRun } from './reading.js';
import { handOverEnvironment, restart } from './starting.js';

/** The status of a run that can still take a decision, with a worker on its way. */
async function liveRun(backend: Backend, id: string): Promise<RunStatus> {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  if (hasEnded(status)) throw new QuintetError(`The run ${id} has ended (${status.state}).`);
  return status;
}

function checkText(what: string, text: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty. Give some text.`);
  if (text.length > LIMITS.noteChars) {
    throw new InputError(`The ${what} is over ${LIMITS.noteChars} characters. Shorten it.`);
  }
}

function checkAnswer(gate: Gate, choice: string, note?: string, answers = {}): void {
  const problem = answerProblem(gate, { choice, note: note?.trim() || null, answers });
  if (problem) throw new InputError(problem);
}

function planGateOf({ id, gates, stage }: RunStatus): Gate {
  const gate = gates.find(({ kind }) => kind === 'plan');
  if (gate) return gate;
  throw new QuintetError(
    `No plan of ${id} is waiting: the run is at ${stage}. See \`quintet status ${id}\`.`,
  );
}

async function untilEnded(backend: Backend, decided: Decided): Promise<Decided> {
  if (decided.decision === 'queued') return decided;
  return outcome(
    backend,
    decided.id,
    (update) => update.type === 'status' && hasEnded(update.status),
  );
}

export interface Approval {
  revision?: number;
  answers?: Record<string, string>;
}

export async function approve(backend: Backend, id: string, approval: Approval): Promise<Decided> {
  const status = await liveRun(backend, id);
  const { revision = status.planRevision, answers = {} } = approval;
  for (const [question, text] of Object.entries(answers)) checkText(`answer to ${question}`, text);
  if (revision === status.planRevision) {
    checkAnswer(planGateOf(status), 'approve', undefined, answers);
  }
  return send(backend, id, 'approvePlan', { revision, answers });
}

export async function revise(backend: Backend, id: string, feedback: string): Promise<Decided> {
  checkText('feedback', feedback);
  const status = await liveRun(backend, id);
  planGateOf(status);
  return send(backend, id, 'revisePlan', { revision: status.planRevision, feedback });
}

export async function reject(backend: Backend, id: string): Promise<Decided> {
  const status = await liveRun(backend, id);
  planGateOf(status);
  const decided = await send(backend, id, 'rejectPlan', { revision: status.planRevision });
  return untilEnded(backend, decided);
}

export async function clear(
  backend: Backend,
  id: string,
  condition: string,
  decision: string,
): Promise<Decided> {
  checkText('decision', decision);
  const ids = (await liveRun(backend, id)).stopConditions.map((each) => each.id);
  if (!ids.includes(condition)) {
    throw new InputError(
      `The run ${id} has no stop condition "${condition}". It has: ${ids.join(', ') || 'none'}.`,
    );
  }
  return send(backend, id, 'clearStopCondition', { id: condition, decision });
}

export async function answer(
  backend: Backend,
  id: string,
  given: Signals['answerGate'],
): Promise<Decided> {
  const { choice, note } = given;
  if (note) checkText('note', note);
  const status = await liveRun(backend, id);
  const gate = status.gates.find((each) => each.id === given.gate);
  if (!gate) {
    const open = status.gates.map((each) => each.id).join(', ') || 'none';
    throw new InputError(
      `The run ${id} has no open gate "${given.gate}". Its open gates: ${open}.`,
    );
  }
  if (gate.kind === 'stop_condition') {
    throw new InputError(
      `${gate.id} is a stop condition. Clear it with: quintet clear ${id} ${gate.id} "your decision"`,
    );
  }
  checkAnswer(gate, choice, note);
  // A key or a PATH that one sub-issue lacked, the rest of its tree lacks too.
  if (choice === 'retry' && !backend.isElsewhere(status)) {
    for (const run of new Set([id, rootOf(id)])) handOverEnvironment(backend, run);
  }
  const decided = await send(backend, id, 'answerGate', given);
  return choice === 'abort' || choice === 'reject' ? untilEnded(backend, decided) : decided;
}

export async function tell(backend: Backend, id: string, text: string): Promise<Decided> {
  checkText('message', text);
  await liveRun(backend, id);
  return send(backend, id, 'tell', { text });
}

export async function pause(backend: Backend, id: string): Promise<Decided> {
  await liveRun(backend, id);
  return send(backend, id, 'pause', {});
}

export async function resume(backend: Backend, id: string): Promise<Decided> {
  requirePerson(backend);
  const { state, parent, key } = (await requireRun(backend, id)).status;
  if (state !== 'cancelled' && state !== 'failed') {
    await liveRun(backend, id);
    return send(backend, id, 'resume', {});
  }
  if (!parent) return { ...(await restart(backend, id)), decision: 'taken' };

  // Only its lead can start a sub-issue again.
  const { gates } = (await requireRun(backend, parent)).status;
  const gate = gates.find(({ subIssue }) => subIssue === key);
  if (gate) return answer(backend, parent, { gate: gate.id, choice: 'retry' });
  throw new QuintetError(
    `${id} is a sub-issue, and its lead is not waiting for it. See: quintet status ${parent}`,
  );
}

export async function cancel(backend: Backend, id: string): Promise<Decided> {
  const status = await liveRun(backend, id);
  if (status.stage === 'integrate') {
    throw new QuintetError(
      `${id} is finished, and its lead is integrating it. To stop that: quintet cancel ${status.parent}`,
    );
  }
  const temporal = await backend.connect('worker');
  await temporal.call('requestCancelWorkflowExecution', { workflowExecution: { workflowId: id } });
  return untilEnded(backend, { ...status, decision: 'taken' });
}
