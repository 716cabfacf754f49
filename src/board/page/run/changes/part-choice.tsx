// Chooses between the whole change, a follow-up's own, and one round's.
import type { ChangePart } from '../../../../client/index.js';
import { roundsWithFiles } from '../../../../domain/review/parts.js';
import type { RunView } from '../../../protocol.js';
import { setQuery } from '../../route.js';

export function partIn(query: URLSearchParams): ChangePart {
  const round = Number(query.get('round')) || undefined;
  return { round, own: (!round && query.has('own')) || undefined };
}

export function PartChoice({
  view: { status, rounds },
  part,
}: {
  view: RunView;
  part: ChangePart;
}) {
  const numbers = roundsWithFiles(rounds).map(({ round }) => round);
  const choices = new Map<string, ChangePart>([
    [status.follows ? 'The whole branch' : 'The whole change', {}],
  ]);
  if (status.follows) choices.set('This follow-up', { own: true });
  if (numbers.length > 1 || part.round) {
    for (const round of numbers) choices.set(`Round ${round}`, { round });
  }
  if (choices.size === 1) return null;
  return (
    <div class="segments" role="group" aria-label="Part of the change">
      {[...choices].map(([label, { round, own }]) => (
        <button
          key={label}
          aria-pressed={round === part.round && own === part.own}
          onClick={() => setQuery({ round, own })}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
