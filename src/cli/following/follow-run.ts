// Follows a run until it ends or needs a person, and then prints its status.
import type { Quintet, RunStatus, Started } from '../../client/index.js';
import { hasEnded, treeOf } from '../../domain/run/status.js';
import { EXIT, type Json } from '../define.js';
import { saveReport } from '../save-report.js';
import { colour, sanitized, interactive, json, report, say, warn, write } from '../terminal.js';
import { type ReportOptions, reportVerified } from '../verify-report.js';
import { gateView } from '../views/gate.js';
import { planView } from '../views/plan.js';
import { eventView, statusView } from '../views/status.js';
import { treeView } from '../views/tree.js';

/** The command that follows the run. */
type Mode = 'wait' | 'run' | 'watch';

export function exitCodeFor({ state, verifies, delivery, gates }: RunStatus): number {
  // The gate of its pull request's watcher.
  if (state === 'done' && gates.length > 0) return EXIT.waiting;
  // A run that begins a watch has done its part, whatever it found.
  if (state === 'done') return verifies?.passed === false && !delivery ? EXIT.failed : EXIT.ok;
  return state === 'waiting' || state === 'paused' ? EXIT.waiting : EXIT.failed;
}

/** Follows a run without prompts, until it ends or needs a person. */
async function followUntilBlocked(
  quintet: Quintet,
  first: RunStatus,
  signal: AbortSignal,
): Promise<RunStatus> {
  let status = first;
  for await (const update of quintet.follow(first.id, signal)) {
    if (update.type === 'event') say(eventView(sanitized(update.event), first.startedAt));
    else if ((status = update.status).state !== 'running') break;
  }
  return status;
}

/** Prints a run's events on stdout, to its end. */
async function watch(
  quintet: Quintet,
  first: RunStatus,
  options: Json,
  signal: AbortSignal,
): Promise<RunStatus> {
  let status = first;
  const drawn = new Set<string>();
  for await (const update of quintet.follow(first.id, signal)) {
    if (update.type === 'event') {
      const { event } = update;
      await write(
        `${options.json ? json({ type: 'event', ...event }) : eventView(sanitized(event), first.startedAt)}\n`,
      );
      continue;
    }
    status = update.status.stage === 'delegate' ? await quintet.status(first.id) : update.status;
    if (options.json) await write(`${json({ type: 'status', ...status })}\n`);
    if (options.json || hasEnded(status)) continue;
    const shown = sanitized(status);
    const gates = treeOf(shown).flatMap((run) => run.gates.map((gate) => gateView(run.id, gate)));
    for (const view of [treeView(shown), ...gates].filter((each) => each && !drawn.has(each))) {
      drawn.add(view);
      await write(`\n${view}\n\n`);
    }
  }
  return status;
}

export async function followRun(
  quintet: Quintet,
  first: RunStatus,
  mode: Mode,
  options: ReportOptions & { out?: string },
): Promise<void> {
  const leave = new AbortController();
  const onInterrupt = () => leave.abort();
  process.once('SIGINT', onInterrupt);
  const prompts = mode !== 'wait' && interactive && !options.json;
  const status = prompts
    ? await (await import('./interactive.js')).followInteractively(quintet, first, leave)
    : await (mode === 'watch'
        ? watch(quintet, first, options, leave.signal)
        : followUntilBlocked(quintet, first, leave.signal));
  process.off('SIGINT', onInterrupt);

  const detached = leave.signal.aborted && !hasEnded(status);
  if (detached) {
    say(
      `\nDetached. The run goes on without you. Come back with: ${colour.cyan(`quintet watch ${status.id}`)}`,
    );
  }
  process.exitCode = detached ? EXIT.interrupted : mode === 'watch' ? EXIT.ok : exitCodeFor(status);
  if (options.json ? mode === 'watch' : detached) return;

  if (status.verifies && !status.delivery) return reportVerified(quintet, status, options);
  if (status.eval) {
    return report(options, { ...status, ...status.eval }, (shown) => `\n${statusView(shown)}`);
  }
  if (status.template && status.state === 'done') {
    const shown = await quintet.show(status.id);
    if (options.out) saveReport(options.out, shown);
    return report(
      options,
      { ...status, report: shown.report },
      (done) => `\n${done.report}\n${statusView(done)}`,
    );
  }
  if (!options.json) {
    const atPlan = !status.template && status.gates.some((gate) => gate.kind === 'plan');
    await write(atPlan ? `\n${planView(sanitized(await quintet.show(status.id)))}\n\n` : '\n');
  }
  await report(options, status, statusView);
}

export async function followStarted(
  quintet: Quintet,
  { status, attached, notices }: Started,
  options: Json & { detach?: boolean },
): Promise<void> {
  notices.forEach(warn);
  const link = quintet.machine.linkTo(status.id);
  say(
    `${attached ? 'Attached to' : 'Started'} ${colour.bold(status.id)}${link ? colour.dim(`  ${link}`) : ''}`,
  );
  if (options.detach) await report(options, status, statusView);
  else await followRun(quintet, status, 'run', options);
}
