import { planGateId } from '../domain/gates/gate.js';
import {
  type Errand,
  reviewAssignments,
  type Seat,
  seatsFor,
  SILENT,
} from '../domain/team/panel.js';
import { known, type RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { owesDelivery } from './runtime/delivery.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import { EndedByPerson } from './runtime/gates.js';
import type { LiveRun } from './runtime/live-run.js';
import { leadTurn, memberTurn, showSeat } from './team/panel-turns.js';
import { prepare } from './stages/plan.js';

/** A question, taken by several agents at once to a report. It changes nothing in the repository. */
export function panel(input: RunInput): Promise<RunStatus> {
  return withRunLifecycle(input, async (run) => {
    const { spec, state } = run;
    const team = (state.panel ??= { lead: { ...SILENT }, seats: [], conclusion: null });
    await prepare(run);
    await assign(run);

    run.stage = 'investigate';
    await everyone(run, 'work');
    if (spec.panel?.template === 'debug' && team.seats.length > 1) await everyone(run, 'challenge');
    await answerMail(run);

    run.stage = 'report';
    while (!team.conclusion) {
      const conclusion = await leadTurn(run, run.activities('Conclude').conclude);
      if (!owesDelivery(run)) team.conclusion = conclusion;
    }
    await tidy(run);
    await run.perform(() => run.activities('Write the report').report({ spec, state }));
    run.note('handoff', 'The report is written.');
  });
}

const seatsOf = (run: LiveRun): Seat[] => known(run.state.panel, 'panel').seats;

async function assign(run: LiveRun): Promise<void> {
  const { state, spec } = run;
  const { template, size, gated } = known(spec.panel, 'panel');
  const team = known(state.panel, 'panel');
  run.stage = 'plan';
  while (!state.approval) {
    if (team.seats.length === 0 || state.planFeedback) {
      const assignments =
        template === 'review'
          ? reviewAssignments(size)
          : (await leadTurn(run, run.activities('Assign').assign)).assignments;
      team.seats = seatsFor(template, assignments);
      state.planRevision += 1;
      state.planFeedback = null;
      run.note('handoff', `Assigned: ${team.seats.map(({ title }) => title).join('; ')}`);
    }
    const listed = team.seats.map(({ key, title, brief }) => `${key}: ${title}\n${brief}`);
    // A review's focuses are fixed, so there is nothing to revise.
    const gate = {
      id: planGateId(state.planRevision),
      ...(template === 'review' && { choices: ['approve' as const, 'reject' as const] }),
    };
    const answer = gated
      ? await run.gates.ask('plan', ['Approve these assignments?', ...listed].join('\n\n'), gate)
      : null;
    if (answer?.choice === 'reject') throw new EndedByPerson('rejected');
    if (answer?.choice === 'revise') state.planFeedback = `The person says: ${answer.note}`;
    else state.approval = { by: answer?.by ?? 'none', answers: [] };
  }
  for (const seat of team.seats) showSeat(run, seat, seat.contribution ? 'done' : 'pending');
}

async function tidy(run: LiveRun): Promise<void> {
  const label = `before-turn-${run.state.turn}`;
  const input = () => ({ spec: run.spec, label, steered: run.edits.expected });
  for (const warning of await run.perform(() =>
    run.activities('Tidy the checkout').tidyShared(input()),
  )) {
    run.warn(warning);
  }
}

async function together(run: LiveRun, seats: Seat[], errand: Errand): Promise<void> {
  if (seats.length === 0) return;
  await tidy(run);
  await Promise.all(seats.map((seat) => memberTurn(run, seat, errand)));
}

async function everyone(run: LiveRun, errand: Errand): Promise<void> {
  const seats = seatsOf(run);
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
async function answerMail(run: LiveRun): Promise<void> {
  for (;;) {
    const waiting = await run.perform(() =>
      run.activities('Look for messages').unreadMail({ spec: run.spec }),
    );
    const seats = seatsOf(run).filter(({ key, failure }) => !failure && waiting.includes(key));
    if (seats.length === 0) return tidy(run);
    await together(run, seats, 'mail');
  }
}
