import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAttempt } from '../api/actions.js';
import { useDraft } from '../drafts.js';
import { submitOnCtrlEnter } from '../keyboard/keys.js';
import { Problem, TooLate } from './states.js';

interface Props {
  /** The name under which the text is kept until it is sent. */
  draft: string;
  label: string;
  button: string;
  optional?: boolean;
  /** Why it can no longer be sent. */
  tooLate?: string | null;
  onSend: (text: string) => Promise<unknown>;
  /** What else goes with the text. */
  children?: ComponentChildren;
}

/** Asks for one piece of text, which stays in its box if it is refused. */
export function TextForm({ draft, label, button, optional, tooLate, onSend, children }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useDraft(draft, '');
  const { busy, problem, attempt } = useAttempt();
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!tooLate) attempt(() => onSend(text).then(() => setText(undefined)));
      }}
    >
      <label>
        {label}
        <textarea
          ref={box}
          rows={4}
          required={!optional}
          autofocus
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value || undefined)}
          onKeyDown={submitOnCtrlEnter}
        />
      </label>
      {children}
      {tooLate && !busy ? <TooLate text={tooLate} /> : <Problem text={problem} />}
      <footer>
        <button class="primary" aria-busy={busy} aria-disabled={Boolean(tooLate)}>
          {button}
        </button>
      </footer>
    </form>
  );
}
