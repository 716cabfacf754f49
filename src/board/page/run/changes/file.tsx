// One file of a change.
import { Fragment } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { useSeen } from '../../hooks.js';
import type { Note } from '../review/findings.js';
import { highlight } from './highlight.js';
import type { FileChange, Line } from './patch.js';
import { FindingNote } from '../review/review.js';

const SIGNS = { added: '+', removed: '−', kept: '', note: '' };

export const findingNotes = (notes: Note[]) =>
  notes.map((note) => <FindingNote key={note.id} note={note} />);

export function Stat({ lines }: { lines: Line[] }) {
  const count = (kind: Line['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <span class="stat small">
      <ins>+{count('added')}</ins> <del>−{count('removed')}</del>
    </span>
  );
}

function Hunk({ path, lines, notes }: { path: string; lines: Line[]; notes: Note[] }) {
  const hunk = useRef<HTMLDivElement>(null);
  // Colouring takes most of a large change's time, and most of it is never scrolled to.
  const seen = useSeen(hunk);
  const tokens = useMemo(() => (seen ? highlight(path, lines) : null), [seen, path, lines]);
  return (
    <div ref={hunk} class="hunk">
      {lines.map((line, index) => (
        <Fragment key={index}>
          <div class={`line ${line.kind}`}>
            <i>{line.before}</i>
            <i>{line.after}</i>
            <i>{SIGNS[line.kind]}</i>
            <span>
              {tokens?.get(line)?.map((token, place) => (
                <span key={place} class={token.class}>
                  {token.text}
                </span>
              )) ?? line.text}
            </span>
          </div>
          {findingNotes(notes.filter((note) => note.line === line.after))}
        </Fragment>
      ))}
    </div>
  );
}

export function File({
  file,
  notes,
  unfolded,
}: {
  file: FileChange;
  notes: Note[];
  unfolded: boolean;
}) {
  const { path, remarks, hunks } = file;
  const [open, setOpen] = useState(unfolded || notes.some((note) => note.open));
  const lines = hunks.flat();
  const unplaced = notes.filter((note) => !lines.some(({ after }) => after === note.line));
  return (
    <details
      class="file"
      open={open}
      style={{ '--lines': open ? lines.length : 0 }}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <span class="id whole">{path}</span>
        <span class="muted grow">{remarks.join(', ')}</span>
        {lines.length > 0 && <Stat lines={lines} />}
      </summary>
      {findingNotes(unplaced)}
      {open &&
        hunks.map((hunk, index) => <Hunk key={index} path={path} lines={hunk} notes={notes} />)}
    </details>
  );
}
