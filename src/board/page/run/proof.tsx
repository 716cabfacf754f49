// What the experiments on a change's tests found.
import { ShieldQuestionMark } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { diffLines } from '../../../domain/render/diff-lines.js';
import {
  countTests,
  GRADE_MEANINGS,
  mutationOf,
  PROOF_TITLES,
  proofFigures,
  whyNothingTried,
} from '../../../domain/render/proof-words.js';
import { proofOfRound } from '../../../domain/render/round-proofs.js';
import { markKey } from '../../../domain/review/marks.js';
import type { Doubt, GradedProof } from '../../../domain/verdicts/proof.js';
import type { RunView } from '../../protocol.js';
import { labelOf } from '../format.js';
import { Pill, type Tone } from '../parts/marks.js';
import { Empty } from '../parts/states.js';
import { Text } from '../parts/text.js';
import { markHref } from './review/finding.js';

/** A longer list starts folded, unless it has doubts. */
const UNFOLDED = 5;

interface GroupProps {
  title: string;
  tone: Tone;
  items: ComponentChildren[];
  count?: number;
  open?: boolean;
}

function Group({ title, tone, items, count = items.length, open = count <= UNFOLDED }: GroupProps) {
  if (items.length === 0) return null;
  return (
    <details class={`tests ${tone}`} open={open}>
      <summary>
        <strong class="grow">
          {title} <span class="count">{count}</span>
        </strong>
      </summary>
      {items.map((item, index) => (
        <div key={index}>{item}</div>
      ))}
    </details>
  );
}

const named = (name: string) => <span class="id whole">{name}</span>;

const sentence = (text: string) => (
  <p class="prose">
    <Text>{text}</Text>
  </p>
);

/** A place, which leads to its line in the change if the run is given. */
function placed(
  kind: 'doubt' | 'mutant',
  { path, line }: Pick<Doubt, 'path' | 'line'>,
  runId?: string,
) {
  if (!path) return null;
  const place = named(line ? `${path}:${line}` : path);
  return runId ? <a href={markHref(runId, markKey(kind, { path, line }))}>{place}</a> : place;
}

function doubtItem(doubt: Doubt, runId?: string) {
  return (
    <>
      {placed('doubt', doubt, runId)}
      {sentence(doubt.text)}
    </>
  );
}

function diffItem({ path, diff }: GradedProof['expectationDiffs'][number]) {
  return (
    <>
      <span class="muted">The edit to {named(path)}</span>
      <div class="edit">
        {diffLines(diff).map(({ kind, text }, index) => (
          <div key={index} class={`line ${kind}`}>
            <span>{text}</span>
          </div>
        ))}
      </div>
    </>
  );
}

interface Props {
  proof: GradedProof;
  round?: number;
  /** Given for the run's latest proof, whose marks are in its change. */
  runId?: string;
}

function Found({ proof, runId }: Props) {
  const { doubts, reproduced, changedExpectations, expectationDiffs, mutants, untried } = proof;
  return (
    <>
      <Group
        title={PROOF_TITLES.doubts}
        tone="warn"
        items={doubts.map((doubt) => doubtItem(doubt, runId))}
        open
      />
      <Group
        title={PROOF_TITLES.reproduced}
        tone="good"
        items={reproduced.map(named)}
        count={countTests(reproduced)}
      />
      <Group
        title={PROOF_TITLES.changedExpectations}
        tone="warn"
        items={[...changedExpectations.map(named), ...expectationDiffs.map(diffItem)]}
        count={countTests(changedExpectations)}
      />
      <Group
        title={PROOF_TITLES.survived}
        tone="plain"
        items={mutants.survived.map((survivor, index) => (
          <p key={index}>
            {placed('mutant', survivor, runId)} <code>{mutationOf(survivor)}</code>
          </p>
        ))}
      />
      <Group title={PROOF_TITLES.untried} tone="plain" items={untried.map(sentence)} open />
    </>
  );
}

export function Proof({ proof, round, runId }: Props) {
  const reason = whyNothingTried(proof);
  return (
    <section class="proof stack">
      <h3 class="row">
        Proof{round !== undefined && `, round ${round}`} <Pill state={proof.grade} />
      </h3>
      <p>
        {reason ? <Text>{reason}</Text> : <strong>{labelOf(proofFigures(proof))}.</strong>}{' '}
        <span class="muted">{GRADE_MEANINGS[proof.grade]}</span>
      </p>
      {!reason && <Found proof={proof} runId={runId} />}
    </section>
  );
}

/** Each round's, the latest first. */
export function Proofs({ view: { rounds, status } }: { view: RunView }) {
  const latest = rounds.findLast(({ proof }) => proof);
  const proofs = rounds.toReversed().flatMap((each) => {
    const proof = proofOfRound(each, rounds);
    return proof ? (
      <Proof
        key={each.round}
        proof={proof}
        round={each.round}
        runId={each === latest && !status.template ? status.id : undefined}
      />
    ) : (
      []
    );
  });
  if (proofs.length > 0) return <div class="rounds">{proofs}</div>;
  const text = 'After the checks, experiments find out whether the tests can fail.';
  return <Empty icon={ShieldQuestionMark} title="No proof" text={text} />;
}
