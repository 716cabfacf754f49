// What a run does in the place of its first implementer's turn: it starts the attempts, and waits.
import { CancellationScope, condition, isCancellation, rootCause } from '@temporalio/workflow';
import { attemptInput, attemptSpec } from '../../domain/attempts/attempt-input.js';
import { type Attempt, isAtWork, stragglerWaitMs } from '../../domain/attempts/state.js';
import { implementerName, noneFinished } from '../../domain/render/attempt-lines.js';
import { planAskedFor, replanned } from '../../domain/run/progress/planning.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunState } from '../../domain/run/state.js';
import type { Situation } from '../../domain/run/steps.js';
import { duration, oneLine } from '../../domain/text.js';
import type { Outcome, Uses } from '../stages/step.js';
import { needsTester, type TesterServices, writeTests } from '../stages/tester.js';
import { startChildRun } from '../team/start-child.js';
import { attemptsOf, serveAttempts, type ServingServices } from './serving.js';

type Run = ServingServices & TesterServices & Uses<'pace' | 'perform'>;

interface Opened {
  attempt: Attempt;
  spec: RunSpec;
  saved: RunState | null;
}

/** Ends the attempts that are still at work. */
interface Stop {
  scope: CancellationScope;
  why?: string;
}

/** One at a time, so that trouble with the host opens one gate. */
async function openAll(run: Run, { checkout }: Situation): Promise<Opened[]> {
  const { activities, perform } = run;
  const { state } = attemptsOf(run);
  const look = () => activities('Save where the attempts start').checkpoint({ spec: run.spec() });
  const start = (state.start ??= await perform(look));
  state.madeOn ??= checkout.onBranch?.tip.commit;

  const opened = [];
  for (const attempt of state.all.filter(
    ({ phase }) => phase === 'pending' || isAtWork({ phase }),
  )) {
    const now = new Date().toISOString();
    const spec = attemptSpec({ spec: run.spec(), state: run.snapshot() }, attempt, now);
    const input = { spec, start, execution: attempt.started?.execution };
    const { saved } = await perform(() =>
      activities(`Open attempt ${attempt.number}`).openAttempt(input),
    );
    opened.push({ attempt, spec, saved });
  }
  return opened;
}

async function runAttempt(run: Run, { attempt, spec, saved }: Opened, stop: Stop): Promise<void> {
  const attempts = attemptsOf(run);
  const input = attemptInput(spec, run.snapshot(), attempt, saved);
  const starting = startChildRun(input, run.snapshot().lease, `Attempt ${attempt.number}`);
  attempts.begin(attempt, starting);
  let why = 'It ended with no change.';
  try {
    const child = await starting;
    const times = (attempt.started?.times ?? 0) + 1;
    attempt.started = { times, at: spec.startedAt, execution: child.firstExecutionRunId };
    await child.result();
  } catch (error) {
    why = isCancellation(error) ? (stop.why ?? 'It was cancelled.') : (rootCause(error) ?? why);
  }
  if (attempt.phase === 'finished') return;
  // It goes on when the run is resumed.
  if (run.pace.closing && !stop.why) attempts.set(attempt, 'pending');
  else attempts.fail(attempt, why);
}

/** Waits until `isOver`, or until `limitMs` of work have passed. Returns how much has. */
async function workingTime(run: Run, isOver: () => boolean, limitMs = Infinity): Promise<number> {
  const { all } = attemptsOf(run).state;
  const waitsForPerson = () =>
    run.pace.paused || run.gates.unanswered.length > 0 || all.some((it) => it.phase === 'waiting');
  const stopsClock = () => isOver() || waitsForPerson();
  let spentMs = 0;
  while (!isOver() && spentMs < limitMs) {
    await condition(() => isOver() || !waitsForPerson());
    const since = Date.now();
    if (limitMs === Infinity) await condition(stopsClock);
    else if (!(await condition(stopsClock, limitMs - spentMs))) return limitMs;
    spentMs += Date.now() - since;
  }
  return spentMs;
}

async function stopStragglers(run: Run, stop: Stop): Promise<void> {
  const { state } = attemptsOf(run);
  const firstMs = await workingTime(run, () => state.all.some(({ work }) => work));
  const waitMs = stragglerWaitMs(run.spec().attempts?.waitMs ?? null, firstMs);
  await workingTime(run, () => state.winner !== null, waitMs);
  stop.why = state.winner
    ? `It was stopped, because attempt ${state.winner.number} was taken.`
    : `It was still at work ${duration(waitMs)} after the first had finished (attempts.wait).`;
  stop.scope.cancel();
}

async function runAll(run: Run, opened: Opened[]): Promise<void> {
  const stop: Stop = { scope: new CancellationScope() };
  const beside = new CancellationScope();
  const runOne = (each: Opened) => run.pace.track('background', () => runAttempt(run, each, stop));
  const ended = stop.scope.run(() => Promise.all(opened.map(runOne)));
  try {
    await Promise.race([
      ended,
      beside.run(() => Promise.race([serveAttempts(run), stopStragglers(run, stop)])),
    ]);
  } finally {
    // This closes the gate of an attempt that has been stopped, and is still tidying up.
    beside.cancel();
  }
  await ended;
}

export async function runAttempts(run: Run, now: Situation): Promise<Outcome> {
  const opened = await openAll(run, now);
  await run.pace.unpaused();
  const names = opened.map(
    ({ attempt }) => `${attempt.number} (${implementerName(attempt.implementer)})`,
  );
  if (names.length > 0) run.journal.note('info', `Attempts at work: ${names.join(', ')}.`);
  await Promise.all([runAll(run, opened), needsTester(now) && writeTests(run)]);
  return {};
}

/** When none has finished. Each that starts again goes on from its own files. */
export async function askAboutAttempts(
  run: Uses<'journal' | 'gates' | 'attemptRuns'>,
  { planning }: Situation,
): Promise<Outcome> {
  const attempts = attemptsOf(run);
  const { all } = attempts.state;
  const startAgain = (outcome: Outcome) => {
    for (const attempt of all) attempts.set(attempt, 'pending');
    return outcome;
  };
  const needsPlan = all.find((attempt) => attempt.needsPlan)?.needsPlan;
  if (needsPlan) {
    run.journal.note('handoff', `The implementer asks for a plan: ${oneLine(needsPlan, 300)}`);
    return startAgain({ planning: planAskedFor(planning, needsPlan) });
  }
  const reason = noneFinished(all);
  const { choice, note } = await run.gates.ask('attempts', reason);
  return startAgain(choice === 'replan' ? { planning: replanned(planning, reason, note) } : {});
}
