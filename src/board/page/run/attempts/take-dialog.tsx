import type { RunStatus } from '../../../../client/index.js';
import type { Column } from '../../../../domain/attempts/side-by-side.js';
import { hasEnded } from '../../../../domain/run/status.js';
import { act, useAttempt } from '../../api/actions.js';
import { Dialog } from '../../parts/dialog.js';
import { Problem } from '../../parts/states.js';
import { List } from '../../parts/text.js';

interface Props {
  status: RunStatus;
  column: Column;
  onClose: () => void;
}

export function TakeDialog({ status, column: { number, remarks }, onClose }: Props) {
  const { busy, problem, attempt } = useAttempt();
  const take = () =>
    act(status.id, { do: 'take', attempt: number }, `Attempt ${number} is taken.`).then(onClose);
  return (
    <Dialog title={`Take attempt ${number}?`} onClose={onClose}>
      <div class="stack">
        <p>
          {hasEnded(status)
            ? "A follow-up puts this attempt's change on the branch in place of the present one."
            : "The run goes on with this attempt's change."}{' '}
          It is reviewed and checked before it is committed.
        </p>
        <List title="What the comparison found" items={remarks} />
        <Problem text={problem} />
      </div>
      <footer>
        <button onClick={onClose}>Not now</button>
        <button class="primary" aria-busy={busy} onClick={() => attempt(take)}>
          Take it
        </button>
      </footer>
    </Dialog>
  );
}
