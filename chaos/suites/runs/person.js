// The person at a run's gates, behind a network that repeats and delays their signals.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from '../../../dist/client/transport/transport.js';
import { hasEnded, treeOf } from '../../../dist/domain/run/status.js';
import { temporalOf } from '../../harness/record.js';

const POLL_MS = 300;

/** False when the server did not take it: it is dead, or the run has ended. */
export function deliver(setting, { runId, name, argument, requestId }) {
  const send = async () =>
    temporalOf(setting).call('signalWorkflowExecution', {
      workflowExecution: { workflowId: runId },
      signalName: name,
      input: { payloads: [encode(argument)] },
      // By default new each time, so that the server does not drop a duplicate before the run sees it.
      requestId: requestId ?? randomUUID(),
    });
  return send().then(
    () => true,
    () => false,
  );
}

function decisionAt(gate, { id, planRevision: revision }, scenario) {
  const signal = (name, fields) => ({
    runId: id,
    gate: gate.id,
    name,
    argument: { ...fields, by: 'person', request: randomUUID() },
  });
  if (gate.kind !== 'plan') {
    return signal('answerGate', {
      gate: gate.id,
      choice: gate.choices.find((choice) => choice !== 'accept'),
    });
  }
  return scenario.revises && revision === 1
    ? signal('revisePlan', { revision, feedback: 'Think again.' })
    : signal('approvePlan', { revision });
}

/** Answers every gate until the run ends, or the trial's time runs out. Returns the decisions. */
export async function attend({ id, setting, faults, signal: patience }, scenario) {
  const decisions = [];
  const delivered = new Set();
  const disturb = async (kind, signal) => {
    if (await deliver(setting, signal)) faults.push({ kind, moment: 'gate' });
  };

  async function answer(run, gate) {
    let decision = decisions.find((each) => each.runId === run.id && each.gate === gate.id);
    if (!decision) {
      // The answer to the gate before turns up again, now that another is open.
      const stale = decisions.findLast((each) => each.runId === run.id);
      if (stale) await disturb('delayed signal', stale);
      if (stale?.name === 'revisePlan') {
        await disturb('delayed signal', { ...stale, name: 'approvePlan' });
      }
      decision = {
        ...decisionAt(gate, run, scenario),
        kind: gate.kind,
        text: gate.text,
        at: Date.now(),
      };
      decisions.push(decision);
    }
    if (delivered.has(decision) || !(await deliver(setting, decision))) return;
    delivered.add(decision);
    await disturb('duplicated signal', decision);
  }

  for (; !patience.aborted; await sleep(POLL_MS)) {
    const status = await setting.client.status(id).catch(() => undefined);
    if (status && hasEnded(status) && status.endedAt) break;
    for (const run of status ? treeOf(status) : []) {
      for (const gate of run.gates) await answer(run, gate);
    }
  }
  return decisions;
}
