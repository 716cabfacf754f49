// Reads a run's log, or a part of it, as it comes.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { LogEntry, LogOptions } from '../../../../client/index.js';
import type { Refusal } from '../../../protocol.js';
import { asRequestError, request, RequestError, runPath } from '../../api/request.js';
import { useVisible } from '../../hooks.js';
import { queryOf } from '../../route.js';
import { LogLines } from './log-lines.js';

const DRAW_MS = 100;
const RETRY_MS = 2000;

export interface LogPart extends Omit<LogOptions, 'signal'> {
  id: string;
  /** Leaves out the commands, with their output, whose line this matches. */
  skip?: RegExp;
}

interface Log {
  /** It grows in place. */
  lines?: LogLines;
  problem?: string;
}

async function readLog(
  { id, skip, ...options }: LogPart,
  signal: AbortSignal,
  onGrown: (lines: LogLines) => void,
) {
  const { body } = await request(`${runPath(id)}/logs${queryOf(options)}`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const lines = new LogLines();
  let [rest, skipping] = ['', false];
  // One that is followed may have nothing to send for a long time.
  if (options.follow) onGrown(lines);
  for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
    const texts = (rest + chunk.value).split('\n');
    rest = texts.pop() ?? '';
    for (const text of texts) {
      const entry = JSON.parse(text) as LogEntry | Refusal;
      if ('error' in entry) throw new RequestError('refused', entry.error);
      if (entry.type === 'action') skipping = skip?.test(entry.text) ?? false;
      if (!skipping) lines.add(entry);
    }
    if (lines.count > 0) onGrown(lines);
  }
  return lines;
}

/** For a component that keeps to one part. A run that ends or is resumed is read again. */
export function useLog(part: LogPart): Log {
  const [log, setLog] = useState<Log>({});
  const latest = useRef(log);
  // A browser gives all its tabs six connections to the board, so a hidden one holds none.
  const rests = !useVisible() && part.follow;
  useEffect(() => {
    if (rests) return undefined;
    const leaving = new AbortController();
    let drawing: number | undefined;
    // A long log comes in hundreds of chunks.
    function show(next: Log) {
      latest.current = next;
      drawing ??= window.setTimeout(() => {
        drawing = undefined;
        setLog(latest.current);
      }, DRAW_MS);
    }
    // A new reading starts from nothing, which should not blank what is there.
    function onGrown(lines: LogLines) {
      if (lines.count >= (latest.current.lines?.count ?? 0)) show({ lines });
    }
    function read() {
      readLog(part, leaving.signal, onGrown).then(
        (lines) => show({ lines }),
        (error: unknown) => {
          if (leaving.signal.aborted) return;
          show({ ...latest.current, problem: asRequestError(error).message });
          setTimeout(read, RETRY_MS);
        },
      );
    }
    read();
    return () => leaving.abort();
  }, [part.follow, rests]);
  return log;
}
