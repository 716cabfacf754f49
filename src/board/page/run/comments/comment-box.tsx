import { Trash2 } from 'lucide-preact';
import { type Comment, type Comments, placeText } from './comments.js';

interface Props {
  comment: Comment;
  comments: Comments;
  /** Names the file too, away from its diff. */
  named?: boolean;
}

/** Every key is kept as it is typed, so there is nothing to save. */
export function CommentBox({ comment, comments, named }: Props) {
  const { id, path, removed, text } = comment;
  const place = removed ? `removed line ${removed.before}` : placeText(comment);
  return (
    <div class="comment">
      <label>
        <small>{named ? `${path}, ${place}` : `Your comment on ${place}`}</small>
        <textarea
          rows={1}
          data-comment={id}
          placeholder="What should change here?"
          value={text}
          onInput={({ currentTarget }) => comments.edit(id, { text: currentTarget.value })}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === 'Escape' && !text && !named) comments.remove(comment);
            if (key !== 'Enter' || !(ctrlKey || metaKey)) return;
            if (named) currentTarget.form?.requestSubmit();
            else currentTarget.blur();
          }}
        />
      </label>
      <button
        type="button"
        class="icon"
        aria-label="Remove this comment"
        onClick={() => comments.remove(comment)}
      >
        <Trash2 />
      </button>
    </div>
  );
}
