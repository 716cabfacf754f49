// The parts that bring a library with them, or that the first view does not need.
import { lazyComponent } from '../parts/lazy.js';

export const Changes = lazyComponent(async () => (await import('./changes/changes.js')).Changes);
export const Graph = lazyComponent(async () => (await import('./graph/graph.js')).Graph);
export const Log = lazyComponent(async () => (await import('./output/log.js')).Log);
