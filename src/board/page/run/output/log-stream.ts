// Follows a run's log, and keeps its end.
import { useEffect, useState } from 'preact/hooks';
import type { LogEntry } from '../../../../client/index.js';
import type { Refusal } from '../../../protocol.js';
import { useVisible } from '../../hooks.js';
import { asRequestError, request, runPath, RequestError } from '../../api/request.js';
import { tailOf } from './log-tail.js';

const DRAW_MS = 100;
const RETRY_MS = 2000;

interface Log {
  entries?: LogEntry[];
  /** How many came before those that are kept. */
  dropped: number;
  problem?: string;
}

async function readLog(id: string, signal: AbortSignal, onGrown: (log: Log) => void) {
  const { body } = await request(`${runPath(id)}/logs`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let [entries, count, rest] = [[] as LogEntry[], 0, ''];
  for (;;) {
    onGrown({ entries, dropped: count - entries.length });
    const chunk = await reader?.read();
    if (!chunk || chunk.done) return;
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    const more = lines.map((line) => JSON.parse(line) as LogEntry | Refusal);
    for (const each of more) if ('error' in each) throw new RequestError('refused', each.error);
    count += more.length;
    entries = tailOf([...entries, ...(more as LogEntry[])]);
  }
}

/** The stream ends with the run, so a run that is resumed needs another. */
export function useLog(id: string, live: boolean): Log {
  const [log, setLog] = useState<Log>({ dropped: 0 });
  const visible = useVisible();
  useEffect(() => {
    // A browser gives all its tabs six connections to the board, so a hidden one holds none.
    if (!visible) return undefined;
    const leaving = new AbortController();
    let drawing: number | undefined;
    let latest: Log = { dropped: 0 };
    // A long log comes in hundreds of chunks, and only its end stays on the page.
    function show(next: Log) {
      latest = next;
      drawing ??= window.setTimeout(() => {
        drawing = undefined;
        // A new stream starts from nothing, which should not blank what is there.
        setLog((last) =>
          last.entries?.length && !latest.entries?.length
            ? { ...last, problem: latest.problem }
            : latest,
        );
      }, DRAW_MS);
    }
    function read() {
      readLog(id, leaving.signal, show).catch((error: unknown) => {
        if (leaving.signal.aborted) return;
        show({ ...latest, problem: asRequestError(error).message });
        setTimeout(read, RETRY_MS);
      });
    }
    read();
    return () => leaving.abort();
  }, [id, live, visible]);
  return log;
}
