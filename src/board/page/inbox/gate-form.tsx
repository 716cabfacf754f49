// A gate's question and its choices, drawn from its data alone.
import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Gate, RunStatus } from '../../../client/index.js';
import { isWatchersGate } from '../../../domain/gates/gate.js';
import { isHeld } from '../../../domain/run/status.js';
import { act, useAttempt } from '../api/actions.js';
import { asRequestError } from '../api/request.js';
import { labelOf } from '../format.js';
import { ignoreTyping, submitOnCtrlEnter, useKeys } from '../keyboard/keys.js';
import { Problem } from '../parts/states.js';
import { Text } from '../parts/text.js';
import { hrefOf } from '../route.js';
import { discardDraft, useGateDraft } from './gate-draft.js';
import { Closed, meaningHere, Paused, RetryCommand } from './gate-notices.js';
import { GateQuestion } from './question.js';
import { useInputDelay } from './input-delay.js';

interface Props {
  run: RunStatus;
  gate: Gate;
  /** Whether the latest revision of the run's plan is on the page. */
  planShown?: boolean;
  /** Whether this is the one gate that the shortcuts act on. */
  keys?: boolean;
  /** Names the run, on a page that is another's. */
  named?: boolean;
  /** Called when it is answered here, or dismissed after it has closed. */
  onAnswered?: () => void;
}

/** The choices that need a note, each with its label. */
const PROMPTS: Partial<Record<string, string>> = {
  revise: 'What should change?',
  rename: "The branch's new name",
  clear: 'Your decision. Clear is a yes, whatever you write: to say no, choose Revise or Abort',
};
/** Approving takes keys that type no character on any keyboard, so that stray typing cannot approve. */
const SHORTCUTS: Partial<Record<string, string>> = { approve: 'Alt Enter', revise: 'R' };
const PLAN_NOTE = 'Your note. Approve gives it to the agents, and Revise to the planner';
const ends = (choice: string) => ['abort', 'reject', 'stop'].includes(choice);

export function GateForm({ run, gate, planShown, keys, named, onAnswered }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const { busy, problem, attempt } = useAttempt();
  const { note, answers, writingFor, refused, edit } = useGateDraft({ run, gate });
  const isOpen = run.gates.some(({ id }) => id === gate.id);
  // A gate that opens again under the same id may ask something else.
  const [wasClosed, setWasClosed] = useState(false);
  const closed = wasClosed || (!isOpen && !busy);
  useLayoutEffect(() => setWasClosed(closed), [closed]);
  const [first = ''] = gate.choices;
  /** A choice that waits for its note, or for a confirmation. */
  const [pending, setPending] = useState(writingFor);
  const selected = pending ?? first;
  const offered = closed ? [] : pending ? [pending] : gate.choices;
  // A note that is out of sight would be lost, or sent unawares.
  const hadNote = useRef(false);
  hadNote.current ||= note !== '';
  const offersNote = gate.kind !== 'plan' && !isWatchersGate(gate);
  const takesNote = PROMPTS[selected] !== undefined || offersNote || hadNote.current;
  function waitFor(choice?: string) {
    setPending(choice);
    if (!choice || !ends(choice)) edit({ writingFor: choice });
  }
  // One that comes back with its draft must not take the keys that move through the inbox.
  const shownPending = useRef(pending);
  useLayoutEffect(() => {
    if (pending && !ends(pending) && pending !== shownPending.current) box.current?.focus();
    shownPending.current = pending;
  }, [pending]);
  // So that the first Tab leads to the first box, and not through the whole page.
  useLayoutEffect(() => {
    if (keys && document.activeElement?.matches('body, .queue a')) {
      form.current?.focus({ preventScroll: true });
    }
  }, []);

  const ready = useInputDelay(ends(selected) ? 'confirming' : 'asking');
  // A panel's plan is its gate's own text.
  const unread = (choice: string) => choice === 'approve' && !run.template && !planShown;
  const mayChoose = (choice: string) => ready && !unread(choice);

  function send(choice: string) {
    if (!ends(choice) && !form.current?.reportValidity()) return;
    const action = {
      do: 'answer' as const,
      gate: gate.id,
      choice,
      note: box.current?.value.trim(),
      answers: Object.fromEntries(Object.entries(answers).filter(([, text]) => text.trim())),
    };
    // With a draft the form stays, to say so if another decision comes first.
    edit({ refused: undefined });
    attempt(async () => {
      await act(run.id, action, `You chose ${choice}: ${run.description}`).catch(
        (error: unknown) => {
          if (asRequestError(error).kind === 'refused') edit({ refused: choice });
          throw error;
        },
      );
      finish();
    });
  }
  function finish() {
    discardDraft({ run, gate });
    onAnswered?.();
  }
  function choose(choice: string) {
    if (!mayChoose(choice)) return;
    if (choice !== selected && (ends(choice) || PROMPTS[choice])) waitFor(choice);
    else send(choice);
  }
  const shortcut = (choice: string) => () => {
    if (form.current?.checkVisibility() && !pending && offered.includes(choice)) choose(choice);
  };
  function write() {
    const boxes = [...(form.current?.querySelectorAll('textarea') ?? [])];
    (boxes.find(({ validity }) => validity.valueMissing) ?? boxes[0])?.focus();
  }
  function onBoxKey(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== 'Enter' || !event.altKey || event.ctrlKey) return submitOnCtrlEnter(event);
    event.preventDefault();
    if (!event.repeat) shortcut('approve')();
  }
  useKeys(keys ? { 'Alt+Enter': shortcut('approve'), r: shortcut('revise'), c: write } : {});

  return (
    <form
      ref={form}
      class="card gate stack"
      aria-label={`${gate.id} of ${run.id}`}
      tabIndex={-1}
      onFocusIn={({ target }) => target instanceof HTMLTextAreaElement && edit({})}
      onSubmit={(event) => {
        event.preventDefault();
        if (closed) return;
        // Words alone do not say which of several choices they are for.
        if (offered.length === 1) send(selected);
        else form.current?.querySelector<HTMLElement>('.choices button')?.focus();
      }}
    >
      <p class="row">
        <span class="kind">{labelOf(gate.kind)}</span>
        {named ? (
          <a class="id" href={hrefOf('inbox', run.id, gate.id)}>
            {run.key}
          </a>
        ) : (
          <span class="muted id">{gate.id}</span>
        )}
      </p>
      <GateQuestion run={run} gate={gate} />
      {isHeld(run) && !closed && <Paused run={run} />}
      {!ends(selected) &&
        gate.questions?.map(({ id, text, default: usual }) => (
          <label key={id}>
            <span>
              <Text>{text}</Text>
            </span>
            <textarea
              rows={1}
              required={!usual && !pending}
              placeholder={usual ? `Default: ${usual}` : 'Needed to approve'}
              value={Object.hasOwn(answers, id) ? answers[id] : ''}
              onInput={(event) =>
                edit({ answers: { ...answers, [id]: event.currentTarget.value } })
              }
              onKeyDown={onBoxKey}
            />
          </label>
        ))}
      {takesNote && (
        <label>
          {PROMPTS[selected] ??
            (gate.kind === 'plan' && !pending ? PLAN_NOTE : 'A note (optional)')}
          <textarea
            ref={box}
            rows={3}
            required={selected in PROMPTS}
            value={note}
            onInput={(event) => edit({ note: event.currentTarget.value })}
            onKeyDown={onBoxKey}
          />
        </label>
      )}
      {closed ? <Closed run={run} gate={gate} refused={refused} /> : <Problem text={problem} />}
      <div class="choices" aria-busy={busy}>
        {offered.map((choice) => (
          <button
            key={choice}
            type="button"
            class={choice !== selected ? '' : ends(choice) ? 'danger' : 'primary'}
            aria-disabled={!mayChoose(choice)}
            // The second click of a double click would land on whatever has taken this button's place.
            onClick={(event) => event.detail < 2 && choose(choice)}
            onKeyDown={ignoreTyping}
          >
            <strong>{pending && ends(choice) ? `Yes, ${choice}` : labelOf(choice)}</strong>
            <small>
              {unread(choice)
                ? `open revision ${run.planRevision} of the plan first`
                : meaningHere(gate, choice)}
            </small>
            {keys && !pending && SHORTCUTS[choice] && <kbd>{SHORTCUTS[choice]}</kbd>}
          </button>
        ))}
        {closed && (
          <button
            type="button"
            onClick={isOpen ? () => setWasClosed(false) : finish}
            onKeyDown={ignoreTyping}
          >
            <strong>{isOpen ? 'Answer it again' : 'Dismiss'}</strong>
            <small>{isOpen ? 'this gate has opened once more' : 'drop what you typed'}</small>
          </button>
        )}
        {pending && !closed && (
          <button type="button" onClick={() => waitFor(undefined)}>
            <strong>Back</strong>
          </button>
        )}
      </div>
      {offered.includes('retry') && <RetryCommand run={run} gate={gate} />}
    </form>
  );
}
