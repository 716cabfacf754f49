// How far a finished run's branch has come, and the other runs that are on it.
import type { RunStatus } from '../../../../client/index.js';
import {
  behindText,
  deliveryText,
  deliveryWord,
} from '../../../../domain/render/delivery-words.js';
import type { Card, Overview } from '../../../protocol.js';
import { Pill, StatePill } from '../../parts/marks.js';
import { ExternalLink, List } from '../../parts/text.js';
import { hrefOf } from '../../route.js';
import { LandingQueue } from './queue.js';

/** The oldest first. */
export function runsOnBranch({ id, first = id }: RunStatus, overview?: Overview): Card[] {
  return overview?.runs.filter((run) => (run.first ?? run.id) === first).toReversed() ?? [];
}

export function DeliveryLine({ status }: { status: RunStatus }) {
  const { delivery } = status;
  const word = deliveryWord(status);
  if (!word) return null;
  return (
    <p class="row">
      <Pill state={word} />
      <span class="grow">{delivery ? deliveryText(delivery) : behindText(status)}</span>
      {delivery?.run && <a href={hrefOf('runs', delivery.run)}>Open that run</a>}
      {delivery?.pullRequest && (
        <ExternalLink href={delivery.pullRequest}>Open the pull request</ExternalLink>
      )}
    </p>
  );
}

export function Branch({ status, overview }: { status: RunStatus; overview?: Overview }) {
  const runs = runsOnBranch(status, overview);
  const queue = overview?.queues.find(
    ({ repo, onto }) => repo === status.repo && onto === status.onto,
  );
  const items = runs.map(({ id, description, state, doubts }) => (
    <span key={id} class="row spread">
      {id === status.id ? (
        <strong>{description}</strong>
      ) : (
        <a href={hrefOf('runs', id)}>{description}</a>
      )}
      <StatePill state={state} doubts={doubts} />
    </span>
  ));
  return (
    <>
      {queue && <LandingQueue queue={queue} own={status.first ?? status.id} />}
      {runs.length > 1 && <List title="On this branch" kind="numbers" items={items} />}
    </>
  );
}
