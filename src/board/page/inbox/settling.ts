// When a gate is ready for an answer.
import { useLayoutEffect, useState } from 'preact/hooks';

const SETTLE_MS = 600;

/** Until the person or the runs change it, the page is as it was loaded: nothing has taken another's place. */
let firstView = true;
for (const change of ['click', 'keydown', 'hashchange', 'news']) {
  addEventListener(change, () => (firstView = false), { capture: true, once: true });
}

/** False for a moment after each `step` appears: a key or a click then was meant for what was there. */
export function useSettled(step: string): boolean {
  const [settled, setSettled] = useState(firstView ? step : undefined);
  useLayoutEffect(() => {
    if (firstView) return undefined;
    setSettled(undefined);
    // From the frame that draws it, which a hidden tab puts off until it is shown.
    let timer: number | undefined;
    const frame = requestAnimationFrame(() => {
      timer = window.setTimeout(() => setSettled(step), SETTLE_MS);
    });
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }, [step]);
  return settled === step;
}
