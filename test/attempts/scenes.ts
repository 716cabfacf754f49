import type { RunStatus } from '../../src/client/index.js';
import type { Step } from '../support/script.js';

export const writes = (text: string, more: Step = {}): Step => ({
  sh: `echo '${text}' > change.txt`,
  ...more,
});

/** A check that passes at the base, and on a change that says "good". */
export const GOOD_ONLY = {
  checks: [{ name: 'test', run: 'test ! -e change.txt || grep -q good change.txt' }],
  limits: { backoff: '10ms' },
};

export const phases = ({ attempts }: RunStatus) => attempts?.all.map(({ state }) => state);
