// The implementer's own account of a round.
import type { Implementation } from '../../../../client/index.js';
import { Pill } from '../../parts/marks.js';
import { List, Prose } from '../../parts/text.js';

export function Work({ round, work }: { round: number; work: Implementation }) {
  const { summary, steps, evidence, fixes } = work;
  const remarked = steps.filter(({ status, note }) => status !== 'done' || note);
  return (
    <div class="stack">
      <section>
        <h3>The implementer, round {round}</h3>
        <Prose>{summary}</Prose>
      </section>
      <List
        title="Steps"
        items={remarked.map(
          ({ id, status, note }) => `Step ${id}, ${status}${note ? `: ${note}` : ''}`,
        )}
      />
      <List
        title="Its answers to findings"
        items={fixes.map(({ finding, status, note }) => `${finding}, ${status}: ${note}`)}
      />
      <List
        title="Commands that it says it ran"
        kind="rows"
        items={evidence.map(({ command, exitCode }, index) => (
          <span key={index} class="row">
            <Pill state={exitCode === 0 ? 'plain' : 'failed'} label={`Exit code ${exitCode}`} />
            <code>{command}</code>
          </span>
        ))}
      />
    </div>
  );
}
