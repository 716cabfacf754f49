// The parts of prompts that concern a run which goes on with another's branch.
import { mayAskForPlan } from '../../domain/run/progress/planning.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { fenced, paragraphs } from '../../domain/text.js';
import { bullets, section } from '../markup.js';
import { failedCheck } from './handoffs.js';

const quoted = (title: string, texts: string[]) =>
  texts.length > 0 && paragraphs(title, ...texts.map((text) => fenced(text)));

export function earlierWorkSection({ follows }: RunSpec, { earlier, onBranch }: TurnState): string {
  if (!follows || !earlier || !onBranch) return '';
  return section(
    'This run continues finished work',
    follows.takes
      ? 'The branch has one attempt at the plan, and the person wants another in its place. The checkout holds that other one, and whatever else the branch has gained. Do not bring the first back, nor ask for it.'
      : 'The checkout holds that work, and any commits that the person has added.',
    'If you remember it, it was in another folder: use only this one.',
    (follows.resolves ?? onBranch.merges)
      ? 'It has been moved onto a newer base. `git diff HEAD` shows the work on that base, and `git log` what the base has gained. Nothing that either side meant may be lost.'
      : `\`git diff HEAD\` shows the whole change, which is what is judged. \`git diff ${onBranch.tip.commit}\` shows what this run has added.`,
    quoted('The goals of that work, which hold unless the task changes them:', earlier.goals),
    bullets(earlier.said, 'What the person said of it:'),
    quoted("The new base's commits that bear on it:", onBranch.theirs),
  );
}

/** For the implementer. */
export function followUpSection({ onBranch, current }: TurnState): string {
  if (!onBranch) return '';
  return paragraphs(
    current.sentBack &&
      section(
        'What no longer fits',
        bullets(
          current.sentBack.conflicts,
          "These files have merge conflicts, with the others' side first and this work second. Keep what both meant, and leave no marker:",
        ),
        ...current.sentBack.checks.map(failedCheck),
      ),
    section(
      'What this run commits',
      quoted(
        'Its commit takes the place of those with these messages, so write one for all of it:',
        onBranch.replaces,
      ) ||
        (onBranch.merges
          ? 'It merges the new base into the branch, so write the message of a merge.'
          : 'It adds a commit to the branch, so write the message for what this run changes alone.'),
    ),
  );
}

/** For an implementer whose task is its own plan, in a follow-up or a quick run. */
export function unplannedSection(spec: RunSpec, state: TurnState): string {
  if (!mayAskForPlan(spec, state)) return '';
  return section(
    'If the task needs a plan',
    "No planner has seen it. If it is large, or leaves a choice that is the person's, change nothing and say why in `needsPlan`.",
  );
}
