// What a run shows to operators: its details and search attributes in Temporal, and its metrics.
import {
  metricMeter,
  setCurrentDetails,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { detailsOf } from '../../../domain/render/details.js';
import type { Plan } from '../../../domain/handoffs/handoffs.js';
import type { Role } from '../../../domain/run/turns/role.js';
import { searchAttributesOf } from '../../../domain/render/search-attributes.js';
import { hasEnded, type RunStatus } from '../../../domain/run/status.js';
import type { Usage } from '../../../domain/run/turns/usage.js';

const count = (name: string, description: string) =>
  metricMeter.createCounter(`quintet_${name}`, undefined, description);

/** An upsert of attributes that the namespace lacks would stall the workflow. A landing queue has only the second. */
export const isSearchable = () =>
  workflowInfo()
    .typedSearchAttributes.getAll()
    .some(({ key }) => key.name === 'QuintetState' || key.name === 'QuintetRepo');

export class TemporalVisibility {
  private last: { status: RunStatus; since: number };

  constructor(first: RunStatus) {
    this.last = { status: first, since: Date.now() };
  }

  show(status: RunStatus, plan: Plan | null): void {
    const { status: before, since } = this.last;
    setCurrentDetails(detailsOf(status, plan));

    const was = searchAttributesOf(before).map(({ value }) => String(value));
    const changed = searchAttributesOf(status).filter(({ value }, at) => String(value) !== was[at]);
    if (changed.length > 0 && isSearchable()) upsertSearchAttributes(changed);

    const moved = status.stage !== before.stage || status.state !== before.state;
    if (moved) {
      metricMeter
        .createHistogram('quintet_stage_seconds', 'float', 's', 'Time in one stage and state')
        .record((Date.now() - since) / 1000, { stage: before.stage, state: before.state });
    }
    if (status.round > before.round) count('rounds', 'Rounds begun').add(1);
    if (moved && hasEnded(status)) {
      count('runs_ended', 'Runs ended').add(1, { state: status.state });
    }
    this.last = { status, since: moved ? Date.now() : since };
  }
}

export function countSpending(role: Role, { inputTokens, outputTokens, costUsd }: Usage): void {
  const tokens = count('tokens', 'Tokens that agents reported');
  tokens.add(Math.round(inputTokens), { role, direction: 'input' });
  tokens.add(Math.round(outputTokens), { role, direction: 'output' });
  count('cost_microusd', 'Cost that agents reported').add(Math.round((costUsd ?? 0) * 1e6), {
    role,
  });
}
