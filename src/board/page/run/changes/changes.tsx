// A run's change, to read and to comment on.
import { FileDiff } from 'lucide-preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Mark, RunStatus } from '../../../../client/index.js';
import { plural } from '../../../../domain/text.js';
import type { Changes as Answer, Patches, RunView } from '../../../protocol.js';
import { useLive } from '../../api/live.js';
import { runPath } from '../../api/request.js';
import { Empty, Loading, Problem } from '../../parts/states.js';
import { queryOf, useRoute } from '../../route.js';
import { CommentBar } from '../comments/comment-bar.js';
import { takesComments, useComments } from '../comments/comments.js';
import { File, Stat } from './file.js';
import { isOpen, MarkNote } from './mark.js';
import { PartChoice, partIn } from './part-choice.js';
import { type FileChange, readPatch } from './patch.js';

/** Files are drawn unfolded until they come to this many lines. */
const UNFOLDED_LINES = 10_000;
const LISTED_FROM = 4;
const COMMENT_BOX = '[data-comment]';

function filesIn({ files }: Patches): FileChange[] {
  return files.flatMap(({ patch, tooLarge }) =>
    readPatch(patch).map((file) =>
      tooLarge ? { ...file, remarks: [...file.remarks, 'too large to show'] } : file,
    ),
  );
}

/** How often to ask. Each answer for a run on another machine costs a git fetch. */
function pollIntervalOf({ state, checkpoints, commit }: RunStatus): number {
  if (state === 'running') return checkpoints ? 15_000 : 3000;
  // Only a checkout on this machine changes now, under the person's own hands.
  return checkpoints || commit ? 120_000 : 10_000;
}

const find = (name: 'path' | 'mark', value: string) =>
  document.querySelector(`[data-${name}="${CSS.escape(value)}"]`);

function reveal(element: Element | null, block: ScrollLogicalPosition): void {
  for (const folded of [element?.closest('details'), element?.querySelector('details')]) {
    if (folded) folded.open = true;
  }
  element?.scrollIntoView({ block });
}

function FileList({
  files,
  marksOn,
}: {
  files: FileChange[];
  marksOn: (file: FileChange) => Mark[];
}) {
  return (
    <details>
      <summary>Go to a file</summary>
      <ul class="file-list">
        {files.map((file) => {
          const open = marksOn(file).filter(isOpen).length;
          return (
            <li key={file.path} class="row">
              <button class="link id" onClick={() => reveal(find('path', file.path), 'start')}>
                {file.path}
              </button>
              {open > 0 && <span class="count urgent">{open}</span>}
              <Stat lines={file.hunks.flat()} />
            </li>
          );
        })}
      </ul>
    </details>
  );
}

function Files({ status, data, mark }: { status: RunStatus; data: Answer; mark: string | null }) {
  const { marks, cut, tree } = data;
  const comments = useComments(status.id);
  const marksOn = (file: FileChange) => marks.filter(({ path }) => path === file.path);
  const files = useMemo(() => {
    const marked = (file: FileChange) => Number(marksOn(file).some(isOpen));
    return filesIn(data).sort((a, b) => marked(b) - marked(a));
  }, [data]);
  useEffect(() => {
    if (mark) reveal(find('mark', mark), 'center');
  }, [mark]);

  const whole = !cut && !data.files.some(({ tooLarge }) => tooLarge);
  const elsewhere = marks.filter((each) => !files.some(({ path }) => path === each.path));
  let lines = 0;
  return (
    <>
      <h3 class="row">
        {cut && 'Over '}
        {plural(files.length, 'file')} changed{' '}
        {whole && <Stat lines={files.flatMap(({ hunks }) => hunks.flat())} />}
        {takesComments(status) && (
          <small class="hint">Click a line's number to comment; Shift-click for a range</small>
        )}
      </h3>
      {!whole && (
        <p class="notice">
          This is not the whole change. For all of it: <code>quintet diff {status.id}</code>
        </p>
      )}
      {files.length >= LISTED_FROM && <FileList files={files} marksOn={marksOn} />}
      {elsewhere.map((each, index) => (
        <MarkNote key={index} mark={each} named />
      ))}
      {files.map((file) => (
        <File
          key={file.path + file.remarks.join()}
          file={file}
          tree={tree ?? ''}
          marks={marksOn(file)}
          comments={takesComments(status) ? comments : undefined}
          unfolded={(lines += file.hunks.flat().length) <= UNFOLDED_LINES}
        />
      ))}
    </>
  );
}

/** With `quiet`, no change is shown as nothing at all. */
export function Changes({ view, quiet }: { view: RunView; quiet?: boolean }) {
  const { status } = view;
  const { query } = useRoute();
  const part = partIn(query);
  const { data: latest, failure } = useLive<Answer>(
    `${runPath(status.id)}/changes${queryOf({ ...part })}`,
    pollIntervalOf(status),
  );
  // The lines stay as they are under a comment that is being written.
  const [writing, setWriting] = useState(false);
  const shown = useRef(latest);
  if (!writing || !document.activeElement?.matches(COMMENT_BOX)) shown.current = latest;
  const data = shown.current;
  const isEmpty = data?.files.length === 0 && !data.cut;
  const isPart = Boolean(part.round ?? part.own);
  if (quiet && isEmpty && !isPart) return null;
  return (
    <section class="stack" onFocusIn={() => setWriting(true)} onFocusOut={() => setWriting(false)}>
      <PartChoice view={view} part={part} />
      {!data && <Loading problem={failure?.message} />}
      {data && failure?.kind === 'refused' && (
        <Problem text={`This may be out of date. ${failure.message}`} />
      )}
      {isEmpty && (
        <Empty
          icon={FileDiff}
          title="No changes"
          text={isPart ? 'It left every file as it was.' : 'No file differs from the base.'}
        />
      )}
      {data && !isEmpty && <Files status={status} data={data} mark={query.get('mark')} />}
      <CommentBar status={status} />
    </section>
  );
}
