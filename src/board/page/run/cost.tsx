import type { RunStatus } from '../../../client/index.js';
import type { Usage } from '../../../domain/run/usage.js';
import { costOf, labelOf, tokensInAndOut, tokensOf } from '../format.js';

export function Cost({ status: { usage, usageByRole } }: { status: RunStatus }) {
  if (!costOf(usage)) return null;
  const amount = (each: Usage) => (usage.costUsd === null ? tokensOf(each) : (each.costUsd ?? 0));
  return (
    <section>
      <h3>Cost by role</h3>
      <dl class="cost">
        {Object.entries(usageByRole).map(([role, own]) => (
          <div key={role} title={tokensInAndOut(own)}>
            <dt>{labelOf(role)}</dt>
            <dd class="meter">
              <i style={{ width: `${(100 * amount(own)) / (amount(usage) || 1)}%` }} />
            </dd>
            <dd>{costOf(own) || '–'}</dd>
          </div>
        ))}
        <div class="total">
          <dt>{tokensInAndOut(usage)}</dt>
          <dd>{costOf(usage)}</dd>
        </div>
      </dl>
    </section>
  );
}
