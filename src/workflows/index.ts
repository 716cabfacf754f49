export { run } from './run.js';
export { panel } from './panel.js';
