// The branches that are on their way to one of the person's.
import { deliveryText } from '../../../../domain/render/delivery-words.js';
import type { Delivery } from '../../../../client/index.js';
import type { Queue } from '../../../protocol.js';
import { Pill } from '../../parts/marks.js';
import { hrefOf } from '../../route.js';

interface Props {
  queue: Queue;
  repoName?: string;
  /** The first run of the branch whose page this is. */
  own?: string;
}

function pillFor({ state, goal }: Delivery) {
  if (state === 'waiting') return <Pill state={state} label="Needs you" />;
  return <Pill state={state} label={goal === 'sync' ? 'To sync' : 'To land'} />;
}

export function LandingQueue({ queue: { onto, entries }, repoName, own }: Props) {
  return (
    <section class="landing" aria-label={`The queue of ${onto}`}>
      <h3>
        The queue of {onto}
        {repoName && `, in ${repoName}`}
      </h3>
      <ol class="numbers">
        {entries.map(({ id, first, description, delivery }) => (
          <li key={first} aria-current={first === own}>
            <span class="row">
              <a href={hrefOf('runs', id)}>{description}</a>
              {pillFor(delivery)}
            </span>
            <small>
              {deliveryText(delivery)}{' '}
              {delivery.run && <a href={hrefOf('runs', delivery.run)}>Open that run</a>}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}
