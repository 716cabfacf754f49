// A run's attempts side by side, with why the winner won.
import { useState } from 'preact/hooks';
import {
  type Cell,
  type Column,
  type Fact,
  FACTS,
  sideBySide,
} from '../../../../domain/attempts/side-by-side.js';
import { takeable } from '../../../../domain/attempts/taking.js';
import { hasEnded } from '../../../../domain/run/status.js';
import type { RunView } from '../../../protocol.js';
import { List } from '../../parts/text.js';
import { hrefOf } from '../../route.js';
import { canFollowUp } from '../comments/comments.js';
import { TakeDialog } from './take-dialog.js';

const Value = ({ text, tone }: Cell) => <span class={tone && `pill ${tone}`}>{text}</span>;

export function Attempts({ view: { status, comparison } }: { view: RunView }) {
  const [taking, setTaking] = useState<Column>();
  if (!status.attempts) return null;
  const { why, columns, untried } = sideBySide(status.attempts, comparison);
  const offered = !hasEnded(status) || canFollowUp(status) ? takeable(status.attempts) : [];
  const chosen = ({ isChosen }: Column) => (isChosen ? 'chosen' : undefined);
  return (
    <div class="stack loose attempts">
      <p class="why">{why ?? 'No attempt has been chosen yet.'}</p>
      <div class="sideways" role="region" aria-label="The attempts" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <td />
              {columns.map((column) => (
                <th key={column.id} scope="col" class={chosen(column)}>
                  <a href={hrefOf('runs', column.id)}>Attempt {column.number}</a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(Object.keys(FACTS) as Fact[]).map((fact) => (
              <tr key={fact}>
                <th scope="row">{FACTS[fact]}</th>
                {columns.map((column) => (
                  <td key={column.id} class={chosen(column)}>
                    <Value {...column.cells[fact]} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <td />
              {columns.map((column) => (
                <td key={column.id} class={chosen(column)}>
                  <div class="row">
                    {column.hasDiff && (
                      <a class="button" href={hrefOf('runs', column.id, 'changes')}>
                        See the diff
                      </a>
                    )}
                    {offered.some(({ number }) => number === column.number) && (
                      <button onClick={() => setTaking(column)}>Take this one</button>
                    )}
                  </div>
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </div>
      {columns.map(({ id, number, remarks }) => (
        <List key={id} title={`Attempt ${number}`} items={remarks} />
      ))}
      <List title="Not tried" items={untried} />
      {taking && (
        <TakeDialog status={status} column={taking} onClose={() => setTaking(undefined)} />
      )}
    </div>
  );
}
