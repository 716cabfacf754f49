import type { FunctionComponent } from 'preact';
import type { RunView } from '../../protocol.js';
import { Checks } from './checks.js';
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
}

export function tabsOf({ status, rounds }: RunView): Tab[] {
  const findings = rounds.findLast(({ review }) => review)?.review?.findings.length;
  const ofChange: Tab[] = [
    { name: 'plan', Content: Plans },
    { name: 'changes', Content: Changes },
    { name: 'review', Content: Reviews, count: findings },
    { name: 'checks', Content: Checks, count: status.verification?.newFailures.length },
    { name: 'proof', Content: Proofs, count: status.proof?.doubts.length },
  ];
  const team = status.template !== null || status.subIssues.length > 0;
  return [
    { name: 'overview', Content: Summary },
    ...(status.template ? [{ name: 'timeline', Content: Timeline }] : ofChange),
    ...(team ? [{ name: 'messages', Content: Messages }] : []),
    { name: 'output', Content: Output },
  ];
}
