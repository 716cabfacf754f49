// What a run's agents and commands printed: JSON lines on disk, far too large for the history.
import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  openSync,
  readSync,
} from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../domain/limits.js';
import { clip } from '../domain/text.js';
import { parseJson } from '../domain/json.js';
import { makePrivateDir } from './files.js';
import type { Home } from './home.js';

export interface LogEntry {
  at: string;
  /** A role, or the name of a check, `setup` or `commit`. */
  source: string;
  type: 'text' | 'action' | 'output';
  text: string;
}

export const LOG_FILE = 'log.jsonl';
const ENTRY_CHARS = 200_000;

export function logFile(home: Home, runId: string): string {
  return home.run(runId, LOG_FILE);
}

/** Starts a new line first, if a crash or a full disk has cut off the last one, whoever wrote it. */
function appendLine(file: string, line: string): void {
  const fd = openSync(file, 'a+', 0o600);
  try {
    const { size } = fstatSync(fd);
    const last = Buffer.from('\n');
    if (size > 0) readSync(fd, last, 0, 1, size - 1);
    appendFileSync(fd, last.toString() === '\n' ? line : `\n${line}`);
  } finally {
    closeSync(fd);
  }
}

/** Writes the entries of one turn or command, up to its share of the log. */
export class LogWriter {
  private written = 0;
  private readonly unfinished = new Map<string, string>();

  constructor(
    private readonly file: string,
    private readonly source: string,
    private readonly redact: (text: string) => string,
  ) {
    makePrivateDir(path.dirname(file));
  }

  write(type: LogEntry['type'], text: string): void {
    if (this.written > LIMITS.loggedChars) return;
    this.append(type, clip(this.redact(text), ENTRY_CHARS));
    if (this.written > LIMITS.loggedChars) this.append('text', '[The rest is not logged.]');
  }

  /** Takes output in chunks, and logs whole lines, so that no secret is split past recognition. */
  readonly output = (chunk: string, stream: string): void => {
    const text = (this.unfinished.get(stream) ?? '') + chunk;
    const end = text.length > ENTRY_CHARS / 2 ? text.length : text.lastIndexOf('\n') + 1;
    this.unfinished.set(stream, text.slice(end));
    if (end > 0) this.write('output', text.slice(0, end).replace(/\n$/, ''));
  };

  flush(): void {
    for (const text of this.unfinished.values()) if (text) this.write('output', text);
    this.unfinished.clear();
  }

  private append(type: LogEntry['type'], text: string): void {
    const entry: LogEntry = { at: new Date().toISOString(), source: this.source, type, text };
    const line = `${JSON.stringify(entry)}\n`;
    this.written += line.length;
    try {
      appendLine(this.file, line);
    } catch {
      // A full disk costs the log its lines. It must not cost the turn, or the worker.
    }
  }
}

/** Reads a growing log. Each call to `read` gives the entries that are new since the last. */
export class LogReader {
  private offset = 0;

  constructor(private readonly file: string) {}

  async *read(): AsyncGenerator<LogEntry> {
    if (!existsSync(this.file)) return;
    // In bytes, because a line that was cut inside a character has another length once it is decoded.
    let rest = Buffer.alloc(0);
    for await (const chunk of createReadStream(this.file, { start: this.offset })) {
      rest = Buffer.concat([rest, chunk as Buffer]);
      for (let end; (end = rest.indexOf('\n')) >= 0; rest = rest.subarray(end + 1)) {
        this.offset += end + 1;
        // A crash or a full disk may have cut a line short.
        const entry = parseJson<LogEntry>(rest.toString('utf8', 0, end));
        if (entry) yield entry;
      }
    }
  }
}
