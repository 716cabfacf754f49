// The only way in for a person's decision. Every signal is recorded, whether it is taken or not.
import { takenBy, whyNotTake } from '../../../domain/attempts/taking.js';
import { withHint } from '../../../domain/errors.js';
import { type Answer, answerProblem, planGateId } from '../../../domain/gates/gate.js';
import { LIMITS } from '../../../domain/limits.js';
import { noListenerIn } from '../../../domain/render/verify-words.js';
import { takesMessages } from '../../../domain/run/status.js';
import { oneLine } from '../../../domain/text.js';
import { hasRoomFor, noteOf } from '../../../domain/run/progress/steering.js';
import { isCurrent } from '../../format-1.js';
import type { SignalHandlers, Signals } from '../../signals.js';
import { listen } from './listen.js';
import type { Runtime } from '../runtime.js';

type Run = Pick<
  Runtime,
  | 'snapshot'
  | 'status'
  | 'journal'
  | 'pace'
  | 'gates'
  | 'edits'
  | 'steering'
  | 'lead'
  | 'children'
  | 'attemptRuns'
>;

/** A signal that the run cannot take, with the reason. */
class Ignored extends Error {}

const FULL = `A run's messages and notes may total ${LIMITS.messagesChars} characters.`;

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

/** The words that any answer to a gate may bring. */
function wordsIn(fields: Fields): Partial<Pick<Answer, 'note' | 'answers'>> {
  if (!(fields.note || fields.answers) || !isCurrent()) return {};
  return { note: fields.note ? textIn(fields, 'note') : undefined, answers: answersIn(fields) };
}

function requireRoom({ steering }: Run, text: string): void {
  if (hasRoomFor(steering.state, text) || !isCurrent()) return;
  throw new Ignored(FULL);
}

function planGate({ snapshot }: Run, { revision }: Fields): string {
  const { planRevision } = snapshot();
  if (typeof revision !== 'number') throw new Ignored('"revision" must be a number.');
  if (revision === planRevision) return planGateId(revision);
  throw new Ignored(
    planRevision === 0
      ? 'There is no plan yet.'
      : `It names revision ${revision}, but the plan is at revision ${planRevision}. Read that with \`quintet show\`.`,
  );
}

function answer(
  run: Run,
  id: string,
  given: Pick<Answer, 'choice' | 'by'> & Partial<Answer>,
): string {
  const { choice, by, answers = {} } = given;
  const open = run.gates.find(id);
  if (!open) throw new Ignored(`The gate ${id} is not open.`);
  if (open.gate.kind === 'stop_condition' && (choice === 'clear' || !isCurrent())) {
    throw new Ignored('Only `quintet clear` (clearStopCondition) clears a stop condition.');
  }
  const problem = answerProblem(open.gate, { choice, note: given.note ?? null, answers });
  if (problem) throw new Ignored(withHint(...problem));
  const note = (choice === 'approve' ? given.note : noteOf(given)) || null;
  if (note) requireRoom(run, note);
  open.answer = { choice, note, answers, by };
  run.steering.takeAnswer(open.gate, open.answer);
  return `chose ${choice} at ${id}${note ? `: ${note}` : '.'}`;
}

/** An attempt takes messages only through its run, so that all attempts get the same ones. */
function refuseDirectToAttempt({ status }: Run, fields: Fields): void {
  const { attempt, parent } = status();
  if (!attempt || fields.fromLead === true) return;
  throw new Ignored(
    `This is one of the attempts of ${parent}. Say it to that run, and all hear it.`,
  );
}

function clear(run: Run, fields: Fields, by: string): string {
  refuseDirectToAttempt(run, fields);
  const [id, decision] = [textIn(fields, 'id'), textIn(fields, 'decision')];
  const condition = run.steering.state.conditions.find((each) => each.id === id);
  if (!condition) throw new Ignored(`The run has no stop condition ${id}.`);
  if (condition.cleared) throw new Ignored(`${id} was already cleared by ${condition.cleared.by}.`);
  run.steering.clear(condition, decision, by);
  const open = run.gates.find(id);
  if (open) open.answer = { choice: 'clear', note: decision, answers: {}, by };
  return `cleared ${id}: ${decision}`;
}

function tell(run: Run, fields: Fields, by: string): string {
  refuseDirectToAttempt(run, fields);
  const [state, status] = [run.snapshot(), run.status()];
  const { stage } = status;
  // A lead has acknowledged it, and may have added to it, so its length is not checked again.
  const passedOn = run.lead && fields.fromLead === true && typeof fields.text === 'string';
  const text = passedOn ? String(fields.text) : textIn(fields, 'text');
  if (state.result) throw new Ignored('It is too late: the change is committed.');
  if (!takesMessages(status)) throw new Ignored(noListenerIn(status));
  if (state.panel?.conclusion && isCurrent()) {
    throw new Ignored('It is too late: the panel has concluded.');
  }
  if (!passedOn && (stage === 'commit' || stage === 'integrate') && status.state === 'running') {
    throw new Ignored(
      'It is too late: the change is being committed. Pause the run, and tell it once it is paused.',
    );
  }
  if (state.messages.join('').length + text.length > LIMITS.messagesChars) throw new Ignored(FULL);
  requireRoom(run, text);
  run.steering.send(text, by);
  return `said: ${text}`;
}

function takeAttempt(run: Run, { attempt }: Fields, by: string): string {
  const status = run.status();
  const problem = whyNotTake(status, attempt);
  if (problem) throw new Ignored(withHint(...problem));
  if (status.result) {
    throw new Ignored('The change is committed. Take the attempt once the run has ended.');
  }
  const number = Number(attempt);
  run.attemptRuns?.choose(takenBy(by, number));
  return `took attempt ${number}.`;
}

function pause(run: Run, fields: Fields, by: string): string {
  // A sub-issue hears of it a moment after the person was answered.
  const since = typeof fields.since === 'number' && run.lead ? fields.since : Date.now();
  run.pace.paused = true;
  run.pace.takenOver ||= fields.takeover === true;
  run.edits.expect();
  run.edits.allow(since);
  run.children.forward('pause', { by, since });
  return fields.takeover === true ? 'paused the run, to take it over.' : 'paused the run.';
}

function resume(run: Run, _fields: Fields, by: string): string {
  if (!run.pace.paused) throw new Ignored('The run is not paused.');
  run.pace.paused = false;
  run.pace.takenOver = false;
  run.edits.expect();
  run.children.forward('resume', { by });
  return 'resumed the run.';
}

/** Each handler returns what the person did, or throws `Ignored`. */
type Handler = (run: Run, fields: Fields, by: string) => string;

const HANDLERS: Record<keyof Signals, [description: string, handle: Handler]> = {
  approvePlan: [
    'Approve a plan: {"revision": 1, "answers": {"q1": "..."}}',
    (run, fields, by) =>
      answer(run, planGate(run, fields), {
        ...wordsIn(fields),
        choice: 'approve',
        answers: answersIn(fields),
        by,
      }),
  ],
  revisePlan: [
    'Ask for a new plan: {"revision": 1, "feedback": "..."}',
    (run, fields, by) =>
      answer(run, planGate(run, fields), {
        ...wordsIn(fields),
        choice: 'revise',
        note: textIn(fields, 'feedback'),
        by,
      }),
  ],
  rejectPlan: [
    'End the run at its plan: {"revision": 1}',
    (run, fields, by) =>
      answer(run, planGate(run, fields), { ...wordsIn(fields), choice: 'reject', by }),
  ],
  clearStopCondition: [
    'Clear a stop condition, which is a yes: {"id": "sc-1", "decision": "..."}. To say no, send answerGate with revise or abort',
    clear,
  ],
  answerGate: [
    'Answer a gate: {"gate": "stuck-1", "choice": "continue", "note": "..."}',
    (run, fields, by) =>
      answer(run, textIn(fields, 'gate'), {
        ...wordsIn(fields),
        choice: textIn(fields, 'choice'),
        note: fields.note ? textIn(fields, 'note') : undefined,
        by,
      }),
  ],
  tell: ['Give the agents a message as soon as they can take it: {"text": "..."}', tell],
  takeAttempt: ['Go on with this attempt, and not the chosen one: {"attempt": 2}', takeAttempt],
  pause: [
    'Hold the run once what is under way has finished. Edit its checkout only once it is paused',
    pause,
  ],
  resume: ['Let a paused run go on', resume],
};

export function takeSignals(run: Run & Pick<Runtime, 'teamSignals'>): void {
  const handlers: SignalHandlers = { ...run.teamSignals };
  for (const [name, [description, handle]] of Object.entries(HANDLERS)) {
    const onSignal = (argument?: unknown) => {
      const fields = fieldsOf(argument);
      const label = (value: unknown) =>
        typeof value === 'string' ? oneLine(value, 100) : undefined;
      const [by, request] = [label(fields.by) || 'A person', label(fields.request)];
      try {
        if (run.pace.closing) throw new Ignored('The run is ending.');
        const open = run.gates.unanswered;
        const done = handle(run, fields, by);
        const gate = open.find(({ id }) => !run.gates.find(id))?.id;
        run.journal.note('decision', `${by} ${done}`, { request, gate });
        run.journal.changed();
      } catch (error) {
        if (!(error instanceof Ignored)) throw error;
        run.journal.note('ignored', `${name} was ignored. ${error.message}`, { request });
      }
    };
    handlers[name] = [description, onSignal];
  }
  listen(handlers, (name) =>
    run.journal.note(
      'ignored',
      `${oneLine(name, 100)} was ignored. The signals are: ${Object.keys(HANDLERS).join(', ')}.`,
    ),
  );
}
