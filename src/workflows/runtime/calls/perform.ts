// Runs a step's activity once the run is not paused, and asks a person when its host is out of order.
import { LOW_DISK } from '../../../domain/errors.js';
import { HOST_TROUBLE } from '../../../domain/run/fleet.js';
import type { Edits } from '../person/edits.js';
import { reasonOf } from './failures.js';
import type { Gates } from '../person/gates.js';
import type { Journal } from '../status/journal.js';
import type { Pace } from '../person/pace.js';
import type { Choice } from '../../../domain/gates/gate.js';
import { NO_SANDBOX_HERE, SANDBOX_QUESTIONS } from '../../../domain/sandbox/errors.js';
import type { SandboxState } from '../../../domain/sandbox/sandbox.js';

export type Perform = <T>(activity: () => Promise<T>) => Promise<T>;

const GATE_FOR: Record<string, 'disk' | 'host' | 'sandbox' | undefined> = {
  [LOW_DISK]: 'disk',
  [HOST_TROUBLE]: 'host',
  ...Object.fromEntries(SANDBOX_QUESTIONS.map((question) => [question, 'sandbox'] as const)),
};

const WITH_NO_SANDBOX: Choice<'sandbox'>[] = ['retry', 'accept', 'abort'];

export function performing(
  pace: Pace,
  gates: Gates,
  edits: Edits,
  journal: Journal,
  sandbox: SandboxState,
): Perform {
  return async (activity) => {
    for (;;) {
      await pace.unpaused();
      try {
        return await pace.track('foreground', activity);
      } catch (error) {
        const reason = reasonOf(error);
        const kind = GATE_FOR[reason?.type ?? ''];
        if (!reason || !kind) throw error;
        // A commit that was made before the failure is not made again, and so looks for no edits.
        if (journal.stage === 'commit') edits.expect();
        if (kind === 'sandbox') {
          const choices = reason.type === NO_SANDBOX_HERE && { choices: WITH_NO_SANDBOX };
          const { choice } = await gates.ask(kind, reason.message, { ...choices });
          if (choice !== 'retry') {
            sandbox.sandboxAnswers = { ...sandbox.sandboxAnswers, [reason.type ?? '']: choice };
          }
        } else await gates.ask(kind, reason.message);
      }
    }
  };
}
