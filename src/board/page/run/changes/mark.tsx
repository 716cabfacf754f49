// What a judge has said of a line, under that line.
import type { Mark } from '../../../../client/index.js';
import { Pill } from '../../parts/marks.js';
import { Text } from '../../parts/text.js';
import { FindingNote } from '../review/finding.js';

/** Whether it is something that the person has yet to weigh. */
export const isOpen = (mark: Mark) => mark.kind !== 'finding' || mark.note.open;

/** With `named`, it says where it belongs, because that line is not shown. */
export function MarkNote({ mark, named }: { mark: Mark; named?: boolean }) {
  const { path, line, changed } = mark;
  return (
    <div class="mark" data-mark={mark.key}>
      {mark.kind === 'finding' ? (
        <FindingNote note={mark.note} changed={changed} />
      ) : (
        <p class={mark.kind}>
          <Pill state="doubtful" label={mark.kind === 'doubt' ? 'Doubt' : 'Mutant survived'} />
          <span>
            {named && <span class="id whole">{line ? `${path}:${line} ` : `${path} `}</span>}
            {mark.kind === 'doubt' ? <Text>{mark.text}</Text> : <code>{mark.text}</code>}
            {changed && <small> The line has changed since.</small>}
          </span>
        </p>
      )}
    </div>
  );
}
