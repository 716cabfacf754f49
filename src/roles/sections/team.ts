// The parts of prompts that concern leads and sub-issues.
import { LIMITS } from '../../domain/limits.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { clip, paragraphs } from '../../domain/text.js';
import { brief } from '../briefs.js';
import { bullets, section } from '../markup.js';
import { failedCheck } from './handoffs.js';

export function ownershipSection({ parent, attempt }: RunSpec, { reassigned }: TurnState): string {
  if (!parent || attempt) return '';
  const [own, ...outer] = parent.scopes.toReversed();
  return section(
    'This is a sub-issue',
    'It is one part of a larger task, and others work on the other parts at the same time. Do this part only.',
    bullets(
      [...(own ?? []), ...reassigned],
      'It owns these files. A change to any other is refused:',
    ),
    ...outer.map((globs) => `They must also lie within: ${globs.join(', ')}.`),
  );
}

export function splittingSection({ split, parent }: RunSpec, { team }: TurnState): string {
  const title = 'Splitting';
  if (team && !team.disbanded) {
    return section(
      title,
      'This run leads sub-issues, so the new plan needs them too. One with the key of an integrated sub-issue is not run again.',
      bullets(team.members.map(({ key, title: what, state }) => `${key} (${state}): ${what}`)),
      brief('splitting'),
    );
  }
  if (split) return section(title, 'The person asks you to split this task.', brief('splitting'));
  if (!parent || parent.depth >= LIMITS.depth) return section(title, 'Leave `subIssues` empty.');
  return section(
    title,
    'A sub-issue is rarely large enough to split again, but you may.',
    brief('splitting'),
  );
}

/** Why the implementer of a sub-issue is called again. */
export function reworkSection({ current: { sentBack, trespass } }: TurnState): string {
  return paragraphs(
    sentBack &&
      section(
        'The base has moved',
        "Your change was finished, but does not fit the other sub-issues' work that has been integrated since. The checkout now holds your change merged onto that work, which `git log` shows. Keep what both sides meant.",
        bullets(
          sentBack.conflicts,
          'These files have merge conflicts, with their side first and yours second:',
        ),
        ...sentBack.checks.map(failedCheck),
      ),
    trespass &&
      section(
        'Changes outside this sub-issue',
        bullets(trespass.paths, 'You do not own these files:'),
        trespass.refused
          ? 'The person has refused them. Do without: put back any that you changed (`git checkout HEAD -- FILE`), and delete any that you added.'
          : 'Put them back (`git checkout HEAD -- FILE`, or delete a new one). If the work cannot be done without one, name it in `needs` with the reason, and a person will decide.',
      ),
  );
}

export function combinedReviewSection({ team }: TurnState): string {
  return section(
    'This is a combined review',
    'The change is the sum of the sub-issues below, each of which was reviewed alone. Look for what none of those reviews could see: parts that disagree, work done twice, and gaps between them. Do not ask for the work of one that was dropped or blocked: the person chose that.',
    bullets(
      (team?.members ?? []).map(({ key, title, state, offer }) =>
        `${key} (${state}): ${title}\n${clip(offer?.summary ?? '', 500)}`.trim(),
      ),
    ),
    'Decide in `docs` whether the documentation still needs to change, and say why. If it does, raise a finding.',
  );
}
