// What the implementer and the reviewer said to each other, round by round.
import { ScanSearch } from 'lucide-preact';
import type { Review } from '../../../../client/index.js';
import { checklistWith } from '../../../../domain/handoffs/checklist.js';
import { notesOf } from '../../../../domain/review/findings.js';
import type { RunView } from '../../../protocol.js';
import { Pill, Tick } from '../../parts/marks.js';
import { Empty } from '../../parts/states.js';
import { List, Prose, Text } from '../../parts/text.js';
import { Findings } from './finding.js';
import { Work } from './work.js';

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

function Checklist({ checklist, items }: Pick<Review, 'checklist'> & { items: string[] }) {
  const passed = checklist.filter(({ pass }) => pass).length;
  if (checklist.length === 0) return null;
  return (
    <details open={passed < checklist.length}>
      <summary>
        The checklist: {passed} of {checklist.length} pass
      </summary>
      <ul class="rows">
        {checklist.map(({ item, pass, note }) => (
          <li key={item}>{judged(pass, items[item - 1] ?? `Item ${item}`, note)}</li>
        ))}
      </ul>
    </details>
  );
}

function RoundReview({ view, round, review }: { view: RunView; round: number; review: Review }) {
  const { rulings, wrongTests = [], nits, checklist, docs } = review;
  const standing = new Map(notesOf(view.rounds).map((note) => [note.id, note]));
  // In this review's words, and with what became of it.
  const notes = review.findings.map((finding) => {
    const last = standing.get(finding.id);
    return {
      ...finding,
      round,
      open: last?.open ?? false,
      answer: last?.round === round ? last.answer : undefined,
    };
  });
  return (
    <>
      <Verdict round={round} review={review} />
      <Findings title="Findings" notes={notes} runId={view.status.id} />
      <List
        title="Rulings"
        kind="rows"
        items={rulings.map(({ on, accepted, why }) => judged(accepted, on, why))}
      />
      <List
        title="Tests ruled wrong"
        items={wrongTests.map(({ test, quote, why }) => `${test}: ${why} The plan says: ${quote}`)}
      />
      <List title="Documentation" items={docs ? [docs.why] : []} />
      <List title="Nits" items={nits} />
      <Checklist checklist={checklist} items={checklistWith(view.spec.reviewItems)} />
    </>
  );
}

/** The latest first. */
export function Reviews({ view }: { view: RunView }) {
  const rounds = view.rounds.filter(({ review, implementation }) => review ?? implementation);
  if (rounds.length === 0) {
    return <Empty icon={ScanSearch} title="No review yet" text="It follows the implementer." />;
  }
  return (
    <div class="rounds">
      {rounds.toReversed().map(({ round, review, implementation }) => (
        <section key={round} class="stack loose" aria-label={`Round ${round}`}>
          {review && <RoundReview view={view} round={round} review={review} />}
          {implementation && <Work round={round} work={implementation} />}
        </section>
      ))}
    </div>
  );
}
