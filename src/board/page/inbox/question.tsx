import type { Gate, RunStatus } from '../../../client/index.js';
import { Text } from '../parts/text.js';

const HEADLINE_CHARS = 120;

/** What a gate asks, less what the page around it says already. */
export function Asking({ run, gate: { kind, text } }: { run: RunStatus; gate: Gate }) {
  const asked =
    kind === 'plan'
      ? text.replace(`? ${run.description}`, '?')
      : text.replace(/^Stop condition: /, '');
  const [headline = ''] = asked.split(/\n|(?<=[.?]) (?=[A-Z`])/, 1);
  return (
    <p class="question prose">
      {headline.length <= HEADLINE_CHARS ? (
        <strong>
          <Text>{headline}</Text>
        </strong>
      ) : (
        <Text>{headline}</Text>
      )}
      <Text>{asked.slice(headline.length)}</Text>
    </p>
  );
}
