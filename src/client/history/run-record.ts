// Everything that a run has produced and decided, put together from the records of all its executions.
import { codeOf, known, NOT_FOUND } from '../../domain/errors.js';
import type { Exploration, Plan } from '../../domain/handoffs/handoffs.js';
import { pick } from '../../domain/pick.js';
import type { Project } from '../../domain/run/checkout.js';
import type {
  Comparison,
  HistoryRecord,
  Message,
  RoundRecord,
  RoundStart,
} from '../../domain/run/records.js';
import type { Round } from '../../domain/run/progress/rounds.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import type { RunEvent } from '../../domain/run/status.js';
import { JUDGE_NAMES } from '../../domain/verdicts/judges.js';
import { type HistoryEntry, historyOf } from './history.js';
import type { Transport } from '../transport/transport.js';

export interface RunRecord {
  spec: RunSpec;
  project: Project | null;
  exploration: Exploration | null;
  /** Revision `n` is at index `n - 1`, less the `expiredPlans`. */
  plans: Plan[];
  /** How many of the first revisions the server no longer keeps. */
  expiredPlans?: number;
  rounds: RoundRecord[];
  starts?: RoundStart[];
  /** Under --attempts, unless a person took one before they were compared. */
  comparison?: Comparison;
  /** As it was given to git. */
  commitMessage?: string;
  /** Each with its round, 0 being before the first, and a decision with the gate that it closed. */
  events: (RunEvent & { round: number; gate?: string })[];
  /** The start of each message that this run's agents sent to a teammate. */
  messages: Message[];
  /** A panel's, in Markdown. */
  report: string | null;
}

function add(run: RunRecord, record: HistoryRecord): void {
  const { type: _type, ...fields } = record;
  switch (record.type) {
    case 'event':
      return void run.events.push({
        ...record.event,
        round: record.round,
        ...(record.gate && { gate: record.gate }),
      });
    case 'plan':
      return void (run.plans[record.revision - 1 - (run.expiredPlans ?? 0)] = record.plan);
    case 'round':
      if (run.rounds.at(-1)?.round !== record.round) run.rounds.push({ round: record.round });
      return void Object.assign(run.rounds.at(-1) ?? {}, fields);
    case 'message':
      return void run.messages.push(record.message);
    case 'start':
      return void (run.starts ??= []).push(record.start);
    case 'comparison':
    case 'commit':
    case 'project':
    case 'exploration':
    case 'report':
      return void Object.assign(run, fields);
  }
}

const EXPIRED =
  'The server no longer keeps the earlier part of this run. Of that, only the latest plan and rounds are shown.';

/** What an execution's own argument tells of the run so far. */
function recordIn(input: RunInput): RunRecord {
  const { project, exploration, plan, round, current, previous, exchanges } = initialState(input);
  const recorded = (number: number, made: Round) => {
    const parts = pick(made, ['implementation', ...JUDGE_NAMES]);
    return Object.values(parts).some(Boolean) ? [{ round: number, ...parts }] : [];
  };
  const judged = exchanges.findLast((each) => each.round < round)?.round ?? round - 1;
  return {
    spec: input.spec,
    project,
    exploration,
    plans: plan ? [plan] : [],
    rounds: [...recorded(judged, previous ?? {}), ...recorded(round, current)],
    events: [],
    messages: [],
    report: null,
  };
}

/** What came before the execution that was given `input`. */
export async function recordBefore(
  temporal: Transport,
  id: string,
  input: RunInput,
): Promise<RunRecord> {
  const { spec, resumed } = input;
  if (!resumed) return recordIn(input);
  try {
    // A sub-issue's retry names the first execution of the attempt before it, and not the last.
    return await recordOf(temporal, id, resumed.execution, { andLater: !input.continued });
  } catch (error) {
    if (codeOf(error) !== NOT_FOUND) throw error;
    return {
      ...recordIn(input),
      expiredPlans: Math.max(resumed.state.planRevision - 1, 0),
      events: [{ at: spec.startedAt, kind: 'warning', stage: 'prepare', text: EXPIRED, round: 0 }],
    };
  }
}

/** A run that was resumed or has continued as new is several executions. Each names the one before. */
export async function recordOf(
  temporal: Transport,
  workflowId: string,
  runId?: string,
  { andLater = false } = {},
): Promise<RunRecord> {
  const entries: HistoryEntry[] = [];
  do {
    for await (const page of historyOf(temporal, { workflowId, runId })) entries.push(...page);
    runId = entries.at(-1)?.next;
  } while (andLater && runId);
  const run = await recordBefore(temporal, workflowId, known(entries[0]?.input, 'start'));
  for (const record of entries.flatMap(({ records }) => records)) add(run, record);
  return run;
}
