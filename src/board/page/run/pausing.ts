import type { RunView } from '../../protocol.js';

/** A person's own words come after a colon, so they cannot pass for these. */
const HOLD_OR_GO = /^[^:]* (?<verb>paused|resumed) the run\.$|^Resumed from the last checkpoint/;

/** A run that was told to pause is `running` until its turn ends, so only its story can tell. */
export function isPausing({ status, events }: RunView): boolean {
  const last = events.map(({ text }) => HOLD_OR_GO.exec(text)).findLast(Boolean);
  return status.state === 'running' && last?.groups?.verb === 'paused';
}
