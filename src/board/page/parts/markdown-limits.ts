// The parser's time grows with the square of a paragraph's marks and of a line's nesting.
const MOST = { chars: 200_000, marks: 10_000, marksInBlock: 1000 };
export const MOST_DEPTH = 40;

const DEEP_LINE = new RegExp(
  String.raw`^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){${MOST_DEPTH}}`,
  'm',
);

const marksIn = (text: string) => text.split(/[*_~[\]]/).length - 1;

/** Whether a text can be parsed without freezing the page. */
export function isCheapToParse(source: string): boolean {
  return (
    source.length <= MOST.chars &&
    marksIn(source) <= MOST.marks &&
    !DEEP_LINE.test(source) &&
    source.split(/\n[ \t]*\n/).every((block) => marksIn(block) <= MOST.marksInBlock)
  );
}
