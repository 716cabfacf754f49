import type { RunView } from '../../protocol.js';
import { Prose } from '../parts/text.js';

/** Beside a decision, because an issue or a model may have written it. Plain, so that it loads no parser. */
export function Task({ view: { spec }, open }: { view: RunView; open?: boolean }) {
  return (
    <details open={open}>
      <summary>The task</summary>
      <Prose>{spec.task.text}</Prose>
    </details>
  );
}
