// A gate's question and its choices, drawn from its data alone.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Gate, RunStatus } from '../../../client/index.js';
import { GATE_CHOICES } from '../../../domain/gate.js';
import { act, useAttempt } from '../acting.js';
import { labelOf } from '../format.js';
import { submitOnCtrlEnter, useKeys } from '../keys.js';
import { Problem } from '../parts/states.js';
import { Text } from '../parts/text.js';
import { hrefOf } from '../route.js';

interface Props {
  run: RunStatus;
  gate: Gate;
  /** Whether this is the one gate that the shortcuts act on. */
  keys?: boolean;
  /** Names the run, on a page that is another's. */
  named?: boolean;
  onAnswered?: () => void;
}

const MEANINGS: Partial<Record<string, Partial<Record<string, string>>>> = GATE_CHOICES;
/** The choices that are nothing without words. */
const PROMPTS: Partial<Record<string, string>> = {
  revise: 'What should change?',
  clear: 'Your decision',
};
const SHORTCUTS: Partial<Record<string, string>> = { approve: 'A', revise: 'R' };
const ends = (choice: string) => choice === 'abort' || choice === 'reject';

/** A second press of a key must not answer the gate that has just come up. */
const KEY_REST_MS = 700;
let lastAnswered = -Infinity;

const HEADLINE_CHARS = 120;

function Asking({ run, gate: { kind, text } }: Props) {
  // A plan's description is the heading already.
  const asked = kind === 'plan' ? text.replace(`? ${run.description}`, '?') : text;
  const [headline = ''] = asked.split('\n', 1);
  return (
    <p class="question prose">
      {headline.length <= HEADLINE_CHARS ? (
        <strong>
          <Text>{headline}</Text>
        </strong>
      ) : (
        <Text>{headline}</Text>
      )}
      <Text>{asked.slice(headline.length)}</Text>
    </p>
  );
}

export function GateForm({ run, gate, keys, named, onAnswered }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const { busy, problem, attempt } = useAttempt();
  const [first = ''] = gate.choices;
  /** A choice that waits for its words, or for a second thought. */
  const [pending, setPending] = useState<string>();
  const [answers, setAnswers] = useState<Record<string, string>>({});
  const inHand = pending ?? first;
  const takesNote = PROMPTS[inHand] !== undefined || (gate.kind !== 'plan' && !ends(inHand));
  useLayoutEffect(() => {
    if (pending) box.current?.focus();
  }, [pending]);

  function send(choice: string) {
    if (!ends(choice) && !form.current?.reportValidity()) return;
    const note = box.current?.value.trim() || undefined;
    const given = Object.fromEntries(Object.entries(answers).filter(([, text]) => text.trim()));
    const action = { do: 'answer', gate: gate.id, choice, note, answers: given } as const;
    attempt(async () => {
      await act(run.id, action, `You chose ${choice}: ${run.description}`);
      lastAnswered = performance.now();
      onAnswered?.();
    });
  }
  function choose(choice: string) {
    if (choice !== inHand && (ends(choice) || PROMPTS[choice])) setPending(choice);
    else send(choice);
  }
  const shortcut = (choice: string) => () => {
    const seen = form.current?.checkVisibility() && performance.now() - lastAnswered > KEY_REST_MS;
    if (seen && !pending && gate.choices.includes(choice)) choose(choice);
  };
  useKeys(
    keys ? { a: shortcut('approve'), r: shortcut('revise'), c: () => box.current?.focus() } : {},
  );

  return (
    <form
      ref={form}
      class="card gate stack"
      aria-label={`${gate.id} of ${run.id}`}
      onSubmit={(event) => {
        event.preventDefault();
        send(inHand);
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
      <Asking run={run} gate={gate} />
      {!pending &&
        gate.questions?.map(({ id, text, default: usual }) => (
          <label key={id}>
            <span>
              <Text>{text}</Text>
            </span>
            <textarea
              rows={1}
              required={!usual}
              placeholder={usual ? `Default: ${usual}` : 'Needs your answer'}
              value={Object.hasOwn(answers, id) ? answers[id] : ''}
              onInput={(event) => setAnswers({ ...answers, [id]: event.currentTarget.value })}
              onKeyDown={submitOnCtrlEnter}
            />
          </label>
        ))}
      {takesNote && (
        <label>
          {PROMPTS[inHand] ?? 'A note (optional)'}
          <textarea ref={box} rows={3} required={inHand in PROMPTS} onKeyDown={submitOnCtrlEnter} />
        </label>
      )}
      <Problem text={problem} />
      <div class="choices" aria-busy={busy}>
        {(pending ? [pending] : gate.choices).map((choice) => (
          <button
            key={choice}
            type="button"
            class={choice !== inHand ? '' : ends(choice) ? 'danger' : 'primary'}
            // The second click of a double click would land on whatever has taken this button's place.
            onClick={(event) => event.detail < 2 && choose(choice)}
          >
            <strong>{pending && ends(choice) ? `Yes, ${choice}` : labelOf(choice)}</strong>
            <small>{MEANINGS[gate.kind]?.[choice]}</small>
            {keys && !pending && SHORTCUTS[choice] && <kbd>{SHORTCUTS[choice]}</kbd>}
          </button>
        ))}
        {pending && (
          <button type="button" onClick={() => setPending(undefined)}>
            <strong>Back</strong>
          </button>
        )}
      </div>
    </form>
  );
}
