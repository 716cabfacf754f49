// Back and a reload return to where the person was. The browser would try before the view has its data.
import { currentRoute } from './route.js';

const TAKING_OVER = ['wheel', 'touchstart', 'pointerdown', 'keydown', 'hashchange'];

/** The name of the history's current entry. */
function entryNow(): string {
  if (typeof history.state !== 'string') history.replaceState(`scroll:${Math.random()}`, '');
  return history.state as string;
}

/** Scrolls there each time that the page grows, until the person takes over. */
function returnTo(top: number): void {
  const growth = new ResizeObserver(() => scrollTo(0, top));
  growth.observe(document.body);
  const done = new AbortController();
  const stop = () => (growth.disconnect(), done.abort());
  for (const name of TAKING_OVER) {
    addEventListener(name, stop, { signal: done.signal, capture: true });
  }
  addEventListener('scroll', () => Math.abs(scrollY - top) < 1 && stop(), { signal: done.signal });
}

/** A run's tabs are one view, so changing tabs does not move the page. */
const viewNow = () => currentRoute().parts.slice(0, 2).join('/');

export function keepScrollPositions(): void {
  history.scrollRestoration = 'manual';
  let [entry, view] = ['', viewNow()];
  const leave = () => sessionStorage.setItem(entry, String(scrollY));
  function arrive() {
    const before = view;
    [entry, view] = [entryNow(), viewNow()];
    const top = Number(sessionStorage.getItem(entry));
    if (top > 0) returnTo(top);
    else if (view !== before) scrollTo(0, 0);
  }
  arrive();
  addEventListener('pagehide', leave);
  addEventListener('hashchange', () => (leave(), arrive()));
}
