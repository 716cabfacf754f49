export { run } from './run.js';
export { panel } from './panel.js';
export { intake } from './intake.js';
