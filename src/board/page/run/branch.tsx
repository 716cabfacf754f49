// What can be done with a finished run's branch, and how far that has come.
import { GitMerge, MessageSquarePlus, RefreshCw } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../client/index.js';
import {
  behindText,
  canLand,
  deliveryText,
  deliveryWord,
  needsAcceptance,
} from '../../../domain/render/delivery-words.js';
import { hasBranch } from '../../../domain/run/status.js';
import { describeDoubt } from '../../../domain/verdicts/proof.js';
import { act, useAttempt } from '../api/actions.js';
import { runPath } from '../api/request.js';
import { Dialog } from '../parts/dialog.js';
import { Pill } from '../parts/marks.js';
import { TextForm } from '../parts/text-form.js';
import { List } from '../parts/text.js';
import { toast } from '../parts/toasts.js';
import { hrefOf } from '../route.js';
import { start } from '../runs/start.js';

export function DeliveryLine({ status }: { status: RunStatus }) {
  const { delivery } = status;
  const word = deliveryWord(status);
  if (!word) return null;
  return (
    <p class="row">
      <Pill state={word} />
      <span class="grow">{delivery ? deliveryText(delivery) : behindText(status)}</span>
      {delivery?.run && <a href={hrefOf('runs', delivery.run)}>Open that run</a>}
    </p>
  );
}

export function BranchActions({ status }: { status: RunStatus }) {
  const { id, onto = 'the branch that it started from' } = status;
  // What the dialog asks the person to accept is fixed when it opens.
  const [dialog, setDialog] = useState<'follow-up' | 'land' | 'accept'>();
  const { busy, attempt } = useAttempt(toast);
  if (!hasBranch(status) || status.checkpoints) return null;
  const close = () => setDialog(undefined);
  function deliver(goal: 'land' | 'sync') {
    close();
    attempt(() => act(id, { do: goal, acceptDoubts: dialog === 'accept' }, 'It is in the queue.'));
  }

  return (
    <div class="row" aria-busy={busy}>
      <button onClick={() => setDialog('follow-up')}>
        <MessageSquarePlus /> Follow up
      </button>
      {canLand(status) && status.behind && (
        <button onClick={() => deliver('sync')}>
          <RefreshCw /> Sync
        </button>
      )}
      {canLand(status) && (
        <button
          class="primary"
          onClick={() => setDialog(needsAcceptance(status) ? 'accept' : 'land')}
        >
          <GitMerge /> Land
        </button>
      )}
      {dialog === 'follow-up' && (
        <Dialog title="Ask for more" onClose={close}>
          <TextForm
            label="The same agents add a commit to the same branch"
            button="Start the follow-up"
            onSend={(text) => start(`${runPath(id)}/follow-up`, { text }).then(close)}
          />
        </Dialog>
      )}
      {(dialog === 'land' || dialog === 'accept') && (
        <Dialog title={`Land on ${onto}?`} onClose={close}>
          <p>
            It is rebased and checked, and then your branch is fast-forwarded. Nothing is pushed.
          </p>
          {status.delivery?.needsAcceptance && <p>{status.delivery.text}</p>}
          {!status.result?.verified && <p>The result is unverified.</p>}
          <List title="Doubts" items={(status.proof?.doubts ?? []).map(describeDoubt)} />
          <footer>
            <button onClick={close}>Not now</button>
            <button class="primary" onClick={() => deliver('land')}>
              {dialog === 'accept' ? 'Accept and land' : 'Land it'}
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}
