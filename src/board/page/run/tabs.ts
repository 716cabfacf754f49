import type { FunctionComponent } from 'preact';
import { hasJudge } from '../../../domain/run/recipe.js';
import type { RunView } from '../../protocol.js';
import { Attempts } from './attempts/attempts.js';
import { Checks } from './checks/checks.js';
import { Changes } from './lazy-parts.js';
import { Messages } from './messages.js';
import { Output } from './output/output.js';
import { type PlanProps, Plans } from './plan/plan.js';
import { Proofs } from './proof.js';
import { Reviews } from './review/review.js';
import { Summary } from './summary.js';
import { Timeline } from './timeline.js';

interface Tab {
  name: string;
  Content: FunctionComponent<PlanProps>;
  count?: number;
  /** It needs the page's whole width. */
  wide?: boolean;
}

export function tabsOf({ status, spec, rounds }: RunView): Tab[] {
  const findings = rounds.findLast(({ review }) => review)?.review?.findings.length;
  const ofChange: Tab[] = [
    { name: 'plan', Content: Plans },
    ...(status.attempts ? [{ name: 'attempts', Content: Attempts, wide: true }] : []),
    { name: 'changes', Content: Changes, wide: true },
    { name: 'review', Content: Reviews, count: findings },
    { name: 'checks', Content: Checks, count: status.verification?.newFailures.length },
    { name: 'proof', Content: Proofs, count: status.proof?.doubts.length },
  ];
  // A change that was given has no plan, and only the judges that were asked for.
  const lacks = (name: string) => name === 'plan' || (name === 'review' && !hasJudge(spec, name));
  const ofGiven = ofChange.filter(({ name }) => !lacks(name));
  const ofPanel: Tab[] = [
    { name: 'timeline', Content: Timeline },
    ...(spec.verify ? ofGiven.filter(({ name }) => name !== 'changes') : []),
  ];
  const team = status.template !== null || status.subIssues.length > 0;
  return [
    { name: 'overview', Content: Summary },
    ...(status.template || status.eval ? ofPanel : spec.verify ? ofGiven : ofChange),
    ...(team ? [{ name: 'messages', Content: Messages }] : []),
    { name: 'output', Content: Output, wide: true },
  ];
}
