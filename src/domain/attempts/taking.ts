// When a person can take another attempt than the one that a run has chosen.
import type { Explanation } from '../errors.js';
import type { AttemptsStatus, Winner } from './status.js';

export const takeable = ({ all, winner }: AttemptsStatus) =>
  all.filter(({ number, result }) => result && number !== winner?.number);

export const takenBy = (person: string, number: number): Winner => ({
  number,
  by: 'person',
  why: `${person} took attempt ${number}.`,
});

/** Why that attempt cannot be taken, with those that can. */
export function whyNotTake(
  { id, attempts }: { id: string; attempts?: AttemptsStatus },
  number: unknown,
): Explanation | null {
  if (!attempts) return [`${id} has no attempts.`, 'Start a run with --attempts 3.'];
  const others = takeable(attempts).map((each) => each.number);
  if (others.some((each) => each === number)) return null;

  const hint =
    others.length > 0
      ? `You can take: ${others.join(', ')}.`
      : `No other has finished. See: quintet status ${id}`;
  const attempt = attempts.all.find((each) => each.number === number);
  if (!attempt) return [`The attempts of ${id} are 1 to ${attempts.all.length}.`, hint];
  if (attempt.result) return [`Attempt ${attempt.number} is the chosen one already.`, hint];
  const why = attempt.state === 'failed' ? 'ended with no change to take' : 'has not finished';
  return [`Attempt ${attempt.number} ${why}.`, hint];
}
