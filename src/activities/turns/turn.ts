// One role's turn in the work checkout.
import { accessOf, type Role } from '../../domain/run/turns/role.js';
import { type Checkpoint, isSubIssue, type RunSpec } from '../../domain/run/spec.js';
import { type TurnState } from '../../domain/run/turns/turn-state.js';
import { known } from '../../domain/errors.js';
import { leads } from '../../domain/team/team.js';
import type { TurnOutcome } from '../../domain/run/turns/turn.js';
import type { Briefing } from '../../roles/frame.js';
import { briefingFor } from './briefing.js';
import { endedSetup } from '../checkouts/beside-readers.js';
import { provideTools } from '../checkouts/tools.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork, setUp, wasSetUp } from '../checkouts/open.js';
import { getValidHandoff, type Expectation } from './valid-handoff.js';
import { loadReceipt, newReceipt, type Receipt, saveReceipt } from './receipt.js';
import { allowEdits, keepOrRevertEdits } from './edits.js';
import { LEAD_SEAT, type Membership } from './team-tools.js';
import type { AgentDeps } from './ask-agent.js';

export type TurnDeps = AgentDeps & CheckoutDeps;

export interface TurnInput {
  spec: RunSpec;
  state: TurnState;
}

export interface Assignment<Handoff> extends Expectation<Handoff> {
  role: Role;
  prompt: (briefing: Briefing, start: Checkpoint) => string | Promise<string>;
}

/** `elsewhere` is the same turn, as far as another host got with it. */
async function begin(
  deps: CheckoutDeps,
  state: TurnState,
  role: Role,
  elsewhere?: Receipt,
): Promise<Receipt> {
  const { work, spec } = deps;
  const head = spec.base.commit;
  const label = 'Edits made between turns';
  const reads = accessOf(role) === 'read';
  // First, so that what it adds is not taken for a reader's.
  await provideTools(deps, work, state.project?.setup ?? []);
  // Only what a reader does is put back, so a writer needs no list of the ignored files.
  let before = reads
    ? await work.untouched(label)
    : { checkpoint: await work.checkpoint(label), ignored: [] };
  const wanted = state.setup === 'done' && (role === 'implementer' || !wasSetUp(work));
  if (wanted && state.project?.setup.length) {
    // A failure is left to verification, which tells the agent's fault from the environment's.
    await setUp(deps, work, state.project.setup, { commit: before.checkpoint.commit, head });
    if (reads) before = await work.untouched(label);
  }
  await work.resetHead(head);
  if (elsewhere) return { ...elsewhere, before };
  const conversation = state.conversations[role] ?? null;
  return newReceipt(role, { ...state, conversation }, before);
}

/** Touches nothing, since the checkout's index is the set-up's for now. */
async function beginBesideSetup({ work }: CheckoutDeps, state: TurnState, role: Role) {
  const before = { checkpoint: await work.lastCheckpoint(), ignored: [] };
  const conversation = state.conversations[role] ?? null;
  return { ...newReceipt(role, { ...state, conversation }, before), besideSetup: true as const };
}

/** A sub-issue's implementer and a lead's reviewer are the ones that get the team's messages. */
function membershipOf(spec: RunSpec, state: TurnState, role: Role): Membership | null {
  const { id, parent } = spec;
  if (spec.attempt) return null;
  if (role === 'reviewer' && leads(state, state.team)) return { team: id, seat: LEAD_SEAT };
  return role === 'implementer' && parent ? { team: parent.id, seat: parent.key } : null;
}

/** Lets a writer's unfinished work be checkpointed, and does so once more if it is cut short. */
async function keepingProgress<T>(
  { work, sync }: Pick<TurnDeps, 'work' | 'sync'>,
  talk: () => Promise<T>,
) {
  const keep = () => work.checkpointMidTurn();
  let keeping = Promise.resolve();
  sync.keepProgress = () => (keeping = keep());
  let cutShort = true;
  try {
    const result = await talk();
    cutShort = false;
    return result;
  } finally {
    sync.keepProgress = async () => {};
    await keeping.catch(() => {});
    if (cutShort) await keep().catch(() => {});
  }
}

export async function takeTurn<Handoff>(
  deps: TurnDeps,
  state: TurnState,
  assignment: Assignment<Handoff>,
): Promise<TurnOutcome<Handoff>> {
  const { spec, work } = deps;
  const { role } = assignment;
  const earlier = loadReceipt<TurnOutcome<Handoff>>(deps, state.turn);
  if (earlier?.outcome) return earlier.outcome;

  const isSettingUp = state.setup === 'beside' && !endedSetup(deps);
  if (!isSettingUp) {
    if (state.setup === 'beside') work.clearStaleLock();
    await openWork(deps);
  }
  if (state.editable?.turn === state.turn) await allowEdits(deps, state.editable);
  const receipt = earlier?.before
    ? earlier
    : await (isSettingUp ? beginBesideSetup(deps, state, role) : begin(deps, state, role, earlier));
  const start = known(receipt.before, 'checkpoint').checkpoint;
  const exchange = {
    ...assignment,
    brief: await assignment.prompt(await briefingFor(deps, state, work.dir), start),
    checkout: work,
    access: accessOf(role),
    key: (isSubIssue(spec) && spec.parent?.key) || null,
    membership: membershipOf(spec, state, role),
  };
  const talk = () => getValidHandoff(deps, state, receipt, exchange);
  const isSynced = exchange.access === 'write' && spec.repo.remote?.checkpoints;
  const result = await (isSynced ? keepingProgress(deps, talk) : talk());
  const outcome = { ...result, ...(await keepOrRevertEdits(deps, receipt)) };
  saveReceipt(deps, { ...receipt, outcome });
  return outcome;
}
