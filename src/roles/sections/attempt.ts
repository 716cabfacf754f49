// The parts of prompts that concern several attempts at one plan.
import { authorName } from '../../domain/attempts/choice-words.js';
import { resultsOn, type Suite } from '../../domain/attempts/evidence.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { fenced } from '../../domain/text.js';
import { type Briefing, prompt } from '../frame.js';
import { bullets, section } from '../markup.js';
import { type Change, surroundingsSection } from './review.js';
import { planSection } from './handoffs.js';

/** For all the diffs together. */
const INLINE_CHARS = 150_000;

/** For the implementer that goes on with the attempt that was chosen. */
export function chosenSection({ attempts }: RunSpec): string {
  if (!attempts) return '';
  return section(
    'This work was chosen from several attempts',
    'The checkout holds it. If you remember it, it was in another folder, which is gone: use only this one.',
  );
}

export function tiePrompt(
  briefing: Briefing,
  changes: (Change & { number: number })[],
  suites: Suite[],
): string {
  const { state } = briefing;
  const room = INLINE_CHARS / changes.length;
  return prompt(
    { brief: 'tie', access: 'read' },
    briefing,
    surroundingsSection(state.exploration),
    planSection('The approved plan', state),
    section('The attempts', 'The checkout holds the files as they were before any of them.'),
    ...changes.map(({ number, diff, file }) =>
      section(
        `Attempt ${number}`,
        diff !== null && diff.length <= room
          ? fenced(diff, 'diff')
          : `The diff is too long to give here. All of it is in ${file}: read it in parts.`,
        bullets(
          resultsOn({ suites }, number).flatMap(({ author, failures }) =>
            failures.map(({ test, message }) => `${test}, by ${authorName(author)}\n${message}`),
          ),
          'It fails these tests of others, which may themselves be wrong:',
        ),
      ),
    ),
  );
}
