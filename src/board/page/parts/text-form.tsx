import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAttempt } from '../api/actions.js';
import { submitOnCtrlEnter } from '../keyboard/keys.js';
import { Problem, TooLate } from './states.js';

interface Props {
  label: string;
  button: string;
  /** Why it can no longer be sent. */
  tooLate?: string | null;
  onSend: (text: string) => Promise<unknown>;
}

/** Asks for one piece of text, which stays in its box if it is refused. */
export function TextForm({ label, button, tooLate, onSend }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { busy, problem, attempt } = useAttempt();
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!tooLate) attempt(() => onSend(box.current?.value ?? ''));
      }}
    >
      <label>
        {label}
        <textarea ref={box} rows={4} required autofocus onKeyDown={submitOnCtrlEnter} />
      </label>
      {tooLate && !busy ? <TooLate text={tooLate} /> : <Problem text={problem} />}
      <footer>
        <button class="primary" aria-busy={busy} aria-disabled={Boolean(tooLate)}>
          {button}
        </button>
      </footer>
    </form>
  );
}
