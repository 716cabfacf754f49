export { run } from './run.js';
export { panel } from './panel.js';
export { verify } from './verify.js';
export { intake } from './intake.js';
export { landing } from './landing.js';
export { pullWatcher } from './pull-watcher.js';
export { evaluate } from './evaluate.js';
