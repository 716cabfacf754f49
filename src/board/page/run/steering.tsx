import { CircleStop, MessageSquare, Pause, Play } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../client/index.js';
import { hasEnded, isHeld, takesMessages } from '../../../domain/run/status.js';
import { act, useAttempt } from '../api/actions.js';
import { useKeys } from '../keyboard/keys.js';
import { Dialog } from '../parts/dialog.js';
import { toast } from '../parts/toasts.js';
import { MessageDialog } from './comments/send-dialog.js';

const DONE = {
  pause: 'Nothing new starts until you resume. Edit nothing until this page says that you may.',
  resume: 'Resumed.',
  cancel: 'Cancelled.',
};

export function Steering({ status }: { status: RunStatus }) {
  const { id, state } = status;
  const [dialog, setDialog] = useState<'tell' | 'cancel'>();
  const { busy, attempt } = useAttempt(toast);
  // A run of an eval is steered through that.
  const [live, held] = [!hasEnded(status) && !status.trial, isHeld(status)];
  const hears = live && takesMessages(status);
  const restarts =
    (state === 'cancelled' || state === 'failed') && !status.givenUp && !status.trial;
  const close = () => setDialog(undefined);
  function steer(action: keyof typeof DONE) {
    close();
    attempt(() => act(id, { do: action }, DONE[action]));
  }
  useKeys({ m: hears ? () => setDialog('tell') : undefined });

  return (
    <div class="row" aria-busy={busy}>
      {hears && (
        <button onClick={() => setDialog('tell')}>
          <MessageSquare /> Message
        </button>
      )}
      {live && !held && (
        <button onClick={() => steer('pause')}>
          <Pause /> Pause
        </button>
      )}
      {(held || restarts) && (
        <button class="primary" onClick={() => steer('resume')}>
          <Play /> Resume
        </button>
      )}
      {live && (
        <button onClick={() => setDialog('cancel')}>
          <CircleStop /> Cancel
        </button>
      )}
      {dialog === 'tell' && <MessageDialog status={status} onClose={close} />}
      {dialog === 'cancel' && (
        <Dialog title="Cancel this run?" onClose={close}>
          <p>Its agents stop now. You can resume it later, from its last checkpoint.</p>
          <footer>
            <button onClick={close}>Keep it going</button>
            <button class="danger" onClick={() => steer('cancel')}>
              Cancel the run
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}
