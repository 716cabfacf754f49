// What the tools that put a form to the person have in common: how they are marked, and what they return.
import type { Decided } from '../client/index.js';
import type { Asked } from './form.js';
import { summaryOf } from './summary.js';
import { data } from './tool.js';

// The person may choose to end the run, or to let it spend and act.
export const annotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

export function undecided(
  { outcome, why }: Exclude<Asked, { outcome: 'answered' }>,
  commands: { command: string; does: string }[],
) {
  const next =
    'Do not ask again unless the person wants it. Show them these commands, to type in their own terminal. Never run one yourself.';
  return data({ outcome, why: `${why} Nothing has changed.`, next, commands });
}

export function decided(choice: string, { decision, ...status }: Decided, tellThePerson?: string) {
  return data({ outcome: decision, choice, tellThePerson, run: summaryOf(status) });
}
