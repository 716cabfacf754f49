// The parts that bring a library with them.
import { lazyComponent } from '../parts/lazy.js';

export const Changes = lazyComponent(async () => (await import('./changes/changes.js')).Changes);
export const Graph = lazyComponent(async () => (await import('./graph/graph.js')).Graph);
