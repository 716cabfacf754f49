// The implementer's turns in a round, up to a candidate that is worth judging.
import { whyNotJudge } from '../../domain/run/rounds.js';
import { oneLine, someOf } from '../../domain/text.js';
import { askAbout, type Asking } from './stop-conditions.js';
import type { LiveRun } from '../runtime/live-run.js';
import type { Setback } from './recover.js';
import { turn } from '../runtime/turns.js';

/** Asks a person for files that the implementer of a sub-issue insists on. */
async function settleOwnership(run: LiveRun, paths: string[], why: string): Promise<void> {
  const { current } = run.state;
  const text = `This sub-issue does not own ${someOf(paths, 20)}.\n${why}`;
  const { choice, note } = await run.gates.ask('ownership', text);
  if (choice === 'reassign') run.grant(paths);
  current.trespass = choice === 'reassign' ? undefined : { paths, why: null, refused: true };
  // Work that was finished but for the permission needs no further turn.
  if (choice === 'refuse' || note) current.candidate = undefined;
}

async function implementerTurn(run: LiveRun): Promise<void> {
  const { state, spec } = run;
  const { current } = state;
  const { handoff, checkpoint, told, outside } = await turn(run, 'implementer', (input) => {
    state.unreadDecisions = undefined;
    return run.activities(`Implement, round ${state.round}`).implement(input);
  });
  state.messagesGiven = told;
  current.stoppedAt = handoff.stopCondition ?? undefined;
  if (current.stoppedAt) {
    return run.note(
      'handoff',
      `Stopped at ${current.stoppedAt.id}: ${current.stoppedAt.situation}`,
    );
  }

  const needs = spec.parent ? handoff.needs : [];
  const paths = [...new Set([...outside, ...needs.map((need) => need.path)])];
  if (paths.length > 0) {
    const again = current.trespass ? 'The implementer was told so, and changed them again.' : null;
    current.trespass = {
      paths,
      why: needs.map((need) => need.why).join('\n') || again,
      refused: false,
    };
    run.note('handoff', `Not this sub-issue's to change: ${someOf(paths)}.`);
    if (needs.length > 0 || !again) return;
  } else {
    current.trespass = undefined;
    run.note('handoff', `Implemented, round ${state.round}: ${oneLine(handoff.summary, 300)}`);
  }
  current.implementation = handoff;
  current.candidate = checkpoint;
}

export async function implement(run: LiveRun): Promise<Setback | undefined> {
  const { state } = run;
  const { current } = state;
  run.stage = 'implement';
  for (;;) {
    const reached = state.conditions.find(({ id }) => id === current.stoppedAt?.id);
    if (reached) {
      const asking: Asking = {};
      const situation = `The implementer stopped: ${current.stoppedAt?.situation}\nClearing it lets the work go on, and be committed. To say no, choose revise or abort.`;
      await askAbout(run, reached, situation, asking);
      if (asking.sentBack) current.stoppedAt = undefined;
    }
    if (current.trespass?.why) {
      await settleOwnership(run, current.trespass.paths, current.trespass.why);
    }
    if (current.candidate) break;
    await implementerTurn(run);
  }
  const reason = whyNotJudge(run.spec, state);
  return reason ? { kind: 'stuck', reason } : undefined;
}
