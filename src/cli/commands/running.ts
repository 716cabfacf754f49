// Commands that start a run or stay with one.
import { type Command, Option } from 'commander';
import type { Quintet, RunRequest, RunStatus } from '../../client/index.js';
import { PLAN_APPROVALS } from '../../domain/spec.js';
import { hasEnded, treeOf } from '../../domain/status.js';
import { collect, command, EXIT, type Json, withClient } from '../define.js';
import { colour, harmless, interactive, json, report, say, write } from '../terminal.js';
import { gateView } from '../views/gate.js';
import { planView } from '../views/record.js';
import { eventView, statusView } from '../views/status.js';
import { treeView } from '../views/tree.js';

type Mode = 'wait' | 'attend' | 'watch';

function exitCodeFor({ state }: RunStatus): number {
  if (state === 'done') return EXIT.ok;
  return state === 'waiting' || state === 'paused' ? EXIT.waiting : EXIT.failed;
}

/** Follows a run without prompts, until it ends or needs a person. */
async function narrate(
  quintet: Quintet,
  first: RunStatus,
  signal: AbortSignal,
): Promise<RunStatus> {
  let status = first;
  for await (const update of quintet.follow(first.id, signal)) {
    if (update.type === 'event') say(eventView(harmless(update.event), first.startedAt));
    else if ((status = update.status).state !== 'running') break;
  }
  return status;
}

/** Tells a run's story on stdout, to its end. */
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
        `${options.json ? json({ type: 'event', ...event }) : eventView(harmless(event), first.startedAt)}\n`,
      );
      continue;
    }
    status = update.status.stage === 'delegate' ? await quintet.status(first.id) : update.status;
    if (options.json) await write(`${json({ type: 'status', ...status })}\n`);
    if (options.json || hasEnded(status)) continue;
    const shown = harmless(status);
    const gates = treeOf(shown).flatMap((run) => run.gates.map((gate) => gateView(run.id, gate)));
    for (const view of [treeView(shown), ...gates].filter((each) => each && !drawn.has(each))) {
      drawn.add(view);
      await write(`\n${view}\n\n`);
    }
  }
  return status;
}

async function stayWith(
  quintet: Quintet,
  first: RunStatus,
  mode: Mode,
  options: Json,
): Promise<void> {
  const leave = new AbortController();
  const onInterrupt = () => leave.abort();
  process.once('SIGINT', onInterrupt);
  const attended = mode !== 'wait' && interactive && !options.json;
  const status = attended
    ? await (await import('../attend.js')).attend(quintet, first, leave)
    : await (mode === 'watch'
        ? watch(quintet, first, options, leave.signal)
        : narrate(quintet, first, leave.signal));
  process.off('SIGINT', onInterrupt);

  const detached = leave.signal.aborted && !hasEnded(status);
  if (detached)
    say(
      `\nDetached. The run goes on without you. Come back with: ${colour.cyan(`quintet watch ${status.id}`)}`,
    );
  process.exitCode = detached ? EXIT.interrupted : mode === 'watch' ? EXIT.ok : exitCodeFor(status);
  if (options.json ? mode === 'watch' : detached) return;

  if (!options.json) {
    const atPlan = status.gates.some((gate) => gate.kind === 'plan');
    await write(atPlan ? `\n${planView(harmless(await quintet.show(status.id)))}\n\n` : '\n');
  }
  await report(options, status, statusView);
}

async function startAndFollow(
  quintet: Quintet,
  request: RunRequest,
  options: Json & { detach?: boolean },
) {
  const { status, attached, notices } = await quintet.start(request);
  for (const notice of harmless(notices)) say(colour.yellow(notice));
  const link = quintet.machine.linkTo(status.id);
  say(
    `${attached ? 'Attached to' : 'Started'} ${colour.bold(status.id)}${link ? colour.dim(`  ${link}`) : ''}`,
  );
  if (options.detach) await report(options, status, statusView);
  else await stayWith(quintet, status, 'attend', options);
}

export function addRunningCommands(program: Command): void {
  command(program, 'run [task]', 'take a task to a reviewed, tested commit on a new branch')
    .option('--file <file>', 'read the task from a file, or from stdin with -')
    .option('--repo <dir>', 'a folder in the repository (default: this one)')
    .option('--base <ref>', 'the commit to start from (default: HEAD)')
    .option('--id <id>', "the run's id; attaches if it exists")
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option('--agent <name>', 'the agent for every role that names none')
    .option('--model-profile <file>', 'a JSON file that maps roles to models')
    .option('--stop-if <text>', 'a stop condition; may be repeated', collect)
    .option('--budget <usd>', 'ask before spending more than this', (text) =>
      Number(text.replace(/^\$/, '')),
    )
    .option('--budget-tokens <count>', 'ask before using more tokens than this', Number)
    .option('--split', 'have the planner propose sub-issues')
    .option('--graph <file>', 'take the sub-issues from a file, with no planner')
    .option('--devs <count>', 'how many sub-issues may work at once (default: 4)', Number)
    .addOption(
      new Option('--plan-approval <who>', "who judges a sub-issue's plan (default: lead)").choices(
        PLAN_APPROVALS,
      ),
    )
    .option('--confirm-close', 'have each finished sub-issue wait for you before it counts')
    .option('--sequential', 'verify only after an approving review')
    .option('-y, --yes', 'approve the first plan, with its default answers')
    .option('-d, --detach', 'return once the run has started')
    .action(
      withClient(
        (quintet, task: string | undefined, options: RunRequest & Json & { detach?: boolean }) =>
          startAndFollow(quintet, { ...options, task }, options),
      ),
    );

  command(program, 'demo', 'run the real pipeline on a sample repository, with a scripted agent')
    .option('--split', 'show a small graph of sub-issues')
    .option('-y, --yes', 'approve the plan without asking')
    .action(
      withClient(async (quintet, options: Json & { yes?: boolean; split?: boolean }) => {
        const watched = interactive && !options.json;
        const request = await quintet.machine.demo({
          paced: watched,
          split: options.split ?? false,
        });
        say(
          `This is a demo. The agent is ${colour.bold('scripted')}, so no model is called and no key is needed.\nThe rest is real: Temporal, git, the tests and the commit.\nTask: ${request.task}\n`,
        );
        await startAndFollow(quintet, { ...request, yes: options.yes ?? !watched }, options);
      }),
    );

  command(program, 'wait <id>', 'wait until a run ends or needs a person').action(
    withClient(async (quintet, id: string, options: Json) =>
      stayWith(quintet, await quintet.status(id), 'wait', options),
    ),
  );

  command(program, 'watch <id>', 'follow a run to its end; on a terminal, answer its gates').action(
    withClient(async (quintet, id: string, options: Json) =>
      stayWith(quintet, await quintet.status(id), 'watch', options),
    ),
  );
}
