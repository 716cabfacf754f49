// Where a person's words go. Each is given to an agent, refused, or reported as not delivered.
import { type Answer, answerTo, type Gate } from '../gates/gate.js';
import type { Plan, Question } from '../handoffs/handoffs.js';
import { LIMITS } from '../limits.js';
import type { Answered, RunState } from './state.js';
import { oneLine } from '../text.js';

/** `agents`: it is a message, as from `tell`. `nobody`: the choice asks for no further turn. */
export type Reader = 'planner' | 'agents' | 'nobody';

/** Who gets the note that comes with a choice. A new gate or choice needs no entry here. */
export function readerOf(
  { id, kind }: Pick<Gate, 'id' | 'kind'>,
  choice: string,
  { conditions, current }: Pick<RunState, 'conditions' | 'current'>,
): Reader {
  // A start condition holds back work that no implementer has begun.
  const unstarted = kind === 'plan' || conditions.some((each) => each.id === id && each.holds);
  if (choice === 'replan' || (choice === 'revise' && unstarted)) return 'planner';
  const finishes =
    choice === 'close' || choice === 'drop' || (choice === 'accept' && current.candidate);
  return finishes ? 'nobody' : 'agents';
}

/** Only an approval settles a plan's questions, so with any other choice the answers join the note. */
export function noteOf({ note, answers = {} }: Partial<Pick<Answer, 'note' | 'answers'>>): string {
  const lines = Object.entries(answers).map(([id, answer]) => `On ${id}: ${answer}`);
  return [note, ...lines].filter(Boolean).join('\n');
}

/** Whether the run can keep `text` beside all that the person has said. */
export function hasRoomFor(state: RunState, text: string): boolean {
  const { messages, revisionNotes, undelivered = [] } = state;
  return (
    [...messages, ...revisionNotes, ...undelivered, text].join('').length <= LIMITS.messagesChars
  );
}

export function unreadMessages({ messages, messagesGiven }: RunState): string[] {
  return messages.slice(messagesGiven);
}

export function hasUnread(state: RunState): boolean {
  return state.messages.length > state.messagesGiven;
}

/** For a run that takes no more turns, a line for each thing that no agent could act on. */
export function undeliveredIn(state: RunState): string[] {
  const dropped = (state.team?.members ?? []).flatMap(({ key, state: how, started }) =>
    how === 'dropped' ? (started?.unread ?? []).map((text) => `To ${key}: ${text}`) : [],
  );
  return [...(state.undelivered ?? []), ...dropped, ...unreadMessages(state)].map(
    (text) => `Not delivered to an agent that could act on it: ${oneLine(text, 900)}`,
  );
}

// A planner numbers its questions anew in each revision, so only the wording tells which is which.
const wording = (question: string) =>
  question
    .toLowerCase()
    .replaceAll(/\s+/g, ' ')
    .replace(/[ ?.]+$/, '')
    .trim();

export function earlierAnswer(answered: Answered[] = [], question: string): string | undefined {
  return answered.find((each) => wording(each.question) === wording(question))?.answer;
}

/** Adds a person's answers to their earlier ones. The latest answer to a question holds. */
export function withAnswers(
  answered: Answered[] = [],
  questions: Question[] = [],
  answers: Answer['answers'],
): Answered[] {
  const given = questions.flatMap(({ id, text }) =>
    Object.hasOwn(answers, id) ? { question: text, answer: answers[id] ?? '' } : [],
  );
  return [...answered.filter(({ question }) => !earlierAnswer(given, question)), ...given];
}

/** A question that the person has answered before has their answer as its default. */
export function withEarlierDefaults(plan: Plan, answered?: Answered[]): Plan {
  const questions = plan.questions.map((each) => ({
    ...each,
    default: earlierAnswer(answered, each.text) ?? each.default,
  }));
  return { ...plan, questions };
}

/** What holds once a plan is approved: its own questions, then those that only earlier plans asked. */
export function settledAnswers(
  { questions }: Plan,
  answers: Answer['answers'],
  answered: Answered[] = [],
  unattended: boolean,
): (Answered & { assumed: boolean })[] {
  const own = questions.map((each) => {
    const earlier = earlierAnswer(answered, each.text);
    const answer = earlier ?? answerTo(each, answers) ?? '';
    return { question: each.text, answer, assumed: unattended && !earlier };
  });
  const others = answered.filter(({ question }) => earlierAnswer(own, question) === undefined);
  return [...own, ...others.map((each) => ({ ...each, assumed: false }))];
}
