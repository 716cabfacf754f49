// A lead's sub-issues as a graph, or a panel's seats.
import type { CSSProperties } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RunStatus } from '../../../../client/index.js';
import { hasEnded, treeOf } from '../../../../domain/run/status.js';
import type { SubIssueStatus } from '../../../../domain/team/team.js';
import { labelOf } from '../../format.js';
import { Pill, toneOf } from '../../parts/marks.js';
import { hrefOf } from '../../route.js';
import { Condition } from '../conditions.js';
import { arrange, type Box, BOX_WIDTH, type Layout } from './layout.js';

const HEIGHT = { bare: 88, condition: 22 };
const LISTED_CONDITIONS = 4;
/** Any smaller, and its text is hard to read. */
const SMALLEST_ZOOM = 0.9;
const FRAME_WIDTH = 44;

/** Its own conditions, after the lead's that hold it back. */
const conditionsOf = (lead: RunStatus, { key, stopConditions }: SubIssueStatus) => [
  ...lead.stopConditions.filter(({ holds }) => holds === key),
  ...stopConditions,
];

function nodeStateOf(lead: RunStatus, { key, state }: SubIssueStatus, child?: RunStatus) {
  const held = lead.gates.some(({ id }) =>
    lead.stopConditions.some((condition) => condition.id === id && condition.holds === key),
  );
  const asks = child && treeOf(child).some(({ gates }) => gates.length > 0);
  if (held || asks) return { state: 'waiting', label: 'Needs you' };
  // To its lead, any that ends with no commit has failed.
  if (state === 'failed' && child && hasEnded(child)) return child;
  if (state !== 'running' && state !== 'waiting') return { state };
  if (hasEnded(lead)) return { state: 'stopped' };
  if (!child) return { state };
  return child.state === 'running' ? { state: 'running', label: labelOf(child.stage) } : child;
}

interface NodeProps {
  lead: RunStatus;
  subIssue: SubIssueStatus;
  /** Its place in the drawing. With none, it says in words what it comes after. */
  style?: CSSProperties;
}

function Node({ lead, subIssue, style }: NodeProps) {
  const { key, title, after } = subIssue;
  const child = lead.children.find((each) => each.key === key);
  const conditions = conditionsOf(lead, subIssue);
  const listed = conditions.length > LISTED_CONDITIONS ? LISTED_CONDITIONS - 1 : LISTED_CONDITIONS;
  const { state, label }: { state: string; label?: string } = nodeStateOf(lead, subIssue, child);
  const Tag = child ? 'a' : 'div';
  return (
    <Tag
      class={`node ${toneOf(state)}`}
      style={style}
      data-key={key}
      href={child && hrefOf('runs', child.id)}
    >
      <span class="row">
        <span class="id grow">{key}</span>
        <Pill state={state} label={label} />
      </span>
      <strong title={title}>{title}</strong>
      {!style && after.length > 0 && <small>After {after.join(', ')}</small>}
      {conditions.slice(0, listed).map((condition) => (
        <Condition key={condition.id} {...condition} />
      ))}
      {conditions.length > listed && <small>and {conditions.length - listed} more</small>}
    </Tag>
  );
}

const boxesOf = (lead: RunStatus): Box[] =>
  lead.subIssues.map((each) => {
    const rows = Math.min(conditionsOf(lead, each).length, LISTED_CONDITIONS);
    return { key: each.key, after: each.after, height: HEIGHT.bare + rows * HEIGHT.condition };
  });

function Drawn({ status, layout, zoom }: { status: RunStatus; layout: Layout; zoom: number }) {
  const { subIssues } = status;
  const { axis, width, height, corners, edges } = layout;
  const boxes = boxesOf(status);
  const done = new Set(subIssues.filter(({ commit }) => commit).map(({ key }) => key));
  return (
    <div class="graph">
      <div style={{ width: `${width}px`, height: `${height}px`, zoom: String(zoom) }}>
        <svg width={width} height={height} aria-hidden>
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX={7}
            refY={4}
            markerWidth={5}
            markerHeight={5}
            orient={axis === 'y' ? '90' : '0'}
          >
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {edges.map(({ from, to, path }) => (
            <path
              key={`${from} ${to}`}
              d={path}
              class={done.has(from) ? 'met' : ''}
              marker-end="url(#arrow)"
            />
          ))}
        </svg>
        {subIssues.map((subIssue, index) => (
          <Node
            key={subIssue.key}
            lead={status}
            subIssue={subIssue}
            style={{
              left: `${corners[index]?.x}px`,
              top: `${corners[index]?.y}px`,
              width: `${BOX_WIDTH}px`,
              height: `${boxes[index]?.height}px`,
            }}
          />
        ))}
      </div>
    </div>
  );
}

export function Graph({ status }: { status: RunStatus }) {
  const { subIssues, template } = status;
  const frame = useRef<HTMLElement>(null);
  const [available, setAvailable] = useState(Infinity);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([seen]) => seen && setAvailable(seen.contentRect.width));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const boxes = boxesOf(status);
  const layouts = useMemo(
    () =>
      boxes.some(({ after }) => after.length > 0) ? [arrange(boxes, 'y'), arrange(boxes, 'x')] : [],
    [JSON.stringify(boxes)],
  );
  // Downwards, or else to the right. A list reads better than a drawing that does not fit.
  const zoomOf = ({ width }: Layout) => Math.min(1, (available - FRAME_WIDTH) / width);
  const layout = layouts.find((each) => zoomOf(each) >= SMALLEST_ZOOM);
  return (
    <section ref={frame}>
      <h3>{template ? 'The panel' : 'Sub-issues'}</h3>
      {layout ? (
        <Drawn status={status} layout={layout} zoom={zoomOf(layout)} />
      ) : (
        <div class="graph unlinked">
          {subIssues.map((subIssue) => (
            <Node key={subIssue.key} lead={status} subIssue={subIssue} />
          ))}
        </div>
      )}
    </section>
  );
}
