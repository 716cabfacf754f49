// The activities that an agent performs.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { definesChecks } from '../../checks/defining-files.js';
import { checklistWith } from '../../domain/handoffs/checklist.js';
import { breaksStyle } from '../../domain/handoffs/commit-style.js';
import {
  implementationProblems,
  planProblems,
  reviewProblems,
} from '../../domain/handoffs/rules.js';
import {
  explorationSchema,
  type Implementation,
  implementationSchema,
  planSchema,
  planVerdictSchema,
  reviewSchema,
} from '../../domain/handoffs/handoffs.js';
import { feedbackOf } from '../../domain/run/rounds.js';
import { type TurnState } from '../../domain/run/turn-state.js';
import { known } from '../../domain/errors.js';
import { withEarlierDefaults } from '../../domain/gates/answers.js';
import { outsideScope } from '../../domain/team/team.js';
import type { TurnOutcome } from '../../domain/run/turn.js';
import { Memory } from '../../memory/memory.js';
import {
  explorerPrompt,
  implementerPrompt,
  leadPrompt,
  plannerPrompt,
  reviewerPrompt,
} from '../../roles/prompts.js';
import type { Change } from '../../roles/review-sections.js';
import { editedBetweenTurns } from './between-turns.js';
import { changeBetween } from './briefing.js';
import { takeTurn, type TurnInput } from './turn.js';
import type { Workspace } from '../workspace.js';

const LISTED_PATHS = 200;

export function explore(workspace: Workspace, { state }: TurnInput) {
  return takeTurn(workspace, state, {
    role: 'explorer',
    schema: explorationSchema,
    prompt: explorerPrompt,
  });
}

export async function plan(workspace: Workspace, { spec, state }: TurnInput) {
  const outcome = await takeTurn(workspace, state, {
    role: 'planner',
    schema: planSchema,
    prompt: plannerPrompt,
    problems: (handoff) => planProblems(handoff, spec, state),
  });
  return 'handoff' in outcome
    ? { ...outcome, handoff: withEarlierDefaults(outcome.handoff, state.answered) }
    : outcome;
}

export async function implement(workspace: Workspace, { spec, state }: TurnInput) {
  const { commitStyle } = known(state.project, 'project');
  const given = {
    plan: known(state.plan, 'plan'),
    findings: feedbackOf(state.previous).findings,
    conditions: state.conditions,
    isSubIssue: spec.parent !== null,
  };
  const outcome = await takeTurn(workspace, state, {
    role: 'implementer',
    schema: implementationSchema,
    prompt: async (briefing, start) => {
      const untouched = start.tree === spec.base.tree;
      const files = untouched ? [] : await workspace.repo.changedFiles(spec.base.tree, start.tree);
      return implementerPrompt(
        briefing,
        files.map((file) => file.path),
      );
    },
    problems: (work, refusals) => [
      ...implementationProblems(work, given),
      ...stillInConflict(workspace, state).map((file) => `${file} still has conflict markers.`),
      // Asked once only: the commit can supply a type itself.
      ...(refusals === 0 &&
      !work.stopCondition &&
      work.commitMessage &&
      breaksStyle(work.commitMessage, commitStyle)
        ? ['"commitMessage" must follow Conventional Commits: `type(scope): subject`.']
        : []),
    ],
  });
  const changed = spec.parent
    ? await workspace.repo.changedFiles(spec.base.tree, outcome.checkpoint.tree)
    : [];
  const unowned = outsideScope(
    spec,
    state.reassigned,
    changed.map((file) => file.path),
  );
  const byOthers = unowned.length > 0 ? await editedBetweenTurns(workspace, state.turn) : null;
  const outside = unowned.filter((file) => !byOthers?.has(file));
  return { ...(await withProposals(workspace, outcome)), outside: outside.slice(0, LISTED_PATHS) };
}

function stillInConflict({ work }: Workspace, { current }: TurnState): string[] {
  return (current.sentBack?.conflicts ?? []).filter((file) => {
    const where = path.join(work.dir, file);
    const isFile = statSync(where, { throwIfNoEntry: false })?.isFile();
    return isFile && /^<{7} [\da-f]{40}/m.test(readFileSync(where, 'latin1'));
  });
}

export function judgePlan(workspace: Workspace, { state }: TurnInput) {
  return takeTurn(workspace, state, {
    role: 'lead',
    schema: planVerdictSchema,
    prompt: leadPrompt,
    problems: ({ approve, feedback }) =>
      approve || feedback ? [] : ['You refused, but "feedback" is empty.'],
  });
}

export async function review(workspace: Workspace, { spec, state }: TurnInput) {
  const outcome = await takeTurn(workspace, state, {
    role: 'reviewer',
    schema: reviewSchema,
    prompt: async (briefing) => reviewerPrompt(briefing, await changeOf(workspace, state)),
    problems: (handoff) => reviewProblems(handoff, checklistWith(spec.reviewItems).length),
  });
  return withProposals(workspace, outcome);
}

async function changeOf(workspace: Workspace, state: TurnState): Promise<Change> {
  const { tree } = known(state.current.candidate, 'candidate');
  const change = await changeBetween(workspace, workspace.spec.base.tree, tree, 'change.diff');
  const paths = change.files.map((changed) => changed.path);
  return { ...change, shapesChecks: definesChecks(paths, known(state.project, 'project').checks) };
}

/** Files what a hand-off proposes to remember. A proposal never holds up a run. */
async function withProposals<Handoff extends Pick<Implementation, 'remember'>>(
  { spec, deps }: Workspace,
  outcome: TurnOutcome<Handoff>,
): Promise<TurnOutcome<Handoff>> {
  const memory = new Memory(deps.home);
  for (const proposal of 'handoff' in outcome ? outcome.handoff.remember : []) {
    memory.propose({ ...proposal, repo: spec.repo.gitDir, runId: spec.id, role: outcome.role });
  }
  return outcome;
}
