import { useEffect, useState } from 'preact/hooks';

const SHOWN_MS = 6000;

export function toast(text: string): void {
  dispatchEvent(new CustomEvent('toast', { detail: { text } }));
}

export function Toasts() {
  const [shown, setShown] = useState<{ text: string }[]>([]);
  useEffect(() => {
    function show(event: Event) {
      const { detail } = event as CustomEvent<{ text: string }>;
      setShown((all) => [...all, detail]);
      setTimeout(() => setShown((all) => all.filter((each) => each !== detail)), SHOWN_MS);
    }
    addEventListener('toast', show);
    return () => removeEventListener('toast', show);
  }, []);
  return (
    <div class="toasts" role="status">
      {shown.map((each) => (
        <p key={each}>{each.text}</p>
      ))}
    </div>
  );
}
