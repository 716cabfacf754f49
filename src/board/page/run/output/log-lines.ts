// A log as numbered lines, in blocks small enough to draw one at a time.
import type { LogEntry } from '../../../../client/index.js';

export interface LogLine extends LogEntry {
  /** From 1. */
  number: number;
  /** Whether the line before it has another source. */
  opens: boolean;
}

export interface Block {
  lines: LogLine[];
  chars: number;
}

export const BLOCK = { lines: 100, chars: 20_000 };
/** What a tab holds with ease. */
export const KEPT = { lines: 2_000_000, chars: 64_000_000 };

function append(blocks: Block[], line: LogLine): void {
  const last = blocks.at(-1);
  if (!last || last.lines.length >= BLOCK.lines || last.chars >= BLOCK.chars) {
    return void blocks.push({ lines: [line], chars: line.text.length });
  }
  last.lines.push(line);
  last.chars += line.text.length;
}

export class LogLines {
  readonly blocks: Block[] = [];
  readonly sources = new Set<string>();
  /** How many lines there have been, and how many of the first are no longer kept. */
  count = 0;
  dropped = 0;
  private chars = 0;

  constructor(private readonly most = KEPT) {}

  add({ at, source, type, text: whole }: LogEntry): void {
    this.sources.add(source);
    for (const text of whole.split('\n')) {
      const opens = this.blocks.at(-1)?.lines.at(-1)?.source !== source;
      append(this.blocks, { at, source, type, text, number: ++this.count, opens });
      this.chars += text.length;
    }
    while (this.chars > this.most.chars || this.count - this.dropped > this.most.lines) {
      const { chars = 0, lines = [] } = this.blocks.shift() ?? {};
      this.chars -= chars;
      this.dropped += lines.length;
    }
  }

  where(isWanted: (line: LogLine) => boolean): Block[] {
    const blocks: Block[] = [];
    for (const { lines } of this.blocks) {
      for (const line of lines) if (isWanted(line)) append(blocks, line);
    }
    return blocks;
  }
}

/** Finds the text as it is typed, in any case. Splitting at it keeps what it found. */
export const patternFor = (text: string) =>
  new RegExp(`(${text.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`)})`, 'i');
