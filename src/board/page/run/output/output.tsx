// What the run's agents and checks print, as they print it.
import { SquareTerminal } from 'lucide-preact';
import { hasEnded } from '../../../../domain/run/status.js';
import type { RunView } from '../../../protocol.js';
import { useKeys } from '../../keyboard/keys.js';
import { Empty } from '../../parts/states.js';
import { setQuery, useRoute } from '../../route.js';
import { Log } from '../lazy-parts.js';

export function Output({ view: { status } }: { view: RunView }) {
  const chosen = useRoute().query.get('round') ?? '';
  const follow = !hasEnded(status);
  useKeys({ '/': () => document.querySelector<HTMLElement>('.log-tools input')?.focus() });
  const empty = follow ? (
    <Empty
      icon={SquareTerminal}
      title="No output yet"
      text="What the agents and checks print appears here as it comes."
    />
  ) : (
    <Empty icon={SquareTerminal} title="No output" text="Nothing was printed." />
  );
  return (
    <Log
      key={chosen}
      part={{ id: status.id, follow, round: chosen ? Number(chosen) : undefined }}
      empty={empty}
    >
      {status.round > 0 && !status.verifies && (
        <select
          aria-label="Round"
          value={chosen}
          onChange={({ currentTarget }) => setQuery({ round: currentTarget.value })}
        >
          <option value="">All rounds</option>
          {Array.from({ length: status.round + 1 }, (_, round) => (
            <option key={round} value={String(round)}>
              {round > 0 ? `Round ${round}` : 'Before round 1'}
            </option>
          ))}
        </select>
      )}
    </Log>
  );
}
