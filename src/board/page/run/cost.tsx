import type { RunStatus } from '../../../client/index.js';
import type { Usage } from '../../../domain/run/turns/usage.js';
import { amountOf, costOf, labelOf, tokensInAndOut } from '../format.js';
import { type Meter, Meters } from '../parts/meters.js';

export const costMeter = (label: string, part: Usage, whole: Usage): Meter => ({
  label,
  amount: amountOf(part, whole),
  text: costOf(part),
  title: tokensInAndOut(part),
});

export function Cost({ status: { usage, usageByRole } }: { status: RunStatus }) {
  if (!costOf(usage)) return null;
  const rows = Object.entries(usageByRole).map(([role, own]) =>
    costMeter(labelOf(role), own, usage),
  );
  return (
    <section>
      <h3>Cost by role</h3>
      <Meters rows={rows} whole={amountOf(usage, usage)}>
        <div class="total">
          <dt>{tokensInAndOut(usage)}</dt>
          <dd>{costOf(usage)}</dd>
        </div>
      </Meters>
    </section>
  );
}
