// Asks the agents for more, with the comments on lines: as a follow-up, or as a message to a run at work.
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../../client/index.js';
import { isWatched } from '../../../../domain/landing/delivery.js';
import { lines, paragraphs, plural, someOf } from '../../../../domain/text.js';
import { act } from '../../api/actions.js';
import { runPath } from '../../api/request.js';
import { endOf } from '../../format.js';
import { Dialog } from '../../parts/dialog.js';
import { TextForm } from '../../parts/text-form.js';
import { start } from '../../runs/start.js';
import { CommentBox } from './comment-box.js';
import {
  type Comment,
  type Comments,
  fullText,
  placeText,
  textWithQuote,
  useComments,
} from './comments.js';

interface Props {
  status: RunStatus;
  onClose: () => void;
}

/** The first line is the follow-up's title. */
function titleFor(comments: Comment[]): string {
  const files = new Set(comments.map(({ path }) => path));
  return `Address ${plural(comments.length, 'comment')} on ${someOf([...files], 2)}`;
}

function Boxes({ comments }: { comments: Comments }) {
  // One that is emptied here keeps its box.
  const [listed] = useState(() => comments.written.map(({ id }) => id));
  const shown = comments.all.filter(({ id }) => listed.includes(id));
  return (
    <>
      {shown.map((each) => (
        <CommentBox key={each.id} comment={each} comments={comments} named />
      ))}
    </>
  );
}

export function FollowUpDialog({ status: { id, delivery }, onClose }: Props) {
  // Its branch is then the forge's, where others push too and nothing is rewritten.
  const watched = isWatched(delivery);
  const comments = useComments(id);
  const { written } = comments;
  const [amend, setAmend] = useState(false);
  async function send(text: string) {
    const at = written.map((each) => {
      const { path, line, endLine, asOf } = each;
      return { path, line, endLine, asOf, text: (watched ? textWithQuote : fullText)(each) };
    });
    const title = at.length > 0 ? titleFor(written) : '';
    await start(`${runPath(id)}/follow-up`, { text: text.trim() || title, at, amend });
    comments.remove(...comments.all);
    onClose();
  }
  return (
    <Dialog title="Ask for more" onClose={onClose}>
      <TextForm
        draft={`follow-up:${id}`}
        label={
          written.length > 0
            ? 'Anything besides your comments (optional)'
            : 'The same agents add a commit to the same branch'
        }
        optional={written.length > 0}
        button="Start the follow-up"
        onSend={send}
      >
        <Boxes comments={comments} />
        {watched ? (
          <p class="notice">Its commit will be pushed to the pull request.</p>
        ) : (
          <label class="check">
            <input type="checkbox" checked={amend} onChange={() => setAmend(!amend)} />
            Fold it into the last commit
          </label>
        )}
      </TextForm>
    </Dialog>
  );
}

export function MessageDialog({ status, onClose }: Props) {
  const comments = useComments(status.id);
  const { written } = comments;
  async function send(words: string) {
    const places = written.map(
      (each) => `- ${each.path}, ${placeText(each)}: ${textWithQuote(each)}`,
    );
    const text = paragraphs(words, lines(...places));
    await act(status.id, { do: 'tell', text }, 'The run has your message.');
    comments.remove(...comments.all);
    onClose();
  }
  return (
    <Dialog title="Message the agents" onClose={onClose}>
      <TextForm
        draft={`message:${status.id}`}
        label="They get it in mid-turn where they can, and otherwise at their next turn"
        optional={written.length > 0}
        button="Send"
        tooLate={endOf(status)}
        onSend={send}
      >
        <Boxes comments={comments} />
      </TextForm>
    </Dialog>
  );
}
