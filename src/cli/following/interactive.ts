// Follows a run on a terminal: its events so far, what it is doing now, and a prompt at each gate.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Quintet, RunStatus } from '../../client/index.js';
import { QuintetError } from '../../domain/errors.js';
import { hasEnded, treeOf } from '../../domain/run/status.js';
import { askAtGate, Dismissed } from './ask-gate.js';
import { LiveView } from './live-view.js';
import { colour, sanitized } from '../terminal.js';
import { eventView } from '../views/status.js';

const TREE_POLL_MS = 500;

const gatesIn = (status: RunStatus) =>
  treeOf(status).flatMap((run) =>
    run.gates.map((gate) => ({
      run,
      gate,
      name: `${run.id} ${gate.id} ${gate.asked} ${gate.text}`,
    })),
  );

/** Resolves with the last status: that of the ended run, or of the moment at which the person left. */
export async function followInteractively(
  quintet: Quintet,
  first: RunStatus,
  leave: AbortController,
): Promise<RunStatus> {
  const view = new LiveView(quintet);
  let status = first;
  let asking: { name: string; dismiss: AbortController; done: Promise<void> } | undefined;
  let failure: { error: unknown } | undefined;
  // A line printed under an open prompt would garble it.
  const held: string[] = [];
  // The status may still show a gate that has just been answered here.
  const answered = new Set<string>();

  function refresh(): void {
    if (asking) {
      if (!gatesIn(status).some(({ name }) => name === asking?.name)) asking.dismiss.abort();
      return;
    }
    for (const line of held.splice(0)) view.print(line);
    if (hasEnded(status) || leave.signal.aborted) return;
    const open = gatesIn(status).find(({ name }) => !answered.has(name));
    if (!open) return view.show(status);

    view.hide();
    const dismiss = new AbortController();
    const done = askAtGate(quintet, open.run, open.gate, dismiss.signal)
      .then(() => void answered.add(open.name))
      .catch((error: unknown) => {
        if (error instanceof QuintetError) held.push(colour.red(sanitized(error.message)));
        else if (!(error instanceof Dismissed)) failure = { error };
        if (failure || (error instanceof Dismissed && !dismiss.signal.aborted)) leave.abort();
      })
      .finally(() => {
        asking = undefined;
        refresh();
      });
    asking = { name: open.name, dismiss, done };
  }

  // A child's stage and gates are in its own history, not in its lead's.
  async function followTree(): Promise<void> {
    while (!leave.signal.aborted) {
      await sleep(TREE_POLL_MS, undefined, { ref: false });
      const tree =
        (status.stage === 'delegate' || status.stage === 'investigate') &&
        (await quintet.status(first.id).catch(() => null));
      if (!tree || leave.signal.aborted) continue;
      status = tree;
      refresh();
    }
  }

  void followTree();
  try {
    for await (const update of quintet.follow(first.id, leave.signal)) {
      if (update.type === 'event') held.push(eventView(sanitized(update.event), first.startedAt));
      else {
        const { subIssues, children } = update.status.subIssues.length > 0 ? update.status : status;
        status = { ...update.status, subIssues, children };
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
