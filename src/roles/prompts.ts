// What each role of a run is told.
import { itemsAsked } from '../domain/handoffs/checklist.js';
import { isQuick } from '../domain/run/progress/planning.js';
import { gradedProof } from '../domain/run/progress/doubts.js';
import { feedbackOf, unexcusedTests } from '../domain/run/progress/rounds.js';
import { known } from '../domain/errors.js';
import { leads } from '../domain/team/team.js';
import { someOf } from '../domain/text.js';
import { chosenSection } from './sections/attempt.js';
import { brief } from './briefs.js';
import { type Briefing, prompt } from './frame.js';
import { commitsSection, verdictsSection } from './sections/given-change.js';
import { bullets, section } from './markup.js';
import { doubtsSection, proofEvidenceSection, proofNoticeSection } from './sections/proof.js';
import { kindSection } from './sections/starting.js';
import { portingSection } from './porting.js';
import {
  type Change,
  changeSection,
  historySection,
  surroundingsSection,
  workSection,
} from './sections/review.js';
import {
  checksSection,
  commitStyleSection,
  conditionsSection,
  explorationSection,
  failedCheck,
  findingLines,
  planSection,
} from './sections/handoffs.js';
import { combinedReviewSection, reworkSection, splittingSection } from './sections/team.js';
import { followUpSection, unplannedSection } from './sections/follow-up.js';

export function explorerPrompt(briefing: Briefing): string {
  return prompt('explorer', briefing, portingSection('explorer', briefing));
}

export function plannerPrompt(briefing: Briefing): string {
  const { spec, state } = briefing;
  return prompt(
    'planner',
    briefing,
    portingSection('planner', briefing),
    explorationSection(state.exploration),
    checksSection(state),
    proofNoticeSection(spec),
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

const ONLY_TURN = section(
  'This is your only turn',
  'In this run nobody reviews the change, and nothing comes back to you. Hand off when it is finished and tested.',
);

export function implementerPrompt(briefing: Briefing, changedFiles: string[]): string {
  const { spec, state } = briefing;
  const { findings, checks } = feedbackOf(state.previous);
  const missing = unexcusedTests(state, state.previous);
  return prompt(
    'implementer',
    briefing,
    explorationSection(state.exploration),
    planSection('The approved plan', state),
    checksSection(state),
    proofNoticeSection(spec),
    spec.recipe?.bare
      ? ONLY_TURN
      : section(
          'What the reviewer will ask',
          bullets(checklistOf(briefing).map(({ text }) => text)),
        ),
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
    spec.follows ? followUpSection(state) : reworkSection(state),
    chosenSection(spec),
    unplannedSection(spec, state),
    kindSection(state),
    section(
      `What to mend in round ${state.round}`,
      findings.length > 0 && `The reviewer: ${state.previous?.review?.summary}`,
      bullets(findingLines(findings), 'Open findings:'),
      findings.length > 0 && brief('fixes'),
      ...checks.map(failedCheck),
      missing.length > 0 &&
        `These tests did not run: ${someOf(missing, 20)}. If a failure above stopped the command early, mending it brings them back. Otherwise restore them, or say in your summary why they should go.`,
    ),
    doubtsSection(state.current.doubtsGiven, state.previous?.proof),
  );
}

export function testerPrompt(briefing: Briefing): string {
  const { state } = briefing;
  return prompt(
    'tester',
    briefing,
    explorationSection(state.exploration),
    planSection('The approved plan', state),
    checksSection(state),
  );
}

function checklistOf({ spec, state }: Briefing) {
  return itemsAsked(spec.reviewItems, isQuick(spec, state));
}

function checklistSection(briefing: Briefing): string {
  const items = checklistOf(briefing).map(({ item, text }) => `${item}. ${text}`);
  return section(
    'The checklist',
    isQuick(briefing.spec, briefing.state) &&
      'The task is a small one, so only these items are asked. They keep their usual numbers.',
    items.join('\n'),
  );
}

/** For `quintet verify --review`, which has no plan and no implementer. */
export function givenChangePrompt(briefing: Briefing, change: Change): string {
  return prompt(
    { brief: 'given-change', access: 'read' },
    briefing,
    checklistSection(briefing),
    commitsSection(change.commits),
    changeSection(change),
    verdictsSection(briefing.state.current),
  );
}

export function reviewerPrompt(briefing: Briefing, change: Change): string {
  const { state } = briefing;
  return prompt(
    'reviewer',
    briefing,
    checklistSection(briefing),
    surroundingsSection(state.exploration),
    planSection('The approved plan', state),
    checksSection(state),
    conditionsSection(
      state.conditions,
      'The person is asked about each before the commit. If the change makes one true, say so in your summary.',
    ),
    changeSection(change),
    historySection(state),
    proofEvidenceSection(
      'The proof of the last candidate',
      state.previous?.proof?.doubts.length ? gradedProof(state, state.previous) : null,
      change.testerDiff,
    ),
    leads(state, state.team) && combinedReviewSection(state),
    workSection(state, briefing.moreVanished),
  );
}
