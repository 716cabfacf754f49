// A person's answers and messages. Each is checked here first, so that a mistake is reported at once.
import { InputError, QuintetError } from '../../domain/errors.js';
import { answerProblem, type Gate } from '../../domain/gates/gate.js';
import { LIMITS } from '../../domain/limits.js';
import { rootOf } from '../../domain/team/lineage.js';
import { noListenerIn } from '../../domain/render/verify-words.js';
import { type RunStatus, takesMessages } from '../../domain/run/status.js';
import type { Signals } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { type Decided, send } from './deciding.js';
import { statusOfTree } from '../reading/status.js';
import { handOverEnvironment } from './starting.js';
import { answerWatch } from '../branch/watchers.js';
import { liveRun, untilEnded, watchedRun } from './live-run.js';

function checkText(what: string, text: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty.`, 'Give some text.');
  if (text.length > LIMITS.noteChars) {
    throw new InputError(`The ${what} is over ${LIMITS.noteChars} characters.`, 'Shorten it.');
  }
}

function checkWords(note: string | undefined, answers: Answers = {}): void {
  if (note) checkText('note', note);
  for (const [question, text] of Object.entries(answers)) checkText(`answer to ${question}`, text);
}

function checkAnswer(gate: Gate, choice: string, note?: string, answers = {}): void {
  const problem = answerProblem(gate, { choice, note: note?.trim() || null, answers });
  if (problem) throw new InputError(...problem);
}

function planGateOf({ id, gates, stage }: RunStatus): Gate {
  const gate = gates.find(({ kind }) => kind === 'plan');
  if (gate) return gate;
  throw new QuintetError(
    `No plan of ${id} is waiting: the run is at ${stage}.`,
    `See \`quintet status ${id}\`.`,
  );
}

/** To a plan's questions, by id. */
export type Answers = Record<string, string>;

export interface Approval {
  revision?: number;
  answers?: Answers;
  /** A message for the agents. */
  note?: string;
}

export async function approve(backend: Backend, id: string, approval: Approval): Promise<Decided> {
  const status = await liveRun(backend, id);
  const { revision = status.planRevision, answers = {}, note } = approval;
  checkWords(note, answers);
  if (revision === status.planRevision) {
    checkAnswer(planGateOf(status), 'approve', undefined, answers);
  }
  return send(backend, id, 'approvePlan', { revision, answers, note });
}

export async function revise(
  backend: Backend,
  id: string,
  feedback: string,
  answers?: Answers,
): Promise<Decided> {
  checkText('feedback', feedback);
  checkWords(undefined, answers);
  const status = await liveRun(backend, id);
  checkAnswer(planGateOf(status), 'revise', feedback, answers);
  return send(backend, id, 'revisePlan', { revision: status.planRevision, feedback, answers });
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
      `See them with: quintet status ${id}`,
    );
  }
  return send(backend, id, 'clearStopCondition', { id: condition, decision });
}

export async function answer(
  backend: Backend,
  id: string,
  given: Signals['answerGate'],
): Promise<Decided> {
  const { choice, note, answers } = given;
  checkWords(note, answers);
  const watched = await watchedRun(backend, id);
  const status = watched
    ? { ...watched.status, gates: watched.watch.gates }
    : await liveRun(backend, id);
  const gate = status.gates.find((each) => each.id === given.gate);
  if (!gate) {
    const open = status.gates.map((each) => each.id).join(', ') || 'none';
    throw new InputError(
      `The run ${id} has no open gate "${given.gate}". Its open gates: ${open}.`,
      `See what it asks: quintet status ${id}`,
    );
  }
  if (gate.kind === 'stop_condition' && choice === 'clear') {
    throw new InputError(
      `${gate.id} is a stop condition.`,
      `To let the run go on: quintet clear ${id} ${gate.id} "your decision"`,
    );
  }
  checkAnswer(gate, choice, note, answers);
  if (watched) {
    if (note) {
      throw new InputError(
        `No agent reads a note at ${gate.id}.`,
        `For that: quintet follow-up ${id} "TEXT"`,
      );
    }
    const decision = await answerWatch(backend, watched, given);
    return { ...(await statusOfTree(backend, id)), decision };
  }
  // A key or a PATH that one sub-issue lacked, the rest of its tree lacks too.
  if (choice === 'retry' && !backend.isElsewhere(status)) {
    for (const run of new Set([id, rootOf(id)])) handOverEnvironment(backend, run);
  }
  const decided = await send(backend, id, 'answerGate', given);
  return choice === 'abort' || choice === 'reject' ? untilEnded(backend, decided) : decided;
}

export async function tell(backend: Backend, id: string, text: string): Promise<Decided> {
  checkText('message', text);
  const status = await liveRun(backend, id);
  if (!takesMessages(status)) {
    throw new QuintetError(noListenerIn(status), 'To have something changed, use `quintet run`.');
  }
  return send(backend, id, 'tell', { text });
}
