// Each run speaks only of its own gates, and only the top one of its end, so nothing is said twice.
import { CancellationScope, condition, rootCause } from '@temporalio/workflow';
import type { Gate } from '../../domain/gates/gate.js';
import { endNotice, gateNotice, type Notice } from '../../domain/render/notice.js';
import type { RunStatus } from '../../domain/run/status.js';
import type { LiveRun } from '../runtime/live-run.js';

async function send(run: LiveRun, notice: Notice): Promise<void> {
  const call = () => run.activities(notice.title).notify({ spec: run.spec, notice });
  const warnings = await run
    .track('background', () => CancellationScope.nonCancellable(call))
    .catch((error: unknown) => [`A notice was not sent: ${rootCause(error)}`]);
  for (const warning of warnings) run.warn(warning);
  run.publish();
}

export async function announceGate(run: LiveRun, gate: Gate): Promise<void> {
  const { notify } = run.spec;
  if (!notify) return;
  await send(run, gateNotice(run.status, gate, 'gate'));
  if (notify.remindMs === null) return;
  const isOver = () => run.closing || run.gates.find(gate.id)?.gate !== gate;
  const { remindMs } = notify;
  const answered = await CancellationScope.nonCancellable(() => condition(isOver, remindMs));
  if (!answered) await send(run, gateNotice(run.status, gate, 'reminder'));
}

export async function announceEnd(run: LiveRun, ending: Pick<RunStatus, 'state' | 'error'>) {
  if (run.spec.notify && !run.lead) await send(run, endNotice({ ...run.status, ...ending }));
}
