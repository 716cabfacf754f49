import { ArrowRight, MessagesSquare } from 'lucide-preact';
import type { Message } from '../../../client/index.js';
import type { RunView } from '../../protocol.js';
import { timeOf } from '../format.js';
import { useLive } from '../api/live.js';
import { Empty, Loading } from '../parts/states.js';
import { Prose } from '../parts/text.js';
import { runPath } from '../api/request.js';

export function Messages({ view: { status } }: { view: RunView }) {
  const { data: messages, failure } = useLive<Message[]>(`${runPath(status.id)}/messages`);
  if (!messages) return <Loading problem={failure?.message} />;
  if (messages.length === 0) {
    const text = 'What the members of this team tell each other appears here.';
    return <Empty icon={MessagesSquare} title="No messages" text={text} />;
  }
  return (
    <ol class="messages stack">
      {messages.map(({ from, to, text, at }, index) => (
        <li key={index}>
          <p class="row">
            <strong>{from}</strong> <ArrowRight role="img" aria-label="to" />
            <span class="grow">{to}</span>
            <time dateTime={at}>{timeOf(at)}</time>
          </p>
          <Prose>{text}</Prose>
        </li>
      ))}
    </ol>
  );
}
