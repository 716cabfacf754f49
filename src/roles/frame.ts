// What all prompts share. Each stands alone, so that a new conversation can take over at any turn.
import { forgeOf, sourceOf } from '../domain/forge/forge.js';
import type { AttachedFile } from '../domain/run/turns/attachments.js';
import { type Access, accessOf, type Role } from '../domain/run/turns/role.js';
import { isSubIssue, type RunSpec } from '../domain/run/spec.js';
import type { TurnState } from '../domain/run/turns/turn-state.js';
import { fenced, paragraphs, type Part } from '../domain/text.js';
import { brief } from './briefs.js';
import { type Instructions, instructionsSection } from './sections/equipment.js';
import { bullets, section } from './markup.js';
import { attachmentsSection, uncommittedSection } from './sections/starting.js';
import { ownershipSection } from './sections/team.js';
import { earlierWorkSection } from './sections/follow-up.js';

export interface Briefing extends Instructions {
  spec: RunSpec;
  state: TurnState;
  cwd: string;
  /** The file with the vanished tests that are too many to list, while they need a ruling. */
  moreVanished?: string;
  /** `file` holds the whole of a task that is too long for a prompt. */
  task: { text: string; file: string | null };
  memory: string[];
  attachments?: AttachedFile[];
}

/** How to read a task that quotes an issue or a pull request. */
function materialSection(spec: RunSpec, plans: boolean): string {
  const forge = forgeOf(spec);
  const source = forge && sourceOf(forge);
  if (!source) return '';
  return section(
    'Where the task comes from',
    `It is ${source.url}${isSubIssue(spec) ? ', a sub-issue' : ''}.`,
    brief('material'),
    plans && brief('material-planning'),
  );
}

export function prompt(
  role: Role | { brief: string; access: Access },
  briefing: Briefing,
  ...parts: Part[]
): string {
  const { spec, state, cwd, task, memory } = briefing;
  const seat = typeof role === 'string' ? { brief: role, access: accessOf(role) } : role;
  return paragraphs(
    brief(seat.brief),
    section(
      'Where you work',
      `Your working directory is ${cwd}, a checkout made for this run from commit ${spec.base.commit}. Give paths relative to it.`,
      spec.repo.startDir !== '.' &&
        `The person typed the task in its folder ${spec.repo.startDir}, and may mean paths relative to that.`,
      seat.access === 'read' &&
        'You only read. Anything that you change here will be put back. You may run commands, and try things out on a copy in a folder from `mktemp -d`.',
    ),
    section(
      'The task',
      task.file && `It is too long to give whole. Read all of it in ${task.file}.`,
      fenced(task.text),
    ),
    attachmentsSection(briefing.attachments),
    materialSection(spec, role === 'planner'),
    ownershipSection(spec, state),
    earlierWorkSection(spec, state),
    role !== 'tester' && uncommittedSection(spec),
    instructionsSection(briefing),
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
