// The activities that an agent performs.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { definesChecks } from '../../checks/defining-files.js';
import { checklistWith, itemsAsked } from '../../domain/handoffs/checklist.js';
import { breaksStyle } from '../../domain/handoffs/commit-style.js';
import {
  implementationProblems,
  planProblems,
  reviewProblems,
  wrongTestProblems,
} from '../../domain/handoffs/rules.js';
import {
  explorationSchema,
  type Implementation,
  implementationSchema,
  implementationWithKindSchema,
  planSchema,
  planVerdictSchema,
  reviewSchema,
  repliesField,
  unplannedImplementationSchema,
} from '../../domain/handoffs/handoffs.js';
import { type Checkpoint, isSubIssue } from '../../domain/run/spec.js';
import { openDoubts } from '../../domain/run/progress/doubts.js';
import { feedbackOf } from '../../domain/run/progress/rounds.js';
import type { Role } from '../../domain/run/turns/role.js';
import { type TurnState } from '../../domain/run/turns/turn-state.js';
import { known } from '../../domain/errors.js';
import { withEarlierDefaults } from '../../domain/gates/answers.js';
import { outsideScope } from '../../domain/team/team.js';
import { clip } from '../../domain/text.js';
import type { TurnOutcome } from '../../domain/run/turns/turn.js';
import { Memory } from '../../memory/memory.js';
import {
  explorerPrompt,
  givenChangePrompt,
  implementerPrompt,
  leadPrompt,
  plannerPrompt,
  reviewerPrompt,
} from '../../roles/prompts.js';
import type { Change } from '../../roles/sections/review.js';
import { hideSecretsIn, type SecretDeps } from '../judging/secrets.js';
import type { RunEnvironment } from '../run/environment.js';
import { editedBetweenTurns } from './between-turns.js';
import { changeBetween } from './briefing.js';
import { commitsBetween } from './commit-messages.js';
import { takeTurn, type TurnDeps, type TurnInput } from './turn.js';
import type { RunFiles } from '../run/files.js';
import { withEarlier } from '../../domain/follow-up/earlier.js';
import { isQuick, mayAskForPlan } from '../../domain/run/progress/planning.js';

type ChangeDeps = TurnDeps & SecretDeps & RunEnvironment;

const LISTED_PATHS = 200;
const TESTER_DIFF_CHARS = 40_000;

export function explore(deps: TurnDeps, { state }: TurnInput) {
  return takeTurn(deps, state, {
    role: 'explorer',
    schema: explorationSchema,
    prompt: explorerPrompt,
  });
}

export async function plan(deps: TurnDeps, { spec, state }: TurnInput) {
  const outcome = await takeTurn(deps, state, {
    role: 'planner',
    schema: planSchema,
    prompt: plannerPrompt,
    problems: (handoff) => planProblems(handoff, spec, state),
  });
  return 'handoff' in outcome
    ? {
        ...outcome,
        handoff: withEarlier(withEarlierDefaults(outcome.handoff, state.answered), state.earlier),
      }
    : outcome;
}

export async function implement(deps: ChangeDeps, { spec, state }: TurnInput) {
  const { commitStyle } = known(state.project, 'project');
  const changedIn = ({ tree }: Checkpoint) => deps.repo.changedPaths(spec.base.tree, tree);
  const given = {
    plan: known(state.plan, 'plan'),
    findings: feedbackOf(state.previous).findings,
    conditions: state.conditions,
    isSubIssue: isSubIssue(spec),
  };
  const planned = given.plan.kind ? implementationSchema : implementationWithKindSchema;
  const usual = mayAskForPlan(spec, state) ? unplannedImplementationSchema : planned;
  const schema: z.ZodType<Implementation> =
    spec.follows?.pull?.for === 'reviews' ? usual.extend(repliesField) : usual;
  const said = await takeTurn(deps, state, {
    role: 'implementer',
    schema,
    prompt: async (briefing, start) => implementerPrompt(briefing, await changedIn(start)),
    problems: (work, refusals) => [
      ...implementationProblems(work, given),
      ...(work.needsPlan ? [] : stillInConflict(deps.work.dir, state)).map(
        (file) => `${file} still has conflict markers.`,
      ),
      // Asked once only: the commit can supply a type itself.
      ...(refusals === 0 &&
      !work.stopCondition &&
      !state.onBranch?.merges &&
      work.commitMessage &&
      breaksStyle(work.commitMessage, commitStyle)
        ? ['"commitMessage" must follow Conventional Commits: `type(scope): subject`.']
        : []),
    ],
  });
  await hideSecretsIn(deps, said.checkpoint, JSON.stringify('handoff' in said ? said.handoff : ''));
  const outcome = deps.secrets.any ? deps.redacted(said) : said;
  const changed = isSubIssue(spec) ? await changedIn(outcome.checkpoint) : [];
  const unowned = outsideScope(spec, state.reassigned, changed);
  const byOthers = unowned.length > 0 ? await editedBetweenTurns(deps, state.turn) : null;
  const outside = unowned.filter((file) => !byOthers?.has(file));
  return { ...(await withProposals(deps, outcome)), outside: outside.slice(0, LISTED_PATHS) };
}

function stillInConflict(dir: string, { current }: TurnState): string[] {
  return (current.sentBack?.conflicts ?? []).filter((file) => {
    const where = path.join(dir, file);
    const isFile = statSync(where, { throwIfNoEntry: false })?.isFile();
    return isFile && /^(<{7,}|>{7,}) [\da-f]{40}/m.test(readFileSync(where, 'latin1'));
  });
}

export function judgePlan(deps: TurnDeps, { state }: TurnInput) {
  return takeTurn(deps, state, {
    role: 'lead',
    schema: planVerdictSchema,
    prompt: leadPrompt,
    problems: ({ approve, feedback }) =>
      approve || feedback ? [] : ['You refused, but "feedback" is empty.'],
  });
}

export async function review(deps: ChangeDeps, { spec, state }: TurnInput) {
  const promptFor = spec.verify ? givenChangePrompt : reviewerPrompt;
  const asked = itemsAsked(spec.reviewItems, isQuick(spec, state)).map(({ item }) => item);
  const outcome = await takeTurn(deps, state, {
    role: 'reviewer',
    schema: reviewSchema,
    prompt: async (briefing) => promptFor(briefing, await changeOf(deps, state)),
    problems: (handoff) => [
      ...reviewProblems(handoff, checklistWith(spec.reviewItems).length, asked),
      ...wrongTestProblems(handoff, state.plan, state.previous?.proof?.doubts ?? []),
    ],
  });
  return withProposals(deps, outcome);
}

async function changeOf(deps: ChangeDeps, state: TurnState): Promise<Change> {
  const candidate = known(state.current.candidate, 'candidate');
  // The implementer's own turn has been scanned.
  if (state.current.editedBy || !state.current.implementation) await hideSecretsIn(deps, candidate);
  const change = await changeBetween(deps, deps.spec.base.tree, candidate.tree, 'change.diff');
  const paths = change.files.map((changed) => changed.path);
  return {
    ...change,
    shapesChecks: definesChecks(paths, known(state.project, 'project').checks),
    testerDiff: await testerDiffOf(deps, state),
    commits:
      deps.spec.verify && (await commitsBetween(deps, deps.spec.base.commit, candidate.commit)),
  };
}

/** It goes in no file, where the implementer would find it. */
async function testerDiffOf({ repo }: ChangeDeps, state: TurnState): Promise<string | undefined> {
  const written = state.tester?.outcome;
  const isRed = openDoubts(state, state.previous).some(({ kind }) => kind === 'tester');
  if (!isRed || !written || !('tests' in written)) return undefined;
  const diff = await repo.git(['diff-tree', '-r', '-p', '--no-commit-id', written.tests.commit]);
  return clip(diff, TESTER_DIFF_CHARS);
}

/** Files what a hand-off proposes to remember. A proposal never holds up a run. */
export function propose({ spec, home }: RunFiles, role: Role, all: Implementation['remember']) {
  if (spec.trial) return;
  const memory = new Memory(home);
  for (const each of all) memory.propose({ ...each, repo: spec.repo.gitDir, runId: spec.id, role });
}

async function withProposals<Handoff extends Pick<Implementation, 'remember'>>(
  deps: RunFiles,
  outcome: TurnOutcome<Handoff>,
): Promise<TurnOutcome<Handoff>> {
  // Those of an attempt wait until it is chosen.
  if ('handoff' in outcome && !deps.spec.attempt) {
    propose(deps, outcome.role, outcome.handoff.remember);
  }
  return outcome;
}
