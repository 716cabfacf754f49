import type { Explanation } from '../../errors.js';
import { someOf } from '../../text.js';
import { whyEnded, hasEnded, type RunStatus, treeOf, waitsForAttempts } from '../status.js';

/** Why a person cannot work in this run's checkout, with what to do instead. */
export function whyNoTakeover(status: RunStatus): Explanation | null {
  const { id, template, verifies, subIssues } = status;
  if (template ?? verifies ?? status.eval) {
    return [
      `${id} writes no code, so there is nothing to take over.`,
      `Follow it with: quintet watch ${id}`,
    ];
  }

  if (hasEnded(status)) return whyEnded(status);
  if (status.result) {
    return [`${id} has made its commit.`, `Once it has ended: quintet follow-up ${id} "TEXT"`];
  }
  const awaitsAttempts = waitsForAttempts(status);
  if (subIssues.length === 0 && !awaitsAttempts) return null;
  const open = status.children.flatMap(treeOf).filter((run) => whyNoTakeover(run) === null);
  const ids = open.map((run) => run.id);
  const mend =
    ids.length > 0
      ? `Take over one of them: ${someOf(ids, 10)}`
      : 'None is at work now. Wait until one is.';
  if (awaitsAttempts) return [`The attempts of ${id} write the code, until one is chosen.`, mend];
  return [`${id} is a lead, and its sub-issues write the code.`, mend];
}
