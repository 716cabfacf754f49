// The boxes of the stop conditions in an issue's body. They show the workflow's record, and never set it.
import { defuse } from '../../domain/render/inert-text.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { oneLine } from '../../domain/text.js';
import { conditionsInIssue, type IssueCondition } from '../../domain/gates/written-conditions.js';

type Named = Pick<StopCondition, 'id' | 'text'>;

const EMPTY_BOX = /^([^[\p{L}]*\[) (?=\])/u;

/** The same for a person's text and for Quintet's escaped copy of it. */
const wording = (text: string) => defuse(text.replaceAll(/\s+/g, ' ').trim());

/**
 * Finds a condition's box by its text. The id is not enough, because a decision does not hold for a
 * condition that was reworded.
 */
function boxFor<Each extends Named>(boxes: Each[], { id, text }: Named): Each | undefined {
  const alike = boxes.filter((box) => wording(box.text) === wording(text));
  return alike.find((box) => box.id === id) ?? alike[0];
}

/** Splits a text into lines, at the even indexes, and line endings, at the odd ones. */
const piecesOf = (body: string) => body.split(/(\r\n?|\n)/);
const placeOf = ({ line }: IssueCondition) => 2 * (line - 1);

/** The body with that one box ticked, and every other character as it was. */
export async function ticked(body: string, condition: Named): Promise<string> {
  // A list that can no longer be read is reported at the end.
  const box = boxFor(await conditionsInIssue(body, 'the issue').catch(() => []), condition);
  if (!box) return body;
  return piecesOf(body)
    .map((piece, index) => (index === placeOf(box) ? piece.replace(EMPTY_BOX, '$1x') : piece))
    .join('');
}

/** `original` has the conditions that the issue had when the run started. */
export async function differences(
  body: string,
  record: StopCondition[],
  original: Named[],
  forgeName: string,
): Promise<string[]> {
  const boxes = await conditionsInIssue(body, 'the issue');
  const named = ({ id, text }: Named) => `${id} (${oneLine(text, 100)})`;
  const ofTheRun = record.flatMap((condition) => {
    const box = boxFor(boxes, condition);
    if (!box) {
      return boxFor(original, condition)
        ? `${named(condition)} was removed from the issue, or reworded.`
        : [];
    }
    if (box.ticked && !condition.cleared) {
      return `${named(condition)} is ticked on ${forgeName}, but nobody cleared it.`;
    }
    return condition.cleared && EMPTY_BOX.test(piecesOf(body)[placeOf(box)] ?? '')
      ? `${named(condition)} was cleared by ${condition.cleared.by}, but is not ticked on ${forgeName}.`
      : [];
  });
  const added = boxes
    .filter((box) => !boxFor(record, box))
    .map(
      ({ text }) => `The issue has a stop condition that the run never had: ${oneLine(text, 100)}`,
    );
  return [...ofTheRun, ...added];
}
