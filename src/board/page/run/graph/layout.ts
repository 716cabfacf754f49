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

export const BOX_WIDTH = 232;

/** Downwards through each point, leaving and arriving upright. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const middle = (last.y + y) / 2;
      return `C${last.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join('');
}

export function arrange(boxes: Box[]) {
  const graph = new Graph().setGraph({ nodesep: 20, ranksep: 44 });
  // Numbers for names, because the library keeps nodes in plain objects, and a key may be `constructor`.
  const names = new Map(boxes.map(({ key }, index) => [key, String(index)]));
  const nameOf = (key: string) => names.get(key) ?? '';
  const links = boxes.flatMap(({ key, after }) => after.map((from) => ({ from, to: key })));
  for (const { key, height } of boxes) graph.setNode(nameOf(key), { width: BOX_WIDTH, height });
  for (const { from, to } of links) graph.setEdge(nameOf(from), nameOf(to), {});
  layout(graph);

  const placed = (key: string) => graph.node(nameOf(key)) as Point & { height: number };
  const side = (key: string, up: 1 | -1) => {
    const { x, y, height } = placed(key);
    return { x, y: y - (up * height) / 2 };
  };
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    width,
    height,
    /** The top left corner of each box, in the order given. */
    corners: boxes.map(({ key }) => ({ x: placed(key).x - BOX_WIDTH / 2, y: side(key, 1).y })),
    edges: links.map(({ from, to }) => {
      const { points } = graph.edge(nameOf(from), nameOf(to)) as { points: Point[] };
      // Between neighbouring ranks, one curve is enough. Further, it must go round the boxes between.
      const between = points.length > 3 ? points.slice(1, -1) : [];
      return { from, to, path: curveThrough([side(from, -1), ...between, side(to, 1)]) };
    }),
  };
}
