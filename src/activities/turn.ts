// One role's turn: from a prompt to a valid hand-off, surviving a crash at any point between.
import type { z } from 'zod';
import { jsonSchemaOf, problemsIn } from '../domain/handoffs.js';
import { LIMITS } from '../domain/limits.js';
import { accessOf, type Role } from '../domain/role.js';
import type { Checkpoint, RunSpec } from '../domain/spec.js';
import type { RunState } from '../domain/state.js';
import { clip, someOf } from '../domain/text.js';
import type { TurnFailure, TurnOutcome } from '../domain/turn.js';
import { NO_USAGE } from '../domain/usage.js';
import { stashSubmoduleEdits } from '../git/submodules.js';
import { paragraphs } from '../roles/markup.js';
import { type Briefing, preface } from '../roles/prompts.js';
import { askAgent, OVERSIZED } from './ask-agent.js';
import { briefingFor } from './briefing.js';
import { openWork, setUp } from './checkouts.js';
import { loadReceipt, type Receipt, saveReceipt } from './receipt.js';
import type { Workspace } from './workspace.js';

export interface TurnInput {
  spec: RunSpec;
  state: RunState;
}

export interface Assignment<Handoff> {
  role: Role;
  schema: z.ZodType<Handoff>;
  prompt: (briefing: Briefing, start: Checkpoint) => string | Promise<string>;
  /** What is wrong with a well-formed hand-off; `refusals` counts those already sent back. */
  problems?: (handoff: Handoff, refusals: number) => string[];
}

/** How often an invalid hand-off is sent back. */
const MOST_REFUSALS = 2;

async function begin(workspace: Workspace, state: RunState, role: Role): Promise<Receipt<never>> {
  const { work, spec } = workspace;
  const head = spec.base.commit;
  const checkpoint = await work.checkpoint('Edits made between turns');
  if (state.project) {
    // A failure is left to verification, which tells the agent's fault from the environment's.
    const commands = state.setup === 'done' && role === 'implementer' ? state.project.setup : [];
    await setUp(workspace, work, commands, { commit: checkpoint.commit, head });
  }
  await work.resetHead(head);
  return {
    role,
    turn: state.turn,
    before: { checkpoint, ignored: accessOf(role) === 'read' ? await work.ignored() : [] },
    conversation: state.conversations[role] ?? null,
    usage: NO_USAGE,
    interrupted: state.interrupted,
    answer: null,
    refusals: 0,
    problems: [],
    outcome: null,
  };
}

function judge<Handoff>(
  { answer, refusals }: Receipt,
  { schema, problems }: Assignment<Handoff>,
): { handoff: Handoff } | { problems: string[] } {
  if (answer?.output === OVERSIZED) {
    return { problems: [`It is over ${LIMITS.handoffBytes} bytes. Summarise, and name files.`] };
  }
  if (answer?.output === null) return { problems: ['You gave no structured hand-off.'] };
  const parsed = schema.safeParse(answer?.output);
  if (!parsed.success) return { problems: problemsIn(parsed.error) };
  const found = problems?.(parsed.data, refusals) ?? [];
  return found.length > 0 ? { problems: found } : { handoff: parsed.data };
}

async function converse<Handoff>(
  workspace: Workspace,
  state: RunState,
  receipt: Receipt,
  assignment: Assignment<Handoff>,
): Promise<{ handoff: Handoff } | { failure: TurnFailure }> {
  const { spec, work } = workspace;
  const { role } = assignment;
  const { model, escalateTo } = spec.roles[role];
  const brief = await assignment.prompt(
    await briefingFor(workspace, state),
    receipt.before.checkpoint,
  );

  for (let replaced = false; ;) {
    if (!receipt.answer) {
      const { conversation } = receipt;
      const failure = await askAgent(workspace, receipt, {
        role,
        runId: spec.id,
        key: spec.parent?.key ?? null,
        round: state.round,
        cwd: work.dir,
        access: accessOf(role),
        model: (state.escalated ? escalateTo : null) ?? model,
        conversation,
        prompt: paragraphs(preface({ ...receipt, remembers: conversation !== null }), brief),
        schema: jsonSchemaOf(assignment.schema),
      });
      if (failure?.kind === 'conversation_lost' && !replaced) {
        replaced = true;
        receipt.conversation = null;
        continue;
      }
      if (failure)
        return {
          failure: { kind: failure.kind, message: failure.message, retryAt: failure.retryAt },
        };
    }

    const verdict = judge(receipt, assignment);
    if ('handoff' in verdict) return verdict;
    const problems = verdict.problems.slice(0, 30);
    workspace.log(role).write('text', `Hand-off not accepted: ${problems.join(' ')}`);
    if (receipt.refusals === MOST_REFUSALS) {
      return { failure: { kind: 'invalid', message: clip(problems.join(' '), 2000) } };
    }
    Object.assign(receipt, { answer: null, refusals: receipt.refusals + 1, problems });
  }
}

/** Keeps what the implementer wrote, and puts back what any other role did. */
export async function settle(
  workspace: Workspace,
  { role, turn, before }: Receipt,
): Promise<{ checkpoint: Checkpoint; warnings: string[] }> {
  const { work, env } = workspace;
  if (accessOf(role) === 'write') {
    const warnings = (await stashSubmoduleEdits(work.dir, env)).map(
      (dir) =>
        `The ${role} edited the submodule ${dir}, which a commit here cannot hold. The edits are in that submodule's stash.`,
    );
    return { checkpoint: await work.checkpoint(`Turn ${turn}: ${role}`), warnings };
  }

  const undone = await work.putBack(before, `${turn}-${role}`);
  if (!undone) return { checkpoint: before.checkpoint, warnings: [] };
  const deeds = [
    undone.files.length > 0 && `changed ${someOf(undone.files, 5)}`,
    undone.movedHead && 'moved HEAD',
  ];
  const kept = undone.ref ? `; a copy is at ${undone.ref}` : '';
  return {
    checkpoint: before.checkpoint,
    warnings: [
      `The ${role} may only read, but ${deeds.filter(Boolean).join(' and ')}. That was put back${kept}.`,
    ],
  };
}

export async function takeTurn<Handoff>(
  workspace: Workspace,
  state: RunState,
  assignment: Assignment<Handoff>,
): Promise<TurnOutcome<Handoff>> {
  const earlier = loadReceipt<Handoff>(workspace, state.turn);
  if (earlier?.outcome) return earlier.outcome;

  await openWork(workspace);
  const receipt = earlier ?? (await begin(workspace, state, assignment.role));
  const ended = await converse(workspace, state, receipt, assignment);
  const { role, conversation, usage } = receipt;
  const traces = { role, round: state.round, conversation, usage };
  const outcome = { ...traces, ...(await settle(workspace, receipt)), ...ended };
  saveReceipt(workspace, { ...receipt, outcome });
  return outcome;
}
