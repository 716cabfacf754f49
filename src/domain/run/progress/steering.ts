// Where a person's words go. Each is given to an agent, refused, or reported as not delivered.
import type { Answered } from '../../gates/answers.js';
import type { Answer, Gate } from '../../gates/gate.js';
import type { StopCondition } from '../../gates/stop-condition.js';
import { LIMITS } from '../../limits.js';
import type { Team } from '../../team/team.js';
import { oneLine } from '../../text.js';

export interface SteeringState {
  conditions: StopCondition[];
  /** What the person told the run, and how many of those the implementer has been given. */
  messages: string[];
  messagesGiven: number;
  /** What the person said of earlier revisions of the plan. */
  revisionNotes: string[];
  /** What the person answered to the questions of any revision. */
  answered?: Answered[];
  /** What the person said with a choice that no turn follows. */
  undelivered?: string[];
  /** The stop conditions that were cleared after the implementer's last turn began. */
  unreadDecisions?: string[];
  /** Paths outside `owns` that a person has given this sub-issue. */
  reassigned: string[];
}

/** `agents`: it is a message, as from `tell`. `nobody`: the choice asks for no further turn. */
export type Reader = 'planner' | 'agents' | 'nobody';

/** Who gets the note that comes with a choice. A new gate or choice needs no entry here. */
export function readerOf(
  { id, kind }: Pick<Gate, 'id' | 'kind'>,
  choice: string,
  { conditions, hasCandidate }: { conditions: StopCondition[]; hasCandidate: boolean },
): Reader {
  // A start condition holds back work that no implementer has begun.
  const unstarted = kind === 'plan' || conditions.some((each) => each.id === id && each.holds);
  if (choice === 'replan' || (choice === 'revise' && unstarted)) return 'planner';
  const finishes = choice === 'close' || choice === 'drop' || (choice === 'accept' && hasCandidate);
  return finishes ? 'nobody' : 'agents';
}

/** Only an approval settles a plan's questions, so with any other choice the answers join the note. */
export function noteOf({ note, answers = {} }: Partial<Pick<Answer, 'note' | 'answers'>>): string {
  const lines = Object.entries(answers).map(([id, answer]) => `On ${id}: ${answer}`);
  return [note, ...lines].filter(Boolean).join('\n');
}

/** Whether the run can keep `text` beside all that the person has said. */
export function hasRoomFor(state: SteeringState, text: string): boolean {
  const { messages, revisionNotes, undelivered = [] } = state;
  return (
    [...messages, ...revisionNotes, ...undelivered, text].join('').length <= LIMITS.messagesChars
  );
}

export function unreadMessages({ messages, messagesGiven }: SteeringState): string[] {
  return messages.slice(messagesGiven);
}

/** For a run that takes no more turns, a line for each thing that no agent could act on. */
export function undeliveredIn(state: SteeringState, team: Team | null): string[] {
  const dropped = (team?.members ?? []).flatMap(({ key, state: how, started }) =>
    how === 'dropped' ? (started?.unread ?? []).map((text) => `To ${key}: ${text}`) : [],
  );
  return [...(state.undelivered ?? []), ...dropped, ...unreadMessages(state)].map(
    (text) => `Not delivered to an agent that could act on it: ${oneLine(text, 900)}`,
  );
}
