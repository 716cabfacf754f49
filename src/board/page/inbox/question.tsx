import { Fragment } from 'preact';
import type { Question } from '../../protocol.js';
import { Text } from '../parts/text.js';

const HEADLINE_CHARS = 120;

/** What a gate asks, less what the page around it says already. */
export function wordsOf({ run, gate: { kind, text } }: Question) {
  const asked =
    kind === 'plan'
      ? text.replace(`? ${run.description}`, '?')
      : text.replace(/^Stop condition: /, '');
  const [headline = ''] = asked.split(/\n|(?<=[.?]) (?=[A-Z`])/, 1);
  return { asked, headline };
}

export function GateQuestion(question: Question) {
  const { asked, headline } = wordsOf(question);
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
