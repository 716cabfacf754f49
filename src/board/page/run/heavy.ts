// The parts that bring a library with them.
import { later } from '../parts/later.js';

export const Changes = later(async () => (await import('./changes.js')).Changes);
export const Graph = later(async () => (await import('./graph.js')).Graph);
