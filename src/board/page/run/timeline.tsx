import { duration } from '../../../domain/text.js';
import type { RunView } from '../../protocol.js';
import { labelOf, timeOf } from '../format.js';
import { Text } from '../parts/text.js';
import { groupByRound } from './event-groups.js';

/** With `last`, only so many of the latest events. */
export function Timeline({ view: { events, status }, last }: { view: RunView; last?: number }) {
  const skipped = last ? Math.max(0, events.length - last) : 0;
  const groups = groupByRound(events.slice(skipped), events[skipped - 1]?.at ?? status.startedAt);
  return (
    <section class="timeline">
      <h3>{last ? 'Lately' : 'Timeline'}</h3>
      {groups.length === 0 && <p class="muted">Nothing has happened yet.</p>}
      {groups.map(({ round, entries }, index) => (
        <div key={index}>
          {!status.template && !status.verifies && !status.eval && (
            <h4>
              {round > 0 ? `Round ${round}` : 'Planning'}
              <small>{duration(entries.reduce((sum, { tookMs }) => sum + tookMs, 0))}</small>
            </h4>
          )}
          <ol>
            {entries.map(({ kind, stage, text, at, tookMs }, place) => (
              <li key={place} class={kind}>
                <span class="small">{labelOf(stage)}</span>
                <span>
                  <Text>{text}</Text>
                </span>
                <time dateTime={at} title={`${duration(tookMs)} after the one before`}>
                  {timeOf(at)}
                </time>
              </li>
            ))}
          </ol>
        </div>
      ))}
    </section>
  );
}
