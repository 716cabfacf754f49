export const LINE_CHARS = 64 * 1024;

/** Splits chunks of text into lines, and drops what a line has past `LINE_CHARS`. */
export function lineSplitter(): { push(chunk: string): string[]; end(): string[] } {
  let partial = '';
  return {
    push(chunk) {
      const [first = '', ...rest] = chunk.split('\n');
      const lines = [partial.length < LINE_CHARS ? partial + first : partial, ...rest].map((line) =>
        line.slice(0, LINE_CHARS),
      );
      partial = lines.pop() ?? '';
      return lines;
    },
    end: () => (partial ? [partial] : []),
  };
}
