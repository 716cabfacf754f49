// Every open gate, and beside them the selected one.
import { ArrowLeft, CheckCheck } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plural } from '../../../domain/text.js';
import type { Overview, Question } from '../../protocol.js';
import { folderName, labelOf } from '../format.js';
import { useKeys } from '../keyboard/keys.js';
import { Pill } from '../parts/marks.js';
import { Empty } from '../parts/states.js';
import { Text } from '../parts/text.js';
import { currentRoute, go, hrefOf } from '../route.js';
import { Welcome } from '../runs/welcome.js';
import { useGateOutcome } from './gate-outcome.js';
import { keyOf, useClosedWithDraft } from './gate-draft.js';
import { GatePane } from './gate-pane.js';
import { wordsOf } from './question.js';

interface Props {
  overview: Overview;
  runId?: string;
  gateId?: string;
  onNew: () => void;
}

function Closed({ runId, gateId, onNext }: { runId: string; gateId: string; onNext: () => void }) {
  return (
    <Empty icon={CheckCheck} title="That gate is closed" text={useGateOutcome(runId, gateId)}>
      <button onClick={onNext}>
        First open gate <kbd>J</kbd>
      </button>
    </Empty>
  );
}

function NothingWaiting({ overview: { runs }, onNew }: Props) {
  if (runs.length === 0) return <Welcome onNew={onNew} />;
  const moving = runs.filter(({ state }) => state === 'running').length;
  const meanwhile = moving > 0 ? `${plural(moving, 'run is', 'runs are')} at work. ` : '';
  return (
    <Empty
      icon={CheckCheck}
      title="Nothing is waiting for you"
      text={`${meanwhile}When a run needs a decision, it appears here.`}
    >
      <a class="button" href="#/runs">
        See the runs
      </a>
    </Empty>
  );
}

function Row({
  question,
  closed,
  current,
}: {
  question: Question;
  closed: boolean;
  current: boolean;
}) {
  const { run, gate, paused } = question;
  return (
    <a href={keyOf(question)} aria-current={current}>
      <span class="row">
        <span class="kind">{closed ? 'Closed' : labelOf(gate.kind)}</span>
        {paused && <Pill state="paused" />}
        <span class="muted truncate">{folderName(run.repo)}</span>
      </span>
      <strong>{run.description}</strong>
      {gate.kind !== 'plan' && (
        <small class="asked">
          <Text>{wordsOf(question).asked.replace(/\n[^]*/, '')}</Text>
        </small>
      )}
      <span class="muted id">
        {gate.id} · {run.id}
      </span>
    </a>
  );
}

export function Inbox(props: Props) {
  const { overview, runId, gateId } = props;
  // The list lags a moment behind an answer.
  const [answered, setAnswered] = useState<string[]>([]);
  useLayoutEffect(() => {
    setAnswered((keys) => keys.filter((key) => overview.inbox.some((each) => keyOf(each) === key)));
  }, [overview]);
  const open = overview.inbox.filter((each) => !answered.includes(keyOf(each)));
  const closed = useClosedWithDraft(open);
  const listed = [...closed, ...open];

  // Only the person changes what is selected: a gate that slid into its place could be approved unread.
  const selected = useRef<Question | undefined>(undefined);
  const named = runId && gateId ? hrefOf('inbox', runId, gateId) : undefined;
  const wanted = named ?? (selected.current && keyOf(selected.current));
  const index = wanted ? listed.findIndex((each) => keyOf(each) === wanted) : 0;
  const question = listed[index];
  if (question || listed.length === 0) selected.current = question;

  function move(by: number) {
    const next = listed[index < 0 ? 0 : index + by];
    if (next) go('inbox', next.run.id, next.gate.id);
  }
  function onAnswered(done: Question) {
    setAnswered((keys) => [...keys, keyOf(done)]);
    if (!selected.current || keyOf(selected.current) !== keyOf(done)) return;
    // Onwards only: the gates above were skipped, and the next key must not fall on one of them.
    const next = open.find((each) => listed.indexOf(each) > index);
    if (!next && listed.length > 1) return;
    selected.current = next;
    if (hrefOf(...currentRoute().parts) === keyOf(done)) {
      location.replace(next ? keyOf(next) : hrefOf('inbox'));
    }
  }
  useKeys({ j: () => move(1), k: () => move(-1) });
  useLayoutEffect(() => {
    document.querySelector('.queue [aria-current=true]')?.scrollIntoView({ block: 'nearest' });
  }, [wanted]);

  if (listed.length === 0) return <NothingWaiting {...props} />;
  return (
    <div class={`inbox ${named ? 'opened' : ''}`}>
      <nav class="queue" aria-label="Open gates">
        <h2>{plural(open.length, 'decision waits', 'decisions wait')} for you</h2>
        {listed.map((each) => (
          <Row
            key={keyOf(each)}
            question={each}
            closed={closed.includes(each)}
            current={each === question}
          />
        ))}
      </nav>
      <div class="in-hand">
        <a class="back" href="#/inbox">
          <ArrowLeft /> Inbox
        </a>
        {question ? (
          <GatePane key={keyOf(question)} {...question} onAnswered={() => onAnswered(question)} />
        ) : (
          <Closed
            runId={(named ? runId : selected.current?.run.id) ?? ''}
            gateId={(named ? gateId : selected.current?.gate.id) ?? ''}
            onNext={() => move(1)}
          />
        )}
      </div>
    </div>
  );
}
