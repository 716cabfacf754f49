import { Square, SquareCheck } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../client/index.js';
import type { StopCondition } from '../../../domain/gates/stop-condition.js';
import { hasEnded } from '../../../domain/run/status.js';
import { act } from '../api/actions.js';
import { endOf } from '../format.js';
import { Dialog } from '../parts/dialog.js';
import { TextForm } from '../parts/text-form.js';
import { List, Text } from '../parts/text.js';

export function Condition({ text, cleared }: StopCondition) {
  const Box = cleared ? SquareCheck : Square;
  return (
    <span class={`condition ${cleared ? 'cleared' : ''}`} title={text}>
      <Box role="img" aria-label={cleared ? 'Cleared' : 'Open'} />
      <span>
        <Text>{text}</Text>
      </span>
    </span>
  );
}

/** Until the run ends, a condition can be cleared before the run reaches it. */
export function Conditions({ status }: { status: RunStatus }) {
  const [clearing, setClearing] = useState<StopCondition>();
  const close = () => setClearing(undefined);
  const cleared = status.stopConditions.find(({ id }) => id === clearing?.id)?.cleared;
  const clear = (condition: string, decision: string) =>
    act(status.id, { do: 'clear', condition, decision }, 'Cleared.').then(close);
  const items = status.stopConditions.map((condition) => (
    <>
      <Condition {...condition} />
      {condition.cleared ? (
        <small>
          {condition.cleared.by}: {condition.cleared.decision}
        </small>
      ) : (
        !hasEnded(status) &&
        !status.gates.some(({ id }) => id === condition.id) && (
          <button class="link" onClick={() => setClearing(condition)}>
            Decide now
          </button>
        )
      )}
    </>
  ));
  return (
    <>
      <List title="Stop conditions" kind="rows" items={items} />
      {clearing && (
        <Dialog title="Say yes in advance" onClose={close}>
          <TextForm
            draft={`clear:${status.id}:${clearing.id}`}
            label={`${clearing.text} (Whatever you write, the run then goes on without asking.)`}
            button="Clear"
            tooLate={
              cleared ? `${cleared.by} cleared ${clearing.id}: ${cleared.decision}` : endOf(status)
            }
            onSend={(decision) => clear(clearing.id, decision)}
          />
        </Dialog>
      )}
    </>
  );
}
