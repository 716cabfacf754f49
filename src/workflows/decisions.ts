// The only way in for a person's decision. Every signal is recorded, whether it is taken or not.
import { defineSignal, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { type Answer, answerProblem, planGateId } from '../domain/gate.js';
import { LIMITS } from '../domain/limits.js';
import { oneLine } from '../domain/text.js';
import type { LiveRun } from './live-run.js';
import type { Signals } from './messages.js';

/** A signal that the run cannot take, with the reason. */
class Ignored extends Error {}

// Anyone can send any JSON from the Temporal UI. zod would double a workflow's cost in the sandbox.
type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields => (typeof value === 'object' ? { ...value } : {});

function textIn(fields: Fields, name: string): string {
  const value = fields[name];
  if (typeof value !== 'string' || !value.trim()) throw new Ignored(`"${name}" must be some text.`);
  if (value.length > LIMITS.noteChars) {
    throw new Ignored(`"${name}" is longer than ${LIMITS.noteChars} characters.`);
  }
  return value.trim();
}

function answersIn(fields: Fields): Answer['answers'] {
  const given = fieldsOf(fields.answers);
  return Object.fromEntries(Object.keys(given).map((id) => [id, textIn(given, id)]));
}

function planGate({ state }: LiveRun, { revision }: Fields): string {
  if (typeof revision !== 'number') throw new Ignored('"revision" must be a number.');
  if (revision === state.planRevision) return planGateId(revision);
  throw new Ignored(
    state.planRevision === 0
      ? 'There is no plan yet.'
      : `It names revision ${revision}, but the plan is at revision ${state.planRevision}. Read that with \`quintet show\`.`,
  );
}

function answer(
  run: LiveRun,
  id: string,
  given: { choice: string; by: string; note?: string; answers?: Answer['answers'] },
): string {
  const open = run.gates.find(id);
  if (!open) throw new Ignored(`The gate ${id} is not open.`);
  if (open.gate.kind === 'stop_condition') {
    throw new Ignored('Only `quintet clear` (clearStopCondition) clears a stop condition.');
  }
  const full = { ...given, note: given.note ?? null, answers: given.answers ?? {} };
  const problem = answerProblem(open.gate, full);
  if (problem) throw new Ignored(problem);
  open.answer = full;
  return `chose ${given.choice} at ${id}${given.note ? `: ${given.note}` : '.'}`;
}

function clear(run: LiveRun, fields: Fields, by: string): string {
  const [id, decision] = [textIn(fields, 'id'), textIn(fields, 'decision')];
  const condition = run.state.conditions.find((each) => each.id === id);
  if (!condition) throw new Ignored(`The run has no stop condition ${id}.`);
  if (condition.cleared) throw new Ignored(`${id} was already cleared by ${condition.cleared.by}.`);
  condition.cleared = { decision, by, at: new Date().toISOString() };
  run.lead?.report({ kind: 'cleared', condition });
  if (!condition.holds) {
    run.crew.forward('tell', { by, text: `On "${condition.text}": ${decision}` });
  }
  const open = run.gates.find(id);
  if (open) open.answer = { choice: 'clear', note: decision, answers: {}, by };
  return `cleared ${id}: ${decision}`;
}

function tell(run: LiveRun, fields: Fields, by: string): string {
  const { spec, state, stage, status, crew } = run;
  const text = textIn(fields, 'text');
  if (state.result) throw new Ignored('It is too late: the change is committed.');
  if ((stage === 'commit' || stage === 'integrate') && status.state === 'running') {
    throw new Ignored('It is too late: the change is being committed.');
  }
  if (state.messages.join('').length + text.length > LIMITS.messagesChars) {
    throw new Ignored(`A run's messages may total ${LIMITS.messagesChars} characters.`);
  }
  state.messages.push(text);
  if (stage === 'delegate') {
    crew.forward('tell', { text, by });
    if (crew.canStillListen()) state.messagesGiven = state.messages.length;
  } else if (run.busy) {
    // If this fails, the message still reaches the next turn.
    const input = { spec, index: state.messages.length - 1, text };
    run.track('background', () => run.activities('Pass a message on').relay(input)).catch(() => {});
  }
  return `said: ${text}`;
}

/** Each handler returns what the person did, or throws `Ignored`. */
type Handler = (run: LiveRun, fields: Fields, by: string) => string;

const HANDLERS: Record<keyof Signals, [description: string, handle: Handler]> = {
  approvePlan: [
    'Approve a plan: {"revision": 1, "answers": {"q1": "..."}}',
    (run, fields, by) =>
      answer(run, planGate(run, fields), { choice: 'approve', answers: answersIn(fields), by }),
  ],
  revisePlan: [
    'Ask for a new plan: {"revision": 1, "feedback": "..."}',
    (run, fields, by) =>
      answer(run, planGate(run, fields), {
        choice: 'revise',
        note: textIn(fields, 'feedback'),
        by,
      }),
  ],
  rejectPlan: [
    'End the run at its plan: {"revision": 1}',
    (run, fields, by) => answer(run, planGate(run, fields), { choice: 'reject', by }),
  ],
  clearStopCondition: ['Clear a stop condition: {"id": "sc-1", "decision": "..."}', clear],
  answerGate: [
    'Answer a gate: {"gate": "stuck-1", "choice": "continue", "note": "..."}',
    (run, fields, by) =>
      answer(run, textIn(fields, 'gate'), {
        choice: textIn(fields, 'choice'),
        note: fields.note ? textIn(fields, 'note') : undefined,
        by,
      }),
  ],
  tell: ['Give the agents a message as soon as they can take it: {"text": "..."}', tell],
  pause: [
    'Hold the run once what is under way has finished',
    (run, _fields, by) => {
      run.paused = true;
      run.crew.forward('pause', { by });
      return 'paused the run.';
    },
  ],
  resume: [
    'Let a paused run go on',
    (run, _fields, by) => {
      if (!run.paused) throw new Ignored('The run is not paused.');
      run.paused = false;
      run.crew.forward('resume', { by });
      return 'resumed the run.';
    },
  ],
};

export function takeDecisions(run: LiveRun): void {
  for (const [name, [description, handle]] of Object.entries(HANDLERS)) {
    const onSignal = (argument?: unknown) => {
      const fields = fieldsOf(argument);
      const label = (value: unknown) =>
        typeof value === 'string' ? oneLine(value, 100) : undefined;
      const [by, request] = [label(fields.by) || 'A person', label(fields.request)];
      try {
        if (run.closing) throw new Ignored('The run is ending.');
        run.note('decision', `${by} ${handle(run, fields, by)}`, request);
        run.publish();
      } catch (error) {
        if (!(error instanceof Ignored)) throw error;
        run.note('ignored', `${name} was ignored. ${error.message}`, request);
      }
    };
    setHandler(defineSignal<[unknown?]>(name), onSignal, { description });
  }
  setDefaultSignalHandler((name) =>
    run.note(
      'ignored',
      `${oneLine(name, 100)} was ignored. The signals are: ${Object.keys(HANDLERS).join(', ')}.`,
    ),
  );
}
