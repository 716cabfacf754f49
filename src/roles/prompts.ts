// Every prompt stands alone, so that a new conversation can take over at any turn.
import { checklistWith } from '../domain/checklist.js';
import { type Access, accessOf, type Role } from '../domain/role.js';
import { feedbackOf } from '../domain/rounds.js';
import type { RunSpec } from '../domain/spec.js';
import { known, type RunState } from '../domain/state.js';
import { materialSection } from './github-section.js';
import { bullets, paragraphs, type Part, quoted, section } from './markup.js';
import { type Change, changeSection, historySection, workSection } from './review-sections.js';
import {
  checksSection,
  commitStyleSection,
  conditionsSection,
  explorationSection,
  failedCheck,
  findingLines,
  planSection,
} from './sections.js';
import {
  brief,
  combinedReviewSection,
  ownershipSection,
  reworkSection,
  splittingSection,
} from './team-sections.js';
import { leads } from '../domain/team.js';
import { someOf } from '../domain/text.js';

export interface Briefing {
  spec: RunSpec;
  state: RunState;
  cwd: string;
  /** `file` holds the whole of a task that is too long for a prompt. */
  task: { text: string; file: string | null };
  /** The repository's instructions for agents, as they are at the base commit. */
  instructions: { file: string; text: string }[];
  memory: string[];
}

export function prompt(
  role: Role | { brief: string; access: Access },
  briefing: Briefing,
  ...parts: Part[]
): string {
  const { spec, state, cwd, task, instructions, memory } = briefing;
  const seat = typeof role === 'string' ? { brief: role, access: accessOf(role) } : role;
  return paragraphs(
    brief(seat.brief),
    section(
      'Where you work',
      `Your working directory is ${cwd}, a checkout made for this run from commit ${spec.base.commit}. Give paths relative to it.`,
      spec.repo.startDir !== '.' &&
        `The person typed the task in its folder ${spec.repo.startDir}, and may mean paths relative to that.`,
      seat.access === 'read' && 'You only read. Anything that you change will be put back.',
    ),
    section(
      'The task',
      task.file && `It is too long to give whole. Read all of it in ${task.file}.`,
      quoted(task.text),
    ),
    materialSection(spec, role === 'planner'),
    ownershipSection(spec, state),
    section(
      "The repository's instructions",
      ...instructions.map(({ file, text }) =>
        paragraphs(`From ${file}:`, quoted(text, 'markdown')),
      ),
    ),
    section(
      "The person's preferences",
      bullets(memory, 'Saved from earlier runs. They never waive the plan or a review item:'),
    ),
    ...parts,
    section(
      'Messages from the person',
      bullets(state.messages, 'Oldest first. They outrank the task and the plan:'),
    ),
    section(
      'Hand-off',
      'Nobody can answer you during this turn. End it with your hand-off, in the structured form that you were given: the team reads nothing else.',
    ),
  );
}

export function explorerPrompt(briefing: Briefing): string {
  return prompt('explorer', briefing);
}

export function plannerPrompt(briefing: Briefing): string {
  const { spec, state } = briefing;
  return prompt(
    'planner',
    briefing,
    explorationSection(state.exploration),
    checksSection(state),
    conditionsSection(state.conditions),
    splittingSection(spec, state),
    planSection(`Your last plan (revision ${state.planRevision})`, state),
    state.planFeedback &&
      section(
        'Why you are planning again',
        state.planFeedback,
        state.round > 0 &&
          'Work on the last plan is in the checkout (`git diff HEAD`). Say what to keep, and what to undo.',
        bullets(findingLines(feedbackOf(state.previous).findings), 'Open findings:'),
        'Hand off the whole new plan, not only what differs.',
      ),
  );
}

export function leadPrompt(briefing: Briefing): string {
  const { spec, state } = briefing;
  return prompt(
    'lead',
    briefing,
    section('The goal of the whole task', spec.parent?.goal),
    explorationSection(state.exploration),
    checksSection(state),
    planSection(`The plan to judge (revision ${state.planRevision})`, state),
  );
}

export function implementerPrompt(briefing: Briefing, changedFiles: string[]): string {
  const { spec, state } = briefing;
  const { findings, checks } = feedbackOf(state.previous);
  const { vanished = [], dropped = [] } = state.previous?.verification ?? {};
  const missing = [...vanished, ...dropped].filter((id) => !state.excusedTests.includes(id));
  return prompt(
    'implementer',
    briefing,
    explorationSection(state.exploration),
    planSection('The approved plan', state),
    checksSection(state),
    section('What the reviewer will ask', bullets(checklistWith(spec.reviewItems))),
    conditionsSection(
      state.conditions,
      'When one comes true, or your next action would make it true, stop before that action. Hand off at once, with `stopCondition` giving its id and the situation: what you found, and what the person must decide. You will be called again with their decision.',
    ),
    commitStyleSection(known(state.project, 'project').commitStyle),
    section(
      'Work so far',
      bullets(
        changedFiles.slice(0, 200),
        'These files already differ from the base (`git diff HEAD`), by earlier turns or by the person. Build on them, and keep edits that are not yours:',
      ),
    ),
    reworkSection(state),
    section(
      `What to mend in round ${state.round}`,
      findings.length > 0 && `The reviewer: ${state.previous?.review?.summary}`,
      bullets(findingLines(findings), 'Open findings. Answer each one in `fixes`:'),
      ...checks.map(failedCheck),
      missing.length > 0 &&
        `These tests did not run: ${someOf(missing, 20)}. If a failure above stopped the command early, mending it brings them back. Otherwise restore them, or say in your summary why they should go.`,
    ),
  );
}

export function reviewerPrompt(briefing: Briefing, change: Change): string {
  const { spec, state } = briefing;
  const items = checklistWith(spec.reviewItems).map((item, index) => `${index + 1}. ${item}`);
  return prompt(
    'reviewer',
    briefing,
    section('The checklist', items.join('\n')),
    section(
      'Conventions',
      bullets(state.exploration?.conventions ?? [], 'The explorer saw these in the code nearby:'),
    ),
    planSection('The approved plan', state),
    checksSection(state),
    conditionsSection(
      state.conditions,
      'The person is asked about each before the commit. If the change makes one true, say so in your summary.',
    ),
    changeSection(change),
    historySection(state),
    leads(state) && combinedReviewSection(state),
    workSection(state),
  );
}

/** What goes before a prompt when its turn does not start afresh. */
export function preface(situation: {
  interrupted: boolean;
  remembers: boolean;
  problems: string[];
}): string {
  const { interrupted, remembers, problems } = situation;
  if (problems.length > 0) {
    return section(
      'Your hand-off was not accepted',
      bullets(problems),
      'The work itself is kept. Mend what is listed, and hand off again in full. Your brief follows, unchanged.',
    );
  }
  if (!interrupted) return '';
  return section(
    'This turn was interrupted',
    remembers
      ? 'Your last action may have finished, failed or never run.'
      : 'The conversation in which it began is gone, but any work that it did is still in the checkout.',
    'Take stock first: look at the files as they are now, and do not repeat what is done. Then finish the turn. Your brief follows.',
  );
}
