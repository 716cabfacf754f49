import { decisionAt } from '../../../domain/review/events.js';
import type { RunView } from '../../protocol.js';
import { endOf } from '../format.js';
import { useLive } from '../api/live.js';
import { runPath } from '../api/request.js';

const EVERY_MS = 2000;

/** Who decided what at a gate that has closed, or else what became of its run. */
export function useGateOutcome(runId: string, gateId: string): string {
  const { data } = useLive<RunView>(runPath(runId), EVERY_MS);
  const decision = data && decisionAt(data.events, gateId);
  const delivery = data?.status.delivery;
  // A watcher's gate opens only after its run has ended.
  const since = delivery?.pullRequest ? delivery.text : data && endOf(data.status);
  return decision?.text ?? since ?? 'It needs you no longer.';
}
