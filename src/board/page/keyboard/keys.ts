import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { toast } from '../parts/toasts.js';
import { isLetter, isTyping, TEXT_BOX, trackTyping } from './typing.js';

type Keys = Record<string, (() => void) | undefined>;

const KEYS_IGNORED =
  'What you typed went into no box, and did nothing. Press Escape to use shortcuts.';
const bound = new Set<Keys>();
let warned = false;

function nameOf({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): string {
  if (ctrlKey || metaKey) return '';
  return altKey ? `Alt+${key}` : key;
}

/** Returns whether the key was taken as a shortcut. */
function onKey(event: KeyboardEvent, target: HTMLElement | undefined): boolean {
  const { key, repeat } = event;
  const underDialog = document.querySelector('dialog[open]') !== null;
  if (target?.matches(`${TEXT_BOX}, select`)) {
    if (key === 'Escape' && !underDialog) target.blur();
    return false;
  }
  const actions = underDialog ? [] : [...bound].flatMap((keys) => keys[nameOf(event)] ?? []);
  if (isTyping()) {
    // They would press whichever button has the focus.
    if (key === ' ' || key === 'Enter') event.preventDefault();
    if (actions.length > 0 && !warned) toast(KEYS_IGNORED);
    warned ||= actions.length > 0;
    return false;
  }
  warned = false;
  if (actions.length === 0) return false;
  event.preventDefault();
  if (!repeat) for (const action of actions) action();
  return true;
}

addEventListener('keydown', (event) => {
  const target = event.target instanceof HTMLElement ? event.target : undefined;
  if (!onKey(event, target)) trackTyping(event, target);
});

/** Shortcuts. None fires in a text box, under a dialog, amid typing, or from a key that is held down. */
export function useKeys(keys: Keys): void {
  useLayoutEffect(() => {
    bound.add(keys);
    return () => void bound.delete(keys);
  });
}

/** For a button that decides. Neither a held Enter nor the space after a stray word may press it. */
export function ignoreTyping(event: TargetedKeyboardEvent<HTMLButtonElement>): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
  if (isLetter(event) && event.key !== ' ') event.currentTarget.blur();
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
