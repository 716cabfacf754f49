// Hooks on the browser: its events, the time, and what the person can see.
import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

/** Listens from before the first paint. Only the first `listener` is used. */
export function useEvent(target: EventTarget, name: string, listener: (event: Event) => void) {
  useLayoutEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  }, []);
}

export function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEvent(document, 'visibilitychange', () => setVisible(!document.hidden));
  return visible;
}

export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** True from when the element first comes within a screen's height of the view. */
export function useSeen(element: RefObject<Element | null>): boolean {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some(({ isIntersecting }) => isIntersecting)) setSeen(true);
      },
      { rootMargin: '100% 0px' },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return seen;
}
