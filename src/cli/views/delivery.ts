import type { Delivered } from '../../client/index.js';
import { deliveryText } from '../../domain/render/delivery-words.js';
import { lines } from '../../domain/text.js';
import { colour } from '../terminal.js';

const COLOUR = {
  queued: 'cyan',
  waiting: 'yellow',
  landed: 'green',
  synced: 'green',
  watching: 'cyan',
  merged: 'green',
  closed: 'yellow',
} as const;

export function deliveredView(goal: 'land' | 'sync', runs: Delivered[]): string {
  const views = runs.map(({ id, delivery }) => {
    const { state, run, needsAcceptance } = delivery;
    const again = colour.cyan(`quintet ${goal} ${id}${needsAcceptance ? ' --accept-doubts' : ''}`);
    return lines(
      `${colour[COLOUR[state]](colour.bold(state))}  ${id}: ${deliveryText(delivery)}`,
      state === 'waiting' && !run && `  To go on: ${again}`,
    );
  });
  return lines(...views);
}
