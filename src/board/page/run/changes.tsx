// The change so far, with the reviewer's findings at their lines.
import { FileDiff } from 'lucide-preact';
import { Fragment } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../../domain/text.js';
import type { Changes as Patches, RunView } from '../../protocol.js';
import { useLive } from '../live.js';
import { Empty, Loading, Problem } from '../parts/states.js';
import { runPath } from '../server.js';
import { type Note, notesOf } from './findings.js';
import { highlight } from './highlight.js';
import { type FileChange, type Line, readPatch } from './patch.js';
import { FindingNote } from './review.js';

/** Files are drawn unfolded until they come to this many lines. */
const UNFOLDED_LINES = 1500;
const SIGNS = { added: '+', removed: '−', kept: '', note: '' };

const drawn = (notes: Note[]) => notes.map((note) => <FindingNote key={note.id} note={note} />);

function Stat({ lines }: { lines: Line[] }) {
  const count = (kind: Line['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <span class="stat">
      <ins>+{count('added')}</ins> <del>−{count('removed')}</del>
    </span>
  );
}

function Hunk({ path, lines, notes }: { path: string; lines: Line[]; notes: Note[] }) {
  const tokens = useMemo(() => highlight(path, lines), [path, lines]);
  return (
    <div class="hunk">
      {lines.map((line, index) => (
        <Fragment key={index}>
          <div class={`line ${line.kind}`}>
            <i>{line.before}</i>
            <i>{line.after}</i>
            <i>{SIGNS[line.kind]}</i>
            <span>
              {tokens.get(line)?.map((token, place) => (
                <span key={place} class={token.class}>
                  {token.text}
                </span>
              )) ?? line.text}
            </span>
          </div>
          {drawn(notes.filter((note) => note.line === line.after))}
        </Fragment>
      ))}
    </div>
  );
}

function File({ file, notes, unfolded }: { file: FileChange; notes: Note[]; unfolded: boolean }) {
  const { path, remarks, hunks } = file;
  const [open, setOpen] = useState(unfolded || notes.some((note) => note.open));
  const lines = hunks.flat();
  const astray = notes.filter((note) => !lines.some(({ after }) => after === note.line));
  return (
    <details class="file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="id whole">{path}</span>
        <span class="muted grow">{remarks.join(', ')}</span>
        {lines.length > 0 && <Stat lines={lines} />}
      </summary>
      {drawn(astray)}
      {open &&
        hunks.map((hunk, index) => <Hunk key={index} path={path} lines={hunk} notes={notes} />)}
    </details>
  );
}

function filesIn({ files }: Patches): FileChange[] {
  return files.flatMap(({ patch, tooLarge }) =>
    readPatch(patch).map((file) =>
      tooLarge ? { ...file, remarks: [...file.remarks, 'too large to show'] } : file,
    ),
  );
}

/** How often to ask. Each answer for a run on another machine costs a git fetch. */
function paceOf({ state, checkpoints, commit }: RunView['status']): number {
  if (state === 'running') return checkpoints ? 15_000 : 3000;
  // Only a checkout on this machine changes now, under the person's own hands.
  return checkpoints || commit ? 120_000 : 10_000;
}

/** With `quiet`, no change is shown as nothing at all. */
export function Changes({ view: { status, rounds }, quiet }: { view: RunView; quiet?: boolean }) {
  const { data, trouble } = useLive<Patches>(`${runPath(status.id)}/changes`, paceOf(status));
  const files = useMemo(() => data && filesIn(data), [data]);
  if (!data || !files) return trouble ? <Problem text={trouble.message} /> : <Loading />;
  if (files.length === 0 && !data.cut) {
    return quiet ? null : (
      <Empty icon={FileDiff} title="No changes" text="No file differs from the base." />
    );
  }

  const notes = notesOf(rounds);
  const isOn = (note: Note, file: FileChange) => note.path.replace(/^\.\//, '') === file.path;
  const disputed = (file: FileChange) =>
    Number(notes.some((note) => note.open && isOn(note, file)));
  const whole = !data.cut && !data.files.some(({ tooLarge }) => tooLarge);
  let lines = 0;
  return (
    <section class="stack">
      <h3 class="row">
        {data.cut && 'Over '}
        {plural(files.length, 'file')} changed{' '}
        {whole && <Stat lines={files.flatMap((f) => f.hunks.flat())} />}
      </h3>
      {!whole && (
        <p class="notice">
          This is not the whole change. For all of it: <code>quintet diff {status.id}</code>
        </p>
      )}
      {drawn(notes.filter((note) => !files.some((file) => isOn(note, file))))}
      {files
        .toSorted((a, b) => disputed(b) - disputed(a))
        .map((file) => (
          <File
            key={file.path + file.remarks.join()}
            file={file}
            notes={notes.filter((note) => isOn(note, file))}
            unfolded={(lines += file.hunks.flat().length) <= UNFOLDED_LINES}
          />
        ))}
    </section>
  );
}
