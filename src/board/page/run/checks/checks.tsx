// What the checks did to each round's candidate, against what they did at the base.
import { FlaskConical } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { RunStatus } from '../../../../client/index.js';
import type { CheckVerdict, Verification } from '../../../../domain/verdicts/verification.js';
import type { RunView } from '../../../protocol.js';
import { Pill } from '../../parts/marks.js';
import { Empty } from '../../parts/states.js';
import { Log } from '../lazy-parts.js';
import { Tests } from './tests.js';

/** The baseline is taken while the first round goes on, under the same names. */
const OF_THE_BASE = / \(at the base[^()]*\)$/;

interface RoundProps {
  status: RunStatus;
  round: number;
  verification: Verification;
  isLatest: boolean;
}

function Check({
  status,
  round,
  check,
  unfolded,
}: Pick<RoundProps, 'status' | 'round'> & { check: CheckVerdict; unfolded: boolean }) {
  const { name, command, outcome, detail, output } = check;
  const [open, setOpen] = useState(unfolded);
  const without = (why: string) => (
    <div class="stack">
      <p class="muted">{why}</p>
      {output && <pre>{output}</pre>}
    </div>
  );
  const log = status.removed?.logs ? (
    without(`Its log was removed by gc.${output && ' This was its end:'}`)
  ) : (
    <Log
      part={{ id: status.id, round, source: name, skip: OF_THE_BASE }}
      empty={without('It has no log of this round.')}
    />
  );
  return (
    <details
      class="check-run"
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <Pill state={outcome} />
        <strong>{name}</strong>
        <span class="muted grow">{detail}</span>
        <code>{command}</code>
      </summary>
      {open && log}
    </details>
  );
}

function Round({ status, round, verification, isLatest }: RoundProps) {
  const { checks, newFailures } = verification;
  // Red tests have messages of their own, which say more than the end of a log.
  const needsLog = ({ outcome }: CheckVerdict) =>
    isLatest && outcome !== 'passed' && newFailures.length === 0;
  return (
    <section class="stack" aria-label={`Checks, round ${round}`}>
      <h3>Checks, round {round}</h3>
      {checks.length === 0 && <p class="notice">There are none, so the change is unverified.</p>}
      {checks.map((check) => (
        <Check
          key={check.name}
          status={status}
          round={round}
          check={check}
          unfolded={needsLog(check)}
        />
      ))}
      {checks.length > 0 && <Tests verification={verification} unfolded={isLatest} />}
    </section>
  );
}

/** The latest first. */
function roundsOf({ status, rounds }: RunView) {
  return rounds
    .flatMap(({ round, verification }) => (verification ? { round, verification } : []))
    .toReversed()
    .map((each, index) => (
      <Round key={each.round} status={status} {...each} isLatest={index === 0} />
    ));
}

export const LatestChecks = ({ view }: { view: RunView }) => roundsOf(view)[0] ?? null;

export function Checks({ view }: { view: RunView }) {
  const rounds = roundsOf(view);
  if (rounds.length > 0) return <div class="rounds">{rounds}</div>;
  const text = 'Each test is compared with its result at the base commit.';
  return <Empty icon={FlaskConical} title="Nothing has been checked yet" text={text} />;
}
