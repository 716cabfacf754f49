// The tests whose results differ from those at the base.
import { ArrowRight } from 'lucide-preact';
import { countTests } from '../../../../domain/render/proof-words.js';
import type { SortedTests, Verification } from '../../../../domain/verdicts/verification.js';
import type { Tone } from '../../parts/marks.js';

/** How each list's tests stood at the base, and how they stand now. */
const MOVES: Record<keyof SortedTests, [title: string, base: string, now: string, tone: Tone]> = {
  newFailures: ['New failures', 'green, new or required', 'red', 'bad'],
  vanished: ['Vanished', 'green', 'not run', 'warn'],
  flaky: ['Flaky', 'any', 'red and green', 'warn'],
  dropped: ['Removed while red', 'red', 'not run', 'warn'],
  fixed: ['Fixed', 'red', 'green', 'good'],
  knownFailures: ['Known failures', 'red', 'red', 'plain'],
};

export function Tests({
  verification,
  unfolded,
}: {
  verification: Verification;
  unfolded: boolean;
}) {
  const messages = new Map(
    verification.checks.flatMap(({ failures }) => failures.map((f) => [f.id, f.message])),
  );
  const moved = Object.entries(MOVES)
    .map(([list, move]) => ({ tests: verification[list as keyof SortedTests], move }))
    .filter(({ tests }) => tests.length > 0);
  if (moved.length === 0) {
    return <p class="muted">No test is reported red, fixed or missing, against the base.</p>;
  }
  return (
    <>
      {moved.map(({ tests, move: [title, base, now, tone] }) => (
        <details key={title} class={`tests ${tone}`} open={unfolded && tone !== 'plain'}>
          <summary>
            <strong class="grow">
              {title} <span class="count">{countTests(tests)}</span>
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
    </>
  );
}
