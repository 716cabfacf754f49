import { useState } from 'preact/hooks';
import { useEvent } from '../hooks.js';

const SHOWN_MS = 6000;

export function toast(text: string): void {
  dispatchEvent(new CustomEvent('toast', { detail: { text } }));
}

export function Toasts() {
  const [shown, setShown] = useState<{ text: string }[]>([]);
  useEvent(window, 'toast', (event) => {
    const { detail } = event as CustomEvent<{ text: string }>;
    setShown((all) => [...all, detail]);
    setTimeout(() => setShown((all) => all.filter((each) => each !== detail)), SHOWN_MS);
  });
  return (
    <div class="toasts" role="status">
      {shown.map((each) => (
        <p key={each}>{each.text}</p>
      ))}
    </div>
  );
}
