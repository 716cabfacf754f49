import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../../client/index.js';
import { plural } from '../../../../domain/text.js';
import { canFollowUp, useComments } from './comments.js';
import { FollowUpDialog, MessageDialog } from './send-dialog.js';

/** Stays in view while there are comments, also once the run has ended and cannot take them. */
export function CommentBar({ status }: { status: RunStatus }) {
  const { written } = useComments(status.id);
  const [open, setOpen] = useState(false);
  const followsUp = canFollowUp(status);
  const SendDialog = followsUp ? FollowUpDialog : MessageDialog;
  return (
    <>
      {written.length > 0 && (
        <div class="card row comment-bar">
          <strong class="grow">{plural(written.length, 'comment')}, not sent yet</strong>
          <button class="primary" onClick={() => setOpen(true)}>
            {followsUp ? 'Send as a follow-up' : 'Send as a message'}
          </button>
        </div>
      )}
      {open && <SendDialog status={status} onClose={() => setOpen(false)} />}
    </>
  );
}
