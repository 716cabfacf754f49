import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAttempt } from '../acting.js';
import { submitOnCtrlEnter } from '../keys.js';
import { Problem } from './states.js';

interface Props {
  label: string;
  button: string;
  onSend: (text: string) => Promise<unknown>;
}

/** Asks for one piece of text, which stays in its box if it is refused. */
export function TextForm({ label, button, onSend }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { busy, problem, attempt } = useAttempt();
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => onSend(box.current?.value ?? ''));
      }}
    >
      <label>
        {label}
        <textarea ref={box} rows={4} required autofocus onKeyDown={submitOnCtrlEnter} />
      </label>
      <Problem text={problem} />
      <footer>
        <button class="primary" aria-busy={busy}>
          {button}
        </button>
      </footer>
    </form>
  );
}
