// Each run speaks only of its own gates, and only the top one of its end, so nothing is said twice.
import { CancellationScope, condition, rootCause } from '@temporalio/workflow';
import type { Gate } from '../../domain/gates/gate.js';
import { endNotice, gateNotice, type Notice } from '../../domain/render/notice.js';
import type { RunStatus } from '../../domain/run/status.js';
import type { Core } from '../runtime/core.js';

type Run = Pick<Core, 'spec' | 'journal' | 'pace' | 'activities' | 'gates'>;

async function send({ spec, journal, pace, activities }: Run, notice: Notice): Promise<void> {
  const call = () => activities(notice.title).notify({ spec: spec(), notice });
  const warnings = await pace
    .track('background', () => CancellationScope.nonCancellable(call))
    .catch((error: unknown) => [`A notice was not sent: ${rootCause(error)}`]);
  for (const warning of warnings) journal.warn(warning);
  journal.changed();
}

export async function announceGate(run: Run, gate: Gate, status: () => RunStatus): Promise<void> {
  const { notify } = run.spec();
  if (!notify) return;
  await send(run, gateNotice(status(), gate, 'gate'));
  if (notify.remindMs === null) return;
  const isOver = () => run.pace.closing || run.gates.find(gate.id)?.gate !== gate;
  const { remindMs } = notify;
  const answered = await CancellationScope.nonCancellable(() => condition(isOver, remindMs));
  if (!answered) await send(run, gateNotice(status(), gate, 'reminder'));
}

export async function announceEnd(run: Run, status: RunStatus): Promise<void> {
  if (run.spec().notify && !status.parent) await send(run, endNotice(status));
}
