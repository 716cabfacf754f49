import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const TAKES_TEXT = 'input, textarea, select';

const TYPING_MS = 600;
let [latest, other]: (KeyboardEvent | undefined)[] = [];

function remember(event: KeyboardEvent) {
  if (!/^.$/u.test(event.key)) return;
  if (event.key !== latest?.key) other = latest;
  latest = event;
}
addEventListener('keydown', remember, { capture: true });

/** Whether the key in hand came close behind another, as in words typed outside their box. */
export const isTyping = () => !!latest && !!other && latest.timeStamp - other.timeStamp < TYPING_MS;

/** Single-key shortcuts. None fires while typing, under a dialog, or from a key that is held down. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      if (document.querySelector('dialog[open]')) return;
      const { target, key } = event;
      if (target instanceof HTMLElement && target.matches(TAKES_TEXT)) {
        if (key === 'Escape') target.blur();
      } else if (keys[key]) {
        event.preventDefault();
        keys[key]();
      }
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

/** For a text area, in which Enter alone is a new line. */
export function submitOnCtrlEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
}

/** Moves the focus to the next or the previous of the elements that match. */
export function moveFocus(selector: string, by: 1 | -1): void {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const at = all.findIndex((each) => each === document.activeElement);
  all[at < 0 ? 0 : at + by]?.focus();
}
