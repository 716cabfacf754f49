// What the checks did to the latest candidate, against what they did at the base.
import { ArrowRight, FlaskConical } from 'lucide-preact';
import type { CheckVerdict, SortedTests } from '../../../domain/verdicts/verification.js';
import type { RunView } from '../../protocol.js';
import { Pill, type Tone } from '../parts/marks.js';
import { Empty } from '../parts/states.js';

/** How each list's tests stood at the base, and how they stand now. */
const MOVES: Record<keyof SortedTests, [title: string, base: string, now: string, tone: Tone]> = {
  newFailures: ['New failures', 'green, new or required', 'red', 'bad'],
  vanished: ['Vanished', 'green', 'not run', 'warn'],
  flaky: ['Flaky', 'any', 'red and green', 'warn'],
  dropped: ['Removed while red', 'red', 'not run', 'warn'],
  fixed: ['Fixed', 'red', 'green', 'good'],
  knownFailures: ['Known failures', 'red', 'red', 'plain'],
};

function Check({ name, command, outcome, detail, output }: CheckVerdict) {
  return (
    <li class="stack">
      <p class="row">
        <Pill state={outcome} />
        <strong>{name}</strong>
        <span class="muted grow">{detail}</span>
        <code>{command}</code>
      </p>
      {output && (
        <details>
          <summary>The end of its output</summary>
          <pre>{output}</pre>
        </details>
      )}
    </li>
  );
}

export function Checks({ view: { rounds } }: { view: RunView }) {
  const { round, verification } = rounds.findLast((each) => each.verification) ?? {};
  if (!verification) {
    const text = 'Each test is compared with its result at the base commit.';
    return <Empty icon={FlaskConical} title="Nothing has been checked yet" text={text} />;
  }
  const { checks } = verification;
  const messages = new Map(
    checks.flatMap(({ failures }) => failures.map((f) => [f.id, f.message])),
  );
  const moved = Object.entries(MOVES)
    .map(([list, move]) => ({ tests: verification[list as keyof SortedTests], move }))
    .filter(({ tests }) => tests.length > 0);
  return (
    <div class="stack loose">
      <section>
        <h3>Checks, round {round}</h3>
        {checks.length === 0 && <p class="notice">There are none, so the change is unverified.</p>}
        <ul class="rows">
          {checks.map((check) => (
            <Check key={check.name} {...check} />
          ))}
        </ul>
      </section>
      {checks.length > 0 && (
        <section class="stack">
          <h3>Tests, against the base</h3>
          {moved.length === 0 && <p class="muted">No test is reported red, fixed or missing.</p>}
          {moved.map(({ tests, move: [title, base, now, tone] }) => (
            <details key={title} class={`tests ${tone}`} open={tone !== 'plain'}>
              <summary>
                <strong class="grow">
                  {title} <span class="count">{tests.length}</span>
                </strong>
                <span class="fact muted">
                  {base} <ArrowRight /> {now}
                </span>
              </summary>
              {tests.map((test) => (
                <div key={test}>
                  <span class="id whole">{test}</span>
                  {messages.get(test) && <pre>{messages.get(test)}</pre>}
                </div>
              ))}
            </details>
          ))}
        </section>
      )}
    </div>
  );
}
