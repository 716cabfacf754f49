export type { RunComment as Comment } from '../../forge/text/reports.js';
export * from './issues.js';
export * from './pulls.js';
