// What a panel does between its turns.
import { known } from '../../domain/errors.js';
import { planGateId } from '../../domain/gates/gate.js';
import { type PanelTask, type Seat, seatsFor } from '../../domain/team/panel.js';
import { reviewAssignments } from '../../domain/team/specialties.js';
import { EndedByPerson } from '../runtime/person/gates.js';
import type { Uses } from '../stages/step.js';
import { leadTurn, memberTurn, panelOf, type PanelServices, showSeat } from './panel-turns.js';

type Run = PanelServices & Uses<'perform' | 'gates' | 'edits'>;

export async function assign(run: Run & Uses<'progress' | 'keep'>): Promise<void> {
  const planning = () => run.progress().planning;
  const { template, size, gated, specialties } = known(run.spec().panel, 'panel');
  const team = panelOf(run);
  run.journal.stage = 'plan';
  while (!planning().approval) {
    if (team.seats.length === 0 || planning().planFeedback) {
      const assignments =
        template === 'review'
          ? reviewAssignments(size, specialties)
          : (await leadTurn(run, run.activities('Assign').assign)).assignments;
      team.seats = seatsFor(template, assignments);
      const planRevision = planning().planRevision + 1;
      run.keep({ planning: { ...planning(), planRevision, planFeedback: null } });
      run.journal.note('handoff', `Assigned: ${team.seats.map(({ title }) => title).join('; ')}`);
    }
    const listed = team.seats.map(({ key, title, brief }) => `${key}: ${title}\n${brief}`);
    // No agent chose a review's specialties, so there is nothing to revise.
    const gate = {
      id: planGateId(planning().planRevision),
      ...(template === 'review' && { choices: ['approve' as const, 'reject' as const] }),
    };
    const answer = gated
      ? await run.gates.ask('plan', ['Approve these assignments?', ...listed].join('\n\n'), gate)
      : null;
    if (answer?.choice === 'reject') throw new EndedByPerson('rejected');
    const decided =
      answer?.choice === 'revise'
        ? { planFeedback: `The person says: ${answer.note}` }
        : { approval: { by: answer?.by ?? 'none', answers: [] } };
    run.keep({ planning: { ...planning(), ...decided } });
  }
  for (const seat of team.seats) showSeat(run, seat, seat.contribution ? 'done' : 'pending');
}

export async function tidy(run: Run): Promise<void> {
  const label = `before-turn-${run.turns.state.turn}`;
  const input = () => ({ spec: run.spec(), label, steered: run.edits.expected });
  for (const warning of await run.perform(() =>
    run.activities('Tidy the checkout').tidyShared(input()),
  )) {
    run.journal.warn(warning);
  }
}

async function together(run: Run, seats: Seat[], errand: PanelTask): Promise<void> {
  if (seats.length === 0) return;
  await tidy(run);
  await Promise.all(seats.map((seat) => memberTurn(run, seat, errand)));
}

export async function everyone(run: Run, errand: PanelTask): Promise<void> {
  const seats = panelOf(run).seats;
  const due = ({ done, contribution }: Seat) =>
    !done.includes(errand) && (errand === 'work' || contribution !== null);
  await together(run, seats.filter(due), errand);
  if (seats.some(({ contribution }) => contribution)) return;
  await run.gates.ask(
    'agent_unavailable',
    `No member of the panel handed off anything. ${seats[0]?.failure}`,
  );
  return everyone(run, errand);
}

/** Gives a further turn to each member with messages waiting. The cap on their chains ends this. */
export async function answerMail(run: Run): Promise<void> {
  for (;;) {
    const waiting = await run.perform(() =>
      run.activities('Look for messages').unreadMail({ spec: run.spec() }),
    );
    const seats = panelOf(run).seats.filter(
      ({ key, failure }) => !failure && waiting.includes(key),
    );
    if (seats.length === 0) return tidy(run);
    await together(run, seats, 'mail');
  }
}
