import { Fragment } from 'preact';
import type { Gate, RunStatus } from '../../../client/index.js';
import { Text } from '../parts/text.js';

const HEADLINE_CHARS = 120;

/** What a gate asks, less what the page around it says already. */
export function GateQuestion({ run, gate: { kind, text } }: { run: RunStatus; gate: Gate }) {
  const asked =
    kind === 'plan'
      ? text.replace(`? ${run.description}`, '?')
      : text.replace(/^Stop condition: /, '');
  const [headline = ''] = asked.split(/\n|(?<=[.?]) (?=[A-Z`])/, 1);
  const Headline = headline.length <= HEADLINE_CHARS ? 'strong' : Fragment;
  return (
    <p class="question prose">
      <Headline>
        <Text>{headline}</Text>
      </Headline>
      <Text>{asked.slice(headline.length)}</Text>
    </p>
  );
}
