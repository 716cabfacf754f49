// One role's turn in the work checkout.
import { accessOf, type Role } from '../../domain/run/role.js';
import type { Checkpoint, RunSpec } from '../../domain/run/spec.js';
import { type TurnState } from '../../domain/run/turn-state.js';
import { known } from '../../domain/errors.js';
import { leads } from '../../domain/team/team.js';
import type { TurnOutcome } from '../../domain/run/turn.js';
import type { Briefing } from '../../roles/frame.js';
import { briefingFor } from './briefing.js';
import { provideTools } from '../checkouts/tools.js';
import { openWork, setUp, wasSetUp } from '../checkouts/open.js';
import { getValidHandoff, type Expectation } from './valid-handoff.js';
import { loadReceipt, newReceipt, type Receipt, saveReceipt } from './receipt.js';
import { allowEdits, keepOrRevertEdits } from './edits.js';
import { LEAD_SEAT, type Membership } from './team-tools.js';
import type { Workspace } from '../workspace.js';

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
  workspace: Workspace,
  state: TurnState,
  role: Role,
  elsewhere?: Receipt,
): Promise<Receipt> {
  const { work, spec } = workspace;
  const head = spec.base.commit;
  const label = 'Edits made between turns';
  const reads = accessOf(role) === 'read';
  // First, so that what it adds is not taken for a reader's.
  await provideTools(workspace, work, state.project?.setup ?? []);
  // Only what a reader does is put back, so a writer needs no list of the ignored files.
  let before = reads
    ? await work.untouched(label)
    : { checkpoint: await work.checkpoint(label), ignored: [] };
  const wanted = state.setup === 'done' && (role === 'implementer' || !wasSetUp(work));
  if (wanted && state.project?.setup.length) {
    // A failure is left to verification, which tells the agent's fault from the environment's.
    await setUp(workspace, work, state.project.setup, { commit: before.checkpoint.commit, head });
    if (reads) before = await work.untouched(label);
  }
  await work.resetHead(head);
  if (elsewhere) return { ...elsewhere, before };
  const conversation = state.conversations[role] ?? null;
  return newReceipt(role, { ...state, conversation }, before);
}

/** A sub-issue speaks through its implementer, and a lead listens through its reviewer. */
function membershipOf({ id, parent }: RunSpec, state: TurnState, role: Role): Membership | null {
  if (role === 'reviewer' && leads(state, state.team)) return { team: id, seat: LEAD_SEAT };
  return role === 'implementer' && parent ? { team: parent.id, seat: parent.key } : null;
}

/** Lets a writer's unfinished work be checkpointed, and does so once more if it is cut short. */
async function keepingProgress<T>(workspace: Workspace, talk: () => Promise<T>) {
  const keep = () => workspace.work.checkpointInPassing();
  let keeping = Promise.resolve();
  workspace.keepProgress = () => (keeping = keep());
  let cutShort = true;
  try {
    const result = await talk();
    cutShort = false;
    return result;
  } finally {
    workspace.keepProgress = async () => {};
    await keeping.catch(() => {});
    if (cutShort) await keep().catch(() => {});
  }
}

export async function takeTurn<Handoff>(
  workspace: Workspace,
  state: TurnState,
  assignment: Assignment<Handoff>,
): Promise<TurnOutcome<Handoff>> {
  const { spec, work } = workspace;
  const { role } = assignment;
  const earlier = loadReceipt<TurnOutcome<Handoff>>(workspace, state.turn);
  if (earlier?.outcome) return earlier.outcome;

  await openWork(workspace);
  if (state.editable?.turn === state.turn) await allowEdits(workspace, { spec, ...state.editable });
  const receipt = earlier?.before ? earlier : await begin(workspace, state, role, earlier);
  const start = known(receipt.before, 'checkpoint').checkpoint;
  const exchange = {
    ...assignment,
    brief: await assignment.prompt(await briefingFor(workspace, state), start),
    cwd: work.dir,
    access: accessOf(role),
    key: spec.parent?.key ?? null,
    membership: membershipOf(spec, state, role),
  };
  const talk = () => getValidHandoff(workspace, state, receipt, exchange);
  const travels = exchange.access === 'write' && spec.repo.remote?.checkpoints;
  const result = await (travels ? keepingProgress(workspace, talk) : talk());
  const outcome = { ...result, ...(await keepOrRevertEdits(workspace, receipt)) };
  saveReceipt(workspace, { ...receipt, outcome });
  return outcome;
}
