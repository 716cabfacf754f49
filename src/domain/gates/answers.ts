// What a person has answered to a plan's questions, through all its revisions.
import type { Plan, Question } from '../handoffs/handoffs.js';
import { type Answer, answerTo } from './gate.js';

export interface Answered {
  question: string;
  answer: string;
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
