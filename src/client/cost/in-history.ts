// The first release published no turns, but its histories hold each turn's result.
import PQueue from 'p-queue';
import { codeOf, NOT_FOUND } from '../../domain/errors.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunInput } from '../../domain/run/state.js';
import type { TurnTraces } from '../../domain/run/turns/turn.js';
import { spentTurn, type SpentTurn } from '../../domain/upkeep/cost.js';
import { readJson, writeJson } from '../../store/files.js';
import type { Backend } from '../backend.js';
import { decode, type ExecutionInfo, timeOf, type Transport } from '../transport/transport.js';

const AT_ONCE = 4;

async function turnsIn(temporal: Transport, { execution }: ExecutionInfo): Promise<SpentTurn[]> {
  const turns: SpentTurn[] = [];
  const escalated = new Set<string>();
  let spec: RunSpec | undefined;
  let nextPageToken: string | undefined;
  do {
    const request = { execution, nextPageToken, waitNewEvent: false };
    const page = await temporal.call('getWorkflowExecutionHistory', request);
    for (const event of page.history?.events ?? []) {
      const started = event.workflowExecutionStartedEventAttributes;
      spec ??= decode<RunInput>(started?.input?.payloads?.[0])?.spec;
      const input = event.activityTaskScheduledEventAttributes?.input?.payloads?.[0];
      if (decode<{ state?: { escalated?: boolean } }>(input)?.state?.escalated) {
        escalated.add(event.eventId);
      }
      const completed = event.activityTaskCompletedEventAttributes;
      const outcome = decode<TurnTraces | null>(completed?.result?.payloads?.[0]);
      if (!spec || !completed || !outcome?.role || !outcome.usage) continue;
      const turn = spentTurn(outcome, spec.roles[outcome.role], {
        at: timeOf(event.eventTime),
        escalated: escalated.has(completed.scheduledEventId),
      });
      if (turn) turns.push(turn);
    }
    ({ nextPageToken } = page);
  } while (nextPageToken);
  return turns;
}

/** By each execution's own id. The history of a closed one is read only once. */
export async function spendingInHistories(backend: Backend, executions: ExecutionInfo[]) {
  if (executions.length === 0) return new Map<string, SpentTurn[]>();
  const file = backend.options.home.path('spending.json');
  const kept = readJson<Record<string, SpentTurn[]>>(file) ?? {};
  const found = new Map(Object.entries(kept));
  const unread = executions.filter(({ execution }) => !found.has(execution.runId));
  const temporal = await backend.connect('server');
  await new PQueue({ concurrency: AT_ONCE }).addAll(
    unread.map((info) => async () => {
      const turns = await turnsIn(temporal, info).catch((error: unknown) => {
        // The server's retention has removed it since it was listed.
        if (codeOf(error) === NOT_FOUND) return [];
        throw error;
      });
      found.set(info.execution.runId, turns);
      if (info.closeTime) kept[info.execution.runId] = turns;
    }),
  );
  if (unread.some(({ closeTime }) => closeTime)) writeJson(file, kept);
  return found;
}
