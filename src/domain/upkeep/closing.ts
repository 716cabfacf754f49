import { QuintetError } from '../errors.js';
import { hasEnded, type RunStatus } from '../run/status.js';

/** Throws unless the run's checkouts may be removed. */
export function requireClosable(status: RunStatus): void {
  const { id, delivery } = status;
  if (!hasEnded(status)) {
    throw new QuintetError(
      `The run ${id} has not ended.`,
      `Let it finish, or: quintet cancel ${id}`,
    );
  }
  if (delivery?.state === 'queued' || delivery?.run) {
    throw new QuintetError(
      `${id} is in the queue of ${delivery.onto}, which uses its checkouts.`,
      'Close it afterwards.',
    );
  }
}
