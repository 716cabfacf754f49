// The tool that puts a gate to the person. The caller says which run; all that is recorded in the
// person's name comes from the form.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { sendAnswer } from '../client/control/answering.js';
import type { Gate, RunStatus } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { answerCommand, commandFor, meaningOf } from '../domain/render/gate-commands.js';
import { treeOf } from '../domain/run/status.js';
import { oneLine, someOf } from '../domain/text.js';
import { ask } from './form.js';
import { gateForm, answerIn } from './gate-form.js';
import { annotations, decided, undecided } from './outcomes.js';
import { summaryOf } from './summary.js';
import { type Call, data, runId, tool } from './tool.js';

/** The run's own gate comes before a sub-issue's of the same id. */
function gateIn(status: RunStatus, wanted?: string): { run: RunStatus; gate: Gate } {
  const open = treeOf(status).flatMap((run) => run.gates.map((gate) => ({ run, gate })));
  const found = open.find(({ gate }) => wanted === undefined || gate.id === wanted);
  if (found) return found;
  const names = open.map(({ run, gate }) => `${gate.id} of ${run.id}`);
  throw new InputError(
    open.length > 0
      ? `The run has no open gate "${oneLine(wanted ?? '')}". Open: ${someOf(names, 20)}.`
      : `The run has no open gate. It is ${status.state}, at ${status.stage}.`,
    'Read its status again.',
  );
}

/** It may be typed much later, and must not apply to a newer plan. */
function pinnedCommand({ id, planRevision }: RunStatus, gate: Gate, choice: string): string {
  if (gate.kind !== 'plan') return commandFor(id, gate, choice);
  return choice === 'approve'
    ? `${commandFor(id, gate, choice)} --revision ${planRevision}`
    : answerCommand(id, gate, choice);
}

function commandsAt(run: RunStatus, gate: Gate) {
  const answers = gate.choices.map((choice) => ({
    command: pinnedCommand(run, gate, choice),
    does: meaningOf(gate, choice),
  }));
  return [{ command: `quintet show ${run.id}`, does: 'read the evidence' }, ...answers];
}

async function decide({ id, gate: wanted }: { id: string; gate?: string }, call: Call) {
  const { quintet, mcp, signal } = call;
  const { run, gate } = gateIn(await quintet.status(id), wanted);
  const asked = await ask(mcp, gateForm(call, await quintet.show(run.id), gate), signal);
  if (asked.outcome !== 'answered') return undecided(asked, commandsAt(run, gate));

  const now = await quintet.status(run.id);
  if (!now.gates.some((open) => isDeepStrictEqual(open, gate))) {
    const why = `${gate.id} was answered elsewhere, or changed, while the form was open. Tell the person that their answer was not used.`;
    return data({ outcome: 'outdated', why, run: summaryOf(now) });
  }
  const { choice, filled } = asked;
  return decided(
    choice,
    await sendAnswer(quintet, run, gate, { choice, ...answerIn(gate, filled) }),
  );
}

export const DECIDING_TOOL = tool({
  name: 'decide',
  title: 'Ask the person to decide a gate',
  description:
    'Shows the person an open gate (a plan to approve, a stop condition, a stuck run) with its evidence, in a form, and passes on their answer. You cannot answer for them, even if they told you what they want. If no form can be shown, it returns commands for them to type.',
  input: {
    id: runId,
    gate: z.string().max(255).optional().describe("The gate's id. Default: the first open one"),
  },
  annotations,
  run: decide,
});
