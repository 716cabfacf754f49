// What the page says when something between it and the runs is down.
import { CirclePause, LockKeyhole, type LucideIcon, Power, Unplug } from 'lucide-preact';
import { hasEnded } from '../../domain/run/status.js';
import type { Overview } from '../protocol.js';
import { useAttempt } from './api/actions.js';
import type { Live } from './api/live.js';
import { Empty } from './parts/states.js';
import { toast } from './parts/toasts.js';
import { post } from './api/request.js';

interface Outage {
  icon: LucideIcon;
  title: string;
  text: string;
  /** The label of the button that starts the services. */
  startLabel?: string;
}

function outageOf({ data, failure }: Live<Overview>): Outage | undefined {
  if (failure?.kind === 'gone') {
    const text = 'Runs go on without it. Start it again with: quintet board';
    return { icon: Unplug, title: 'The board has stopped', text };
  }
  if (failure?.kind === 'locked') {
    const text =
      'Open the address that quintet board printed in another tab, and this one goes on.';
    return { icon: LockKeyhole, title: 'This board is locked', text };
  }
  if (failure?.kind === 'stopped') {
    const text = 'Runs stand still, and lose nothing.';
    return { icon: Power, title: 'Quintet is down', text, startLabel: 'Start it' };
  }
  if (failure) return { icon: Unplug, title: 'The runs cannot be read', text: failure.message };
  const problems = data?.problems.join(' ');
  if (problems && !data?.lacksWorker) {
    return { icon: CirclePause, title: 'Runs may stand still', text: problems };
  }
  if (!data?.lacksWorker || (!problems && data.runs.every(hasEnded))) return undefined;
  const text = problems || 'Nothing is moving, and nothing is lost.';
  return { icon: CirclePause, title: 'No worker is up', text, startLabel: 'Start the worker' };
}

export function Health(overview: Live<Overview>) {
  const { busy, attempt } = useAttempt(toast);
  const outage = outageOf(overview);
  if (!outage) return null;
  const { icon: Icon, title, text, startLabel } = outage;
  const button = startLabel && (
    <button aria-busy={busy} onClick={() => attempt(() => post('/up'))}>
      {startLabel}
    </button>
  );
  return overview.data ? (
    <div class="banner" role="alert">
      <Icon />
      <p>
        <strong>{title}.</strong> {text}
      </p>
      {button}
    </div>
  ) : (
    <Empty icon={Icon} title={title} text={text}>
      {button}
    </Empty>
  );
}

export function Locked() {
  return (
    <main>
      <Empty
        icon={LockKeyhole}
        title="This board is locked"
        text="Each start of the board makes a new token. Open the address that this command printed:"
      >
        <code class="command">quintet board</code>
      </Empty>
    </main>
  );
}
