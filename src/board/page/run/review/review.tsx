import { ScanSearch } from 'lucide-preact';
import type { Review } from '../../../../client/index.js';
import { checklistWith } from '../../../../domain/handoffs/checklist.js';
import type { RunView } from '../../../protocol.js';
import { Pill, Tick } from '../../parts/marks.js';
import { Empty } from '../../parts/states.js';
import { List, Prose, Text } from '../../parts/text.js';
import { type Note, notesOf } from './findings.js';

export function FindingNote({ note }: { note: Note }) {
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
    </details>
  );
}

export function Verdict({ round, review }: { round: number; review: Review }) {
  return (
    <section>
      <h3 class="row">
        The reviewer, round {round} <Pill state={review.verdict} />
      </h3>
      <Prose>{review.summary}</Prose>
    </section>
  );
}

const judged = (pass: boolean, what: string, why: string) => (
  <span class="judged">
    <Tick pass={pass} />
    <span>
      {what}
      <small>
        <Text>{why}</Text>
      </small>
    </span>
  </span>
);

export function Reviews({ view: { rounds, spec } }: { view: RunView }) {
  const [latest, ...earlier] = rounds
    .flatMap(({ round, review }) => (review ? { round, review } : []))
    .toReversed();
  if (!latest) {
    return <Empty icon={ScanSearch} title="No review yet" text="It follows the implementer." />;
  }
  const items = checklistWith(spec.reviewItems);
  const { checklist, rulings, nits } = latest.review;
  return (
    <div class="stack loose">
      <Verdict {...latest} />
      <List
        title="Findings"
        kind="rows"
        items={notesOf(rounds).map((note) => (
          <FindingNote key={note.id} note={note} />
        ))}
      />
      <List
        title="Checklist"
        kind="rows"
        items={checklist.map(({ item, pass, note }) =>
          judged(pass, items[item - 1] ?? `Item ${item}`, note),
        )}
      />
      <List
        title="Rulings"
        kind="rows"
        items={rulings.map(({ on, accepted, why }) => judged(accepted, on, why))}
      />
      <List title="Nits" items={nits} />
      {earlier.map((each) => (
        <Verdict key={each.round} {...each} />
      ))}
    </div>
  );
}
