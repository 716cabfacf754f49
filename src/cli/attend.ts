// Stays with a run on a terminal: its story so far, what it is doing now, and a prompt at each gate.
import type { Quintet, RunStatus } from '../client/index.js';
import { QuintetError } from '../domain/errors.js';
import { hasEnded } from '../domain/status.js';
import { askAt, Dismissed } from './ask.js';
import { LiveView } from './live-view.js';
import { colour, harmless } from './terminal.js';
import { eventView } from './views/status.js';

/** Resolves with the last status: that of the ended run, or of the moment at which the person left. */
export async function attend(
  quintet: Quintet,
  first: RunStatus,
  leave: AbortController,
): Promise<RunStatus> {
  const view = new LiveView(quintet);
  let status = first;
  let asking: { gate: string; dismiss: AbortController; done: Promise<void> } | undefined;
  let failure: { error: unknown } | undefined;
  // A line printed under an open prompt would garble it.
  const held: string[] = [];

  function refresh(): void {
    if (asking) {
      if (!status.gates.some(({ id }) => id === asking?.gate)) asking.dismiss.abort();
      return;
    }
    for (const line of held.splice(0)) view.print(line);
    if (hasEnded(status) || leave.signal.aborted) return;
    const [gate] = status.gates;
    if (!gate) return view.show(status);

    view.hide();
    const dismiss = new AbortController();
    const done = askAt(quintet, status, gate, dismiss.signal)
      .then(() => {
        status = { ...status, gates: status.gates.filter(({ id }) => id !== gate.id) };
      })
      .catch((error: unknown) => {
        if (error instanceof QuintetError) held.push(colour.red(harmless(error.message)));
        else if (!(error instanceof Dismissed)) failure = { error };
        if (failure || (error instanceof Dismissed && !dismiss.signal.aborted)) leave.abort();
      })
      .finally(() => {
        asking = undefined;
        refresh();
      });
    asking = { gate: gate.id, dismiss, done };
  }

  try {
    for await (const update of quintet.follow(first.id, leave.signal)) {
      if (update.type === 'event') held.push(eventView(harmless(update.event), first.startedAt));
      else {
        status = update.status;
        refresh();
      }
    }
  } finally {
    leave.abort();
    asking?.dismiss.abort();
    await asking?.done;
    view.hide();
  }
  if (failure) throw failure.error;
  return status;
}
