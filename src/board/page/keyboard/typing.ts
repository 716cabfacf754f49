// Tells a shortcut from a letter of some word that has no box to go to.

export const TEXT_BOX = 'textarea, input:not([type=checkbox])';
const PAUSE_MS = 1500;

/** From when the person enters a box until they leave it, even if the page takes it away. */
let inBox = false;
let lastLetterAt = -Infinity;

const leaveBox = () => (inBox = false);
function stopTyping() {
  leaveBox();
  lastLetterAt = -Infinity;
}

function enter({ target }: Event) {
  if (target instanceof Element && target.matches(TEXT_BOX)) inBox = true;
}

addEventListener('focusin', enter);
addEventListener('pointerdown', (event) => {
  stopTyping();
  enter(event);
});
addEventListener('hashchange', leaveBox);

export const isLetter = ({ key, ctrlKey, metaKey }: KeyboardEvent) =>
  !ctrlKey && !metaKey && /^.$|^(?:Dead|Process)$/u.test(key);

/** Whether a key that is pressed now goes on from words that were typed before. */
export function isTyping(): boolean {
  return inBox || performance.now() - lastLetterAt < PAUSE_MS;
}

/** Takes every key that was no shortcut. */
export function trackTyping(event: KeyboardEvent, target: Element | undefined): void {
  const { key, altKey, ctrlKey, metaKey } = event;
  const toBox = target?.matches(TEXT_BOX);
  const sends =
    toBox && key === 'Enter' && (altKey || ctrlKey || metaKey || target?.matches('input'));
  if (key === 'Escape' || key === 'Tab' || sends) return stopTyping();
  // A space that starts no sentence scrolls the page, or presses a button.
  if (!isLetter(event) || (key === ' ' && !toBox && !isTyping())) return;
  lastLetterAt = performance.now();
  enter(event);
}
