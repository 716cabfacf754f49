// Draws only the blocks of a log that are in view. The others are empty boxes of their height.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Block, LogLine } from './log-lines.js';

const LINE_PX = 20;
const MARGIN_PX = 600;
const NEAR_END_PX = 40;
/** Browsers lay out nothing much taller. */
const TALLEST_PX = 12_000_000;

interface Props {
  blocks: Block[];
  draw: (line: LogLine) => ComponentChildren;
  /** The number of the line to start at. With none, it keeps to the end as that grows. */
  startAt?: number;
}

export function LogWindow({ blocks, draw, startAt }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [heights] = useState(() => new WeakMap<Block, number>());
  const atEnd = useRef(startAt === undefined);
  const [[first, last], setRange] = useState<[number, number]>(() => {
    const at = blocks.findIndex(
      ({ lines }) => (lines.at(-1)?.number ?? 0) >= (startAt ?? Infinity),
    );
    return [at, at];
  });

  function drawWhatIsInView() {
    if (!box.current) return;
    const { children, scrollTop, clientHeight } = box.current;
    const boxes = [...children] as HTMLElement[];
    for (let at = first; at <= last; at++) {
      const block = blocks[at];
      if (block) heights.set(block, boxes[at]?.offsetHeight ?? 0);
    }
    const from = boxes.findLastIndex(({ offsetTop }) => offsetTop <= scrollTop - MARGIN_PX);
    const to = boxes.findLastIndex(
      ({ offsetTop }) => offsetTop <= scrollTop + clientHeight + MARGIN_PX,
    );
    if (from !== first || to !== last) setRange([from, to]);
  }

  useLayoutEffect(() => {
    const line = box.current?.querySelector<HTMLElement>(`[data-line="${startAt}"]`);
    if (line) box.current?.scrollTo(0, line.offsetTop - box.current.clientHeight / 3);
  }, []);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
    drawWhatIsInView();
  });

  const count = blocks.reduce((sum, { lines }) => sum + lines.length, 0);
  const linePx = Math.min(LINE_PX, TALLEST_PX / count);
  return (
    <div
      ref={box}
      class="log"
      role="log"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        atEnd.current = scrollTop + clientHeight > scrollHeight - NEAR_END_PX;
        drawWhatIsInView();
      }}
    >
      {blocks.map((block, at) => {
        const key = block.lines[0]?.number;
        if (at >= first && at <= last) return <div key={key}>{block.lines.map(draw)}</div>;
        return (
          <div
            key={key}
            style={{ height: `${heights.get(block) ?? block.lines.length * linePx}px` }}
          />
        );
      })}
    </div>
  );
}
