import { type Note, notesOf } from '../../../../domain/review/findings.js';
import type { RunView } from '../../../protocol.js';
import { Pill } from '../../parts/marks.js';
import { List, Text } from '../../parts/text.js';
import { hrefOf, queryOf } from '../../route.js';

interface Props {
  note: Note;
  /** Leads to its line. */
  href?: string;
  changed?: boolean;
}

/** The address of a finding, a doubt or a mutant in a run's change. */
export const markHref = (runId: string, mark: string) =>
  hrefOf('runs', runId, 'changes') + queryOf({ mark });

export function FindingNote({ note, href, changed }: Props) {
  const { id, path, line, problem, fix, why, round, open, answer } = note;
  return (
    <details class={`finding ${open ? 'open' : ''}`} open={open}>
      <summary>
        <Pill state={open ? 'failed' : 'fixed'} label={open ? id : `${id} resolved`} />
        <span>
          <Text>{problem}</Text>
        </span>
      </summary>
      <dl>
        {Object.entries({
          Where: `\`${path}${line ? `:${line}` : ''}\`, as of round ${round}`,
          Fix: fix,
          Why: why,
          ...(answer && { Answer: `${answer.status}: ${answer.note}` }),
        }).map(([label, text]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="prose">
              <Text>{text}</Text>
            </dd>
          </div>
        ))}
      </dl>
      {changed && <small>The line that was meant has changed since.</small>}
      {href && (
        <a class="small" href={href}>
          Show it in the change
        </a>
      )}
    </details>
  );
}

export function Findings({ title, notes, runId }: { title: string; notes: Note[]; runId: string }) {
  const items = notes.map((note) => (
    <FindingNote key={note.id} note={note} href={markHref(runId, note.id)} />
  ));
  return <List title={title} kind="rows" items={items} />;
}

export function OpenFindings({ view: { rounds, status } }: { view: RunView }) {
  return (
    <Findings
      title="Open findings"
      notes={notesOf(rounds).filter(({ open }) => open)}
      runId={status.id}
    />
  );
}
