import { AudioLines } from 'lucide-preact';
import { useAttempt } from '../api/actions.js';
import { Empty } from '../parts/states.js';
import { toast } from '../parts/toasts.js';
import { start } from './start.js';

export function Welcome({ onNew }: { onNew: () => void }) {
  const { busy, attempt } = useAttempt(toast);
  return (
    <Empty
      icon={AudioLines}
      title="No runs yet"
      text="Give the team a task, and it comes back with a plan for you to approve. The demo has a scripted agent, and needs no key."
    >
      <button class="primary" onClick={onNew}>
        Start a run
      </button>
      <button aria-busy={busy} onClick={() => attempt(() => start('/demo'))}>
        Try the demo
      </button>
    </Empty>
  );
}
