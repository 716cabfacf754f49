import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const TAKES_TEXT = 'input, textarea, select';

function nameOf({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): string {
  if (ctrlKey || metaKey) return '';
  return altKey ? `Alt+${key}` : key;
}

/** Shortcuts. None fires in a text box, under a dialog, or from a key that is held down. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.repeat || document.querySelector('dialog[open]')) return;
      const { target, key } = event;
      const action = keys[nameOf(event)];
      if (target instanceof HTMLElement && target.matches(TAKES_TEXT)) {
        if (key === 'Escape') target.blur();
      } else if (action) {
        event.preventDefault();
        action();
      }
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

/** For a button that decides. Neither a held Enter nor the space after a stray word may press it. */
export function ignoreTyping(event: TargetedKeyboardEvent<HTMLButtonElement>): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
  if (/^\S$|^(?:Dead|Process)$/u.test(event.key)) event.currentTarget.blur();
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
