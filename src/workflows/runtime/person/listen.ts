// Registers all of a run's signal handlers at once, when everything that they use exists.
import { defineSignal, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { isCurrent } from '../../format-1.js';
import type { SignalHandlers } from '../../signals.js';

export function listen(handlers: SignalHandlers, onUnknown: (name: string) => void): void {
  const byName = new Map(Object.entries(handlers));
  const dispatch = (name: string, argument?: unknown) => {
    const [, handle] = byName.get(name) ?? [];
    return handle ? handle(argument as never) : onUnknown(name);
  };
  // Signals that came before the first task have been waiting. The default handler gets them in
  // the order in which they came, where each named one would take only its own.
  if (isCurrent()) setDefaultSignalHandler(dispatch);
  for (const [name, [description]] of byName) {
    setHandler(defineSignal<[unknown?]>(name), (value) => dispatch(name, value), { description });
  }
  setDefaultSignalHandler(dispatch);
}
