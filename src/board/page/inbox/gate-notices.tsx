// What a gate's form says besides its question.
import type { Gate, RunStatus } from '../../../client/index.js';
import { commandFor, meaningOf } from '../../../domain/render/gate-commands.js';
import { act, useAttempt } from '../api/actions.js';
import { Problem, TooLate } from '../parts/states.js';
import { toast } from '../parts/toasts.js';
import { useGateOutcome } from './gate-outcome.js';

interface Props {
  run: RunStatus;
  gate: Gate;
}

const SHELL = "this shell's";

export const meaningHere = (gate: Gate, choice: string) =>
  meaningOf(gate, choice).replace(SHELL, "the board's");

export function Closed({ run, gate, refused }: Props & { refused?: string }) {
  const outcome = useGateOutcome(run.id, gate.id);
  if (!refused) return <TooLate text={outcome} />;
  return (
    <Problem text={`Your choice, ${refused}, was not taken. The gate had closed: ${outcome}`} />
  );
}

export function Paused({ run }: Pick<Props, 'run'>) {
  const { busy, attempt } = useAttempt(toast);
  const resume = () => attempt(() => act(run.id, { do: 'resume' }, 'Resumed.'));
  return (
    <p class="notice">
      <strong>This run is paused.</strong> It takes your answer, and goes on once you{' '}
      <button type="button" class="link" aria-busy={busy} onClick={resume}>
        resume it
      </button>
      .
    </p>
  );
}

export function RetryCommand({ run, gate }: Props) {
  if (!meaningOf(gate, 'retry').includes(SHELL) || run.checkpoints) return null;
  return (
    <>
      <small>To retry with a key or a PATH that you have set since the board started:</small>
      <code class="command">{commandFor(run.id, gate, 'retry')}</code>
    </>
  );
}
