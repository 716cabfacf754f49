// What the run's agents and checks print, as they print it.
import { SquareTerminal } from 'lucide-preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogEntry } from '../../../client/index.js';
import { hasEnded } from '../../../domain/status.js';
import type { Refusal, RunView } from '../../protocol.js';
import { timeOf } from '../format.js';
import { useVisible } from '../live.js';
import { Empty, Loading, Problem } from '../parts/states.js';
import { asTrouble, request, runPath, Trouble } from '../server.js';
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
    for (const each of more) if ('error' in each) throw new Trouble('refused', each.error);
    count += more.length;
    entries = tailOf([...entries, ...(more as LogEntry[])]);
  }
}

/** The stream ends with the run, so a run that is resumed needs another. */
function useLog(id: string, live: boolean): Log {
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
        show({ ...latest, problem: asTrouble(error).message });
        setTimeout(read, RETRY_MS);
      });
    }
    read();
    return () => leaving.abort();
  }, [id, live, visible]);
  return log;
}

export function Output({ view: { status } }: { view: RunView }) {
  const { entries, dropped, problem } = useLog(status.id, !hasEnded(status));
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [entries]);

  if (!entries?.length) {
    if (problem) return <Problem text={problem} />;
    const text = 'What the agents and checks print appears here as it comes.';
    return entries ? (
      <Empty icon={SquareTerminal} title="No output yet" text={text} />
    ) : (
      <Loading />
    );
  }
  return (
    <div class="stack">
      <Problem text={problem} />
      <div
        ref={box}
        class="log"
        role="log"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
          following.current = scrollTop + clientHeight > scrollHeight - 40;
        }}
      >
        {dropped > 0 && <p class="muted">For the earlier output: quintet logs {status.id}</p>}
        {entries.map(({ at, source, type, text }, index) => (
          <div key={dropped + index} class={type}>
            <time>{timeOf(at)}</time>
            <b>{source !== entries[index - 1]?.source && source}</b>
            <span>{text}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
