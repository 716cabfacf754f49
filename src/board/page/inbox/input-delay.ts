// A gate takes no answer in the moment after it appears.
import { useLayoutEffect, useState } from 'preact/hooks';

const DELAY_MS = 600;

/** Until the person or the runs change it, the page is as it was loaded: nothing has taken another's place. */
let firstView = true;
for (const change of ['click', 'keydown', 'hashchange', 'news']) {
  addEventListener(change, () => (firstView = false), { capture: true, once: true });
}

/** False for a moment after each `step` appears: a key or a click then was meant for what was there. */
export function useInputDelay(step: string): boolean {
  const [ready, setReady] = useState(firstView ? step : undefined);
  useLayoutEffect(() => {
    if (firstView) return undefined;
    setReady(undefined);
    // From the frame that draws it, which a hidden tab puts off until it is shown.
    let timer: number | undefined;
    const frame = requestAnimationFrame(() => {
      timer = window.setTimeout(() => setReady(step), DELAY_MS);
    });
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }, [step]);
  return ready === step;
}
