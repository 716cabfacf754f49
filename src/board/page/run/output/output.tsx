// What the run's agents and checks print, as they print it.
import { SquareTerminal } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { hasEnded } from '../../../../domain/run/status.js';
import type { RunView } from '../../../protocol.js';
import { timeOf } from '../../format.js';
import { Empty, Loading, Problem } from '../../parts/states.js';
import { useLog } from './log-stream.js';

export function Output({ view: { status } }: { view: RunView }) {
  const { entries, dropped, problem } = useLog(status.id, !hasEnded(status));
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [entries]);

  if (!entries?.length) {
    if (problem || !entries) return <Loading problem={problem} />;
    const text = 'What the agents and checks print appears here as it comes.';
    return <Empty icon={SquareTerminal} title="No output yet" text={text} />;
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
            <b class="truncate">{source !== entries[index - 1]?.source && source}</b>
            <span>{text}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
