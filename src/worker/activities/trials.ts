// How an eval reads a trial that has ended, which a failed or cancelled child does not tell it.
import type { Client } from '@temporalio/client';
import type { TrialActivities } from '../../domain/eval/trials.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';

export function createTrialActivities(client: Client): TrialActivities {
  return {
    async endedTrial(id) {
      const { memo, closeTime } = await client.workflow.getHandle(id).describe();
      if (!closeTime) throw new Error(`${id} has not closed.`);
      const status = memo?.status as RunStatus;
      const { error, usage, commit, needed, proof, sandbox, startedAt } = status;
      const state = hasEnded(status) ? status.state : 'ended from outside';
      return {
        state,
        error,
        usage,
        commit,
        needed,
        grade: (state === 'done' && proof?.grade) || null,
        unconfined:
          sandbox?.unconfined.flatMap(({ what }) => (what === 'services' ? [] : what)) ?? [],
        seconds: (closeTime.getTime() - Date.parse(startedAt)) / 1000,
      };
    },
  };
}
