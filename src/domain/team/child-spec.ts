// What a lead gives each sub-issue that it starts.
import { forChild } from '../forge/tickets.js';
import type { SubIssue } from '../handoffs/handoffs.js';
import { instructionsCommit } from '../equipment/given.js';
import { branchOf, type Checkpoint, type RunSpec } from '../run/spec.js';
import type { RunState } from '../run/state.js';
import type { Project } from '../run/checkout.js';
import { stopConditionsOf } from './team.js';
import { clip, paragraphs } from '../text.js';

const SUMMARY_CHARS = 1000;

function taskOf(subIssue: SubIssue, state: RunState): string {
  const listed = (title: string, items: string[]) =>
    items.length > 0 ? `${title}\n${items.map((item) => `- ${item}`).join('\n')}` : '';
  const prerequisites = (state.team?.members ?? []).filter(({ key }) =>
    subIssue.after.includes(key),
  );
  const forAll = state.conditions.filter(({ holds, cleared }) => !holds && !cleared);
  const decided = state.conditions.filter(
    ({ holds = subIssue.key, cleared }) => holds === subIssue.key && cleared,
  );
  const answers = (assumed: boolean) =>
    (state.approval?.answers ?? [])
      .filter((each) => each.assumed === assumed)
      .map(({ question, answer }) => `${question} ${answer}`);
  return paragraphs(
    subIssue.title,
    subIssue.body,
    listed('Acceptance:', subIssue.acceptance),
    listed(
      'Already done, and in the checkout:',
      prerequisites.map(
        ({ title, offer }) => `${title}: ${clip(offer?.summary ?? '', SUMMARY_CHARS)}`,
      ),
    ),
    listed('Decided by the person:', [
      ...answers(false),
      ...decided.map(({ text, cleared }) => `${text}: ${cleared?.decision}`),
    ]),
    listed('What the person said of earlier plans for the whole task:', state.revisionNotes),
    listed('Assumed, with no word from the person:', answers(true)),
    listed(
      'Only a person may decide these. If one comes up, stop and report the step as blocked:',
      forAll.map(({ text }) => text),
    ),
  );
}

/** A child gets its own scope and its prerequisites' summaries, and the checks as its lead fixed them. */
export function childSpec(
  lead: { spec: RunSpec; state: RunState; project: Project },
  subIssue: SubIssue,
  start: { base: Checkpoint; at: string },
): RunSpec {
  const { spec, state, project } = lead;
  const id = `${spec.id}.${subIssue.key}`;
  return {
    ...spec,
    id,
    task: { text: taskOf(subIssue, state), blob: null },
    base: start.base,
    branch: branchOf(id, spec.branchPattern),
    // Its base holds the work of other sub-issues, which the lead has yet to review.
    equipment: { ...spec.equipment, commit: instructionsCommit(spec) },
    setup: project.setup,
    checks: project.checks,
    stopConditions: stopConditionsOf(spec, subIssue),
    approveFirstPlan: false,
    split: false,
    github: spec.github && forChild(spec.github, state.github, subIssue.key),
    parent: {
      id: spec.id,
      key: subIssue.key,
      depth: (spec.parent?.depth ?? 0) + 1,
      goal: clip(state.plan?.goal ?? '', 2 * SUMMARY_CHARS),
      scopes: [...(spec.parent?.scopes ?? []), subIssue.owns].filter((globs) => globs.length > 0),
      commitStyle: project.commitStyle,
      setupWaived: state.setup === 'waived',
      waivedChecks: state.waivedChecks ?? spec.parent?.waivedChecks,
      mayChange: [...(spec.parent?.mayChange ?? []), ...(state.plan?.mayChange ?? [])],
    },
    startedAt: start.at,
  };
}
