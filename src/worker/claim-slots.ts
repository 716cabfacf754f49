import type { ActivitySlotInfo, CustomSlotSupplier, WorkerTuner } from '@temporalio/worker';
import type { Capacity } from '../activities/host/capacity.js';

/** Has a worker ask for one claim at a time, and for none while the host is full. */
export function claimSlots(capacity: Capacity): WorkerTuner {
  let asking = false;
  let wake = () => {};
  capacity.onRoom = () => wake();
  const claims: CustomSlotSupplier<ActivitySlotInfo> = {
    type: 'custom',
    async reserveSlot(_context, signal) {
      const onAbort = () => wake();
      signal.addEventListener('abort', onAbort);
      while (!signal.aborted && (asking || !capacity.hasRoom)) {
        await new Promise<void>((resolve) => (wake = resolve));
      }
      signal.removeEventListener('abort', onAbort);
      signal.throwIfAborted();
      asking = true;
      return {};
    },
    tryReserveSlot: () => null,
    markSlotUsed() {},
    releaseSlot() {
      asking = false;
      wake();
    },
  };
  const unused = { type: 'fixed-size', numSlots: 2 } as const;
  return {
    activityTaskSlotSupplier: claims,
    workflowTaskSlotSupplier: unused,
    localActivityTaskSlotSupplier: unused,
    nexusTaskSlotSupplier: unused,
  };
}
