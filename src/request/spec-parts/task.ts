// What a run is asked to do: its text, its first plan and its stop conditions.
import { InputError } from '../../domain/errors.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { paragraphs } from '../../domain/text.js';
import { PLAN } from '../../domain/gates/conditions-markdown.js';
import { readStopConditions, unreadNotice } from '../../domain/gates/written-conditions.js';
import { quickPlan } from './first-plan.js';
import { givenTask, onlyVerifies, type RunRequest } from '../request.js';
import type { Subject } from '../forge/subject.js';
import type { GivenPlan } from '../files/plan-file.js';

/** The person's own words. A run that starts from an issue or a pull request needs none. */
export async function wordsOf(request: RunRequest, plan?: Plan): Promise<string> {
  const text = (await givenTask(request)) || plan?.description;
  if (!text && !onlyVerifies(request) && (request.issue ?? request.pr) === undefined) {
    throw new InputError(
      'The task is empty.',
      'Say what to do: quintet run "Reject empty passwords", or use --file.',
    );
  }
  return text ?? '';
}

function textOf(words: string, subject?: Subject): string {
  const text = paragraphs(subject?.title, words, subject?.material);
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw new InputError(`The task is over ${LIMITS.taskBytes} bytes.`, 'Shorten it.');
  }
  return text;
}

export async function taskOf(
  request: RunRequest,
  words: string,
  given?: GivenPlan,
  subject?: Subject,
) {
  const text = textOf(words, subject);
  const plan = request.quick ? quickPlan(text, subject?.plan) : (given?.plan ?? subject?.plan);
  // Where nobody implements, nobody could stop.
  const instructions = onlyVerifies(request) ? '' : words;
  const stopIf = request.stopIf ?? [];
  const conditions = await readStopConditions(
    instructions,
    stopIf,
    subject?.conditions,
    given?.markdown,
  );
  const conditionsRead = conditions.length - stopIf.length;
  return {
    text,
    plan,
    conditions,
    /** All that the person wrote for the agents. */
    written: paragraphs(instructions, given?.markdown),
    notices: [
      ...unreadNotice(instructions, conditionsRead),
      ...unreadNotice(given?.markdown ?? '', conditionsRead, PLAN),
    ],
  };
}
