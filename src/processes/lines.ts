// Node's readline keeps a line whole however long it grows, so a process could fill the memory.

export interface Line {
  text: string;
  /** Whether the line passed the limit, so that `text` is only its start. */
  cut: boolean;
}

/** Splits text at LF or CRLF, and keeps at most `limit` characters of a line. */
export function lineSplitter(limit: number) {
  const room = limit + '\r.'.length; // Enough to tell a full line with a CR from a longer one.
  let held = '';

  function hold(part: string): void {
    held += part.slice(0, room - held.length);
  }

  function release(): Line {
    const text = held.endsWith('\r') ? held.slice(0, -1) : held;
    held = '';
    return { text: text.slice(0, limit), cut: text.length > limit };
  }

  return {
    /** The lines that this chunk completes. */
    push(chunk: string): Line[] {
      const parts = chunk.split('\n');
      const unfinished = parts.pop() ?? '';
      const lines = parts.map((part) => {
        hold(part);
        return release();
      });
      hold(unfinished);
      return lines;
    },
    /** The last line, when it had no newline. */
    end: (): Line[] => (held === '' ? [] : [release()]),
  };
}
