// Where each sub-issue of a graph goes.
import { Graph, layout } from '@dagrejs/dagre';

export interface Box {
  key: string;
  after: string[];
  height: number;
}

interface Point {
  x: number;
  y: number;
}

export const BOX_WIDTH = 216;

/** The axis along which one sub-issue comes after another. */
type Axis = keyof Point;

/** Through each point, leaving and arriving along the axis. */
function curveThrough(points: Point[], axis: Axis): string {
  const text = ({ x, y }: Point) => `${x},${y}`;
  return points
    .map((point, index) => {
      const last = points[index - 1];
      if (!last) return `M${text(point)}`;
      const middle = { [axis]: (last[axis] + point[axis]) / 2 };
      return `C${text({ ...last, ...middle })} ${text({ ...point, ...middle })} ${text(point)}`;
    })
    .join('');
}

export function arrange(boxes: Box[], axis: Axis) {
  const graph = new Graph().setGraph({
    nodesep: 16,
    ranksep: 44,
    rankdir: axis === 'y' ? 'TB' : 'LR',
  });
  // Numbers for names, because the library keeps nodes in plain objects, and a key may be `constructor`.
  const names = new Map(boxes.map(({ key }, index) => [key, String(index)]));
  const nameOf = (key: string) => names.get(key) ?? '';
  const links = boxes.flatMap(({ key, after }) => after.map((from) => ({ from, to: key })));
  for (const { key, height } of boxes) graph.setNode(nameOf(key), { width: BOX_WIDTH, height });
  // The library puts the target of the last edge first.
  for (const { from, to } of links.toReversed()) graph.setEdge(nameOf(from), nameOf(to), {});
  layout(graph);

  const placed = (key: string) => graph.node(nameOf(key)) as Point & { height: number };
  const side = (key: string, up: 1 | -1) => {
    const { x, y, height } = placed(key);
    return axis === 'y' ? { x, y: y - (up * height) / 2 } : { x: x - (up * BOX_WIDTH) / 2, y };
  };
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    axis,
    width,
    height,
    /** The top left corner of each box, in the order given. */
    corners: boxes.map(({ key }) => ({
      x: placed(key).x - BOX_WIDTH / 2,
      y: placed(key).y - placed(key).height / 2,
    })),
    edges: links.map(({ from, to }) => {
      const { points } = graph.edge(nameOf(from), nameOf(to)) as { points: Point[] };
      // Between neighbouring ranks, one curve is enough. Further, it must go round the boxes between.
      const between = points.length > 3 ? points.slice(1, -1) : [];
      return { from, to, path: curveThrough([side(from, -1), ...between, side(to, 1)], axis) };
    }),
  };
}

export type Layout = ReturnType<typeof arrange>;
