// One file of a change, with the judges' marks and the person's comments at their lines.
import { MessageSquarePlus } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Mark } from '../../../../client/index.js';
import { CommentBox } from '../comments/comment-box.js';
import type { Comment, Comments } from '../comments/comments.js';
import { Lines } from './lines.js';
import { isOpen, MarkNote } from './mark.js';
import type { FileChange, Line } from './patch.js';

const STRETCH = 100;

export function Stat({ lines }: { lines: Line[] }) {
  const count = (kind: Line['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <span class="stat small">
      <ins>+{count('added')}</ins> <del>−{count('removed')}</del>
    </span>
  );
}

const stretchesOf = (hunk: Line[]) =>
  Array.from({ length: Math.ceil(hunk.length / STRETCH) }, (_, at) =>
    hunk.slice(at * STRETCH, (at + 1) * STRETCH),
  );

function linesOf({ line = 0, endLine = line, removed }: Comment, lines: Line[]): Line[] {
  return lines.filter(({ kind, before, after = -1, text }) =>
    removed
      ? kind === 'removed' && before === removed.before && text === removed.text
      : after >= line && after <= endLine,
  );
}

/** A removed line has no number in the new file, so it goes by the nearest above. */
function placeAt(line: Line, lines: Line[]): Partial<Comment> {
  if (line.after !== undefined) return { line: line.after, quote: line.text };
  const above = lines.slice(0, lines.indexOf(line)).findLast(({ after }) => after);
  return { line: above?.after, removed: { before: line.before, text: line.text } };
}

interface Props {
  file: FileChange;
  /** The files that the change leads to. */
  tree: string;
  marks: Mark[];
  /** Absent when the run takes none. */
  comments?: Comments;
  unfolded: boolean;
}

export function File({ file, tree, marks, comments, unfolded }: Props) {
  const { path, remarks, hunks } = file;
  const box = useRef<HTMLDetailsElement>(null);
  const own = comments?.all.filter((comment) => comment.path === path) ?? [];
  const [open, setOpen] = useState(unfolded || marks.some(isOpen) || own.length > 0);
  const lines = useMemo(() => hunks.flat(), [hunks]);
  const stretches = useMemo(() => hunks.map(stretchesOf), [hunks]);

  const [writing, setWriting] = useState<{ id: string }>();
  useLayoutEffect(() => {
    box.current?.querySelector<HTMLElement>(`[data-comment="${writing?.id}"]`)?.focus();
  }, [writing]);
  function comment(at?: Line, extend = false) {
    const last = own.find(({ id, asOf }) => id === writing?.id && asOf === tree);
    const id = extend && last?.line && !last.removed && at?.after ? last.id : crypto.randomUUID();
    if (id === last?.id) {
      const ends = [last.line, at?.after].map(Number).sort((a, b) => a - b);
      const quote = lines.find(({ after }) => after === ends[1])?.text;
      comments?.edit(id, {
        line: ends[0],
        endLine: ends[1] === ends[0] ? undefined : ends[1],
        quote,
      });
    } else comments?.add({ id, path, asOf: tree, text: '', ...(at && placeAt(at, lines)) });
    setOpen(true);
    setWriting({ id });
  }

  // What has no line here goes under `undefined`, at the head of the file.
  const notes = new Map<Line | undefined, ComponentChildren[]>();
  const put = (line: Line | undefined, note: ComponentChildren) =>
    notes.set(line, [...(notes.get(line) ?? []), note]);
  for (const [index, mark] of marks.entries()) {
    const line = lines.find(({ after }) => after !== undefined && after === mark.line);
    put(line, <MarkNote key={index} mark={mark} named={!line} />);
  }
  const chosen = new Set<Line>();
  for (const each of own) {
    const there = linesOf(each, lines);
    const about =
      each.asOf === tree || there.at(-1)?.text === (each.quote ?? each.removed?.text) ? there : [];
    for (const line of about) chosen.add(line);
    put(about.at(-1), comments && <CommentBox key={each.id} comment={each} comments={comments} />);
  }

  return (
    <details
      ref={box}
      class="file"
      open={open}
      data-path={path}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <span class="id whole">{path}</span>
        <span class="muted grow">{remarks.join(', ')}</span>
        {lines.length > 0 && <Stat lines={lines} />}
        {comments && (
          <button class="icon" aria-label={`Comment on ${path}`} onClick={() => comment()}>
            <MessageSquarePlus />
          </button>
        )}
      </summary>
      {notes.get(undefined)}
      {open &&
        stretches.map((hunk, index) => (
          <div key={index} class="hunk">
            {hunk.map((stretch, place) => (
              <Lines
                key={place}
                path={path}
                lines={stretch}
                notes={notes}
                chosen={chosen}
                onComment={comments && comment}
              />
            ))}
          </div>
        ))}
    </details>
  );
}
