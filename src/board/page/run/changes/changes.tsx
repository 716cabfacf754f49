// The change so far, with the reviewer's findings at their lines.
import { FileDiff } from 'lucide-preact';
import { useMemo } from 'preact/hooks';
import { plural } from '../../../../domain/text.js';
import type { Changes as Patches, RunView } from '../../../protocol.js';
import { useLive } from '../../api/live.js';
import { Empty, Loading } from '../../parts/states.js';
import { runPath } from '../../api/request.js';
import { findingNotes, File, Stat } from './file.js';
import { type Note, notesOf } from '../review/findings.js';
import { type FileChange, readPatch } from './patch.js';

/** Files are drawn unfolded until they come to this many lines. */
const UNFOLDED_LINES = 1500;

function filesIn({ files }: Patches): FileChange[] {
  return files.flatMap(({ patch, tooLarge }) =>
    readPatch(patch).map((file) =>
      tooLarge ? { ...file, remarks: [...file.remarks, 'too large to show'] } : file,
    ),
  );
}

/** How often to ask. Each answer for a run on another machine costs a git fetch. */
function pollIntervalOf({ state, checkpoints, commit }: RunView['status']): number {
  if (state === 'running') return checkpoints ? 15_000 : 3000;
  // Only a checkout on this machine changes now, under the person's own hands.
  return checkpoints || commit ? 120_000 : 10_000;
}

/** With `quiet`, no change is shown as nothing at all. */
export function Changes({ view: { status, rounds }, quiet }: { view: RunView; quiet?: boolean }) {
  const { data, failure } = useLive<Patches>(
    `${runPath(status.id)}/changes`,
    pollIntervalOf(status),
  );
  const files = useMemo(() => data && filesIn(data), [data]);
  if (!data || !files) return <Loading problem={failure?.message} />;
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
      {findingNotes(notes.filter((note) => !files.some((file) => isOn(note, file))))}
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
