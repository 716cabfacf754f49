// What the form for a new run holds, and the request that this makes.
import { isGitUrl } from '../../../domain/git-url.js';
import type { NewRun } from '../../protocol.js';

export const KINDS = {
  change: 'Takes the task to one reviewed, tested commit.',
  quick: 'The task is the plan: one turn of the implementer, then the review and the checks.',
  split: 'Plans sub-issues, which work at once and are integrated on one branch.',
  research: 'A panel looks into a question, and reports. Nothing is changed.',
  review: 'A panel reviews the current change, a branch or a range. Nothing is changed.',
  debug: 'A panel tests rival causes of a fault, and reports. Nothing is changed.',
};
export type Kind = keyof typeof KINDS;

/** Those that are folded away until one is filled in. */
export const FURTHER = ['base', 'agent', 'budget', 'budgetTokens', 'attempts', 'stopIf'] as const;

export type TextField = 'task' | 'repo' | 'checkpoints' | (typeof FURTHER)[number];
export type Fields = Partial<Record<TextField, string>> & { kind: Kind; yes?: boolean };

const isPanel = (kind: Kind) => kind === 'research' || kind === 'review' || kind === 'debug';
export const takesStopConditions = (kind: Kind) => !isPanel(kind);
export const takesAttempts = (kind: Kind) => kind === 'change' || kind === 'quick';
export const hasPlan = (kind: Kind) => kind === 'change' || kind === 'split';

/** A field that the form does not show for this kind is left out. */
export function requestFrom(fields: Fields): NewRun {
  const { kind, yes } = fields;
  const text = (name: TextField) => fields[name]?.trim() || undefined;
  const number = (name: TextField) => (text(name) ? Number(text(name)) : undefined);
  const repo = text('repo') ?? '';
  const common = {
    task: text('task') ?? '',
    repo,
    checkpoints: isGitUrl(repo) ? text('checkpoints') : undefined,
    base: text('base'),
    agent: text('agent'),
    budget: number('budget'),
    budgetTokens: number('budgetTokens'),
  };
  if (isPanel(kind)) return { ...common, panel: { template: kind } };
  const stopIf = text('stopIf')?.split(/\s*\n\s*/);
  const attempts = takesAttempts(kind) ? number('attempts') : undefined;
  return kind === 'quick'
    ? { ...common, stopIf, attempts, quick: true }
    : { ...common, stopIf, attempts, split: kind === 'split', yes };
}
