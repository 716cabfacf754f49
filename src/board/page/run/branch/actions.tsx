// What can be done with a finished run's branch.
import { ArrowRight, EyeOff, GitMerge, MessageSquarePlus, RefreshCw, Undo2 } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../../client/index.js';
import { isWatched } from '../../../../domain/landing/delivery.js';
import { behindText, canLand, needsAcceptance } from '../../../../domain/render/delivery-words.js';
import { hasEnded } from '../../../../domain/run/status.js';
import { plural } from '../../../../domain/text.js';
import { describeDoubt } from '../../../../domain/verdicts/proof.js';
import type { Overview } from '../../../protocol.js';
import { act, useAttempt } from '../../api/actions.js';
import { Dialog } from '../../parts/dialog.js';
import { Problem } from '../../parts/states.js';
import { List } from '../../parts/text.js';
import { toast } from '../../parts/toasts.js';
import { hrefOf } from '../../route.js';
import { canFollowUp, useComments } from '../comments/comments.js';
import { FollowUpDialog } from '../comments/send-dialog.js';
import { runsOnBranch } from './branch.js';

const QUEUED = 'It is in the queue.';
const WITHDRAWN = 'It is out of the queue.';

function LandDialog({ status, onClose }: { status: RunStatus; onClose: () => void }) {
  // What the person is asked to accept is fixed when this opens.
  const [acceptDoubts] = useState(needsAcceptance(status));
  const [onto, setOnto] = useState(status.onto ?? '');
  const { busy, problem, field, attempt } = useAttempt();
  const unsent = useComments(status.id).written.length;
  const land = () =>
    act(status.id, { do: 'land', acceptDoubts, onto: onto.trim() || undefined }, QUEUED).then(
      onClose,
    );
  return (
    <Dialog
      title={`Land on ${onto.trim() || 'the branch that it started from'}?`}
      onClose={onClose}
    >
      <div class="stack">
        <p>It is rebased and checked, and then your branch is fast-forwarded. Nothing is pushed.</p>
        {status.behind && <p>{behindText(status)}.</p>}
        {unsent > 0 && (
          <p class="notice">You have {plural(unsent, 'comment')} that no agent has seen.</p>
        )}
        {status.delivery?.needsAcceptance && <p class="notice">{status.delivery.text}</p>}
        {!status.result?.verified && <p class="notice">The result is unverified.</p>}
        <List title="Doubts" items={(status.proof?.doubts ?? []).map(describeDoubt)} />
        {acceptDoubts && <p>If you accept, it lands even if it is unverified after the rebase.</p>}
        <label>
          Onto
          <input
            value={onto}
            placeholder="A local branch"
            aria-invalid={field === 'onto'}
            onInput={({ currentTarget }) => setOnto(currentTarget.value)}
          />
        </label>
        <Problem text={problem} />
      </div>
      <footer>
        <button onClick={onClose}>Not now</button>
        <button class="primary" aria-busy={busy} onClick={() => attempt(land)}>
          {acceptDoubts ? 'Accept and land' : 'Land it'}
        </button>
      </footer>
    </Dialog>
  );
}

function StopDialog({ status, onClose }: { status: RunStatus; onClose: () => void }) {
  const { busy, problem, attempt } = useAttempt();
  const stop = () =>
    act(status.first ?? status.id, { do: 'cancel' }, 'It is no longer watched.').then(onClose);
  return (
    <Dialog title="Stop watching the pull request?" onClose={onClose}>
      <div class="stack">
        <p>It stays as it is. A follow-up that is at work on it is cancelled.</p>
        <Problem text={problem} />
      </div>
      <footer>
        <button onClick={onClose}>Keep watching</button>
        <button class="danger" aria-busy={busy} onClick={() => attempt(stop)}>
          Yes, stop
        </button>
      </footer>
    </Dialog>
  );
}

export function BranchActions({ status, overview }: { status: RunStatus; overview?: Overview }) {
  const [dialog, setDialog] = useState<'follow-up' | 'land' | 'stop'>();
  const { busy, attempt } = useAttempt(toast);
  if (!canFollowUp(status)) return null;
  const close = () => setDialog(undefined);
  // Landing takes the whole branch, so it is asked for where the whole branch is shown.
  const later = runsOnBranch(status, overview).findLast(
    (run) =>
      run.id !== status.id &&
      (!hasEnded(run) || (run.state === 'done' && (run.endedAt ?? '') > (status.endedAt ?? ''))),
  );
  const lands = canLand(status) && !later;

  return (
    <div class="row" aria-busy={busy}>
      <button onClick={() => setDialog('follow-up')}>
        <MessageSquarePlus /> Follow up
      </button>
      {later && (
        <a class="button" href={hrefOf('runs', later.id)}>
          The latest on this branch <ArrowRight />
        </a>
      )}
      {isWatched(status.delivery) && (
        <button onClick={() => setDialog('stop')}>
          <EyeOff /> Stop watching
        </button>
      )}
      {status.delivery?.state === 'queued' && (
        <button onClick={() => attempt(() => act(status.id, { do: 'cancel' }, WITHDRAWN))}>
          <Undo2 /> Withdraw
        </button>
      )}
      {lands && status.behind && (
        <button onClick={() => attempt(() => act(status.id, { do: 'sync' }, QUEUED))}>
          <RefreshCw /> Sync
        </button>
      )}
      {lands && (
        <button class="primary" onClick={() => setDialog('land')}>
          <GitMerge /> Land
        </button>
      )}
      {dialog === 'follow-up' && <FollowUpDialog status={status} onClose={close} />}
      {dialog === 'stop' && <StopDialog status={status} onClose={close} />}
      {dialog === 'land' && <LandDialog status={status} onClose={close} />}
    </div>
  );
}
