// Commands for the branch that a finished run has left.
import type { Command } from 'commander';
import type { Delivered, FollowUpRequest, LandOptions, LineComment } from '../../client/index.js';
import { collect, command, EXIT, type Json, withClient } from '../define.js';
import { followStarted } from '../following/follow-run.js';
import { colour, report, sanitized, say } from '../terminal.js';
import { deliveredView } from '../views/delivery.js';

type FollowUpOptions = Json & Omit<FollowUpRequest, 'at'> & { at?: string[]; detach?: boolean };

function placeIn(text: string): LineComment {
  const [, path = text, line, endLine = line] = /^(.+):(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  return line ? { path, line: Number(line), endLine: Number(endLine) } : { path };
}

/** Follows the queue until each run is through it, or needs a person. */
async function followQueue(
  goal: 'land' | 'sync',
  { onto, acceptDoubts, detach, json }: Json & LandOptions,
  deliver: (options: LandOptions) => Promise<Delivered[]>,
): Promise<void> {
  const leave = new AbortController();
  const onInterrupt = () => leave.abort();
  process.once('SIGINT', onInterrupt);
  const runs = await deliver({
    onto,
    acceptDoubts,
    detach,
    signal: leave.signal,
    onUpdate: (id, { state, text }) => {
      if (state === 'queued' && !detach) say(colour.dim(sanitized(`${id}: ${text}`)));
    },
  }).finally(() => process.off('SIGINT', onInterrupt));

  if (leave.signal.aborted) say('\nDetached. The queue goes on without you.');
  const waits = runs.some(({ delivery }) => delivery.state === 'waiting');
  process.exitCode = leave.signal.aborted ? EXIT.interrupted : waits ? EXIT.waiting : EXIT.ok;
  await report({ json }, runs.length === 1 ? runs[0] : runs, () =>
    deliveredView(goal, sanitized(runs)),
  );
}

function withQueueOptions(target: Command): Command {
  return target
    .option('--onto <branch>', 'the local branch (default: the one that the run started from)')
    .option('--accept-doubts', 'go ahead with the doubts that it has, or unverified')
    .option('-d, --detach', 'return once it is in the queue');
}

export function addBranchCommands(program: Command): void {
  command(program, 'follow-up <id> <text>', "ask for more on a finished run's branch")
    .option('--at <path[:line[-line]]>', 'where in the files; may be repeated', collect)
    .option('--attach <file>', 'an image or a file for the agents; may be repeated', collect)
    .option('--amend', 'fold it into the last commit, if that was never pushed')
    .option('--attempts <count>', 'implement it this many times at once, and keep the best', Number)
    .option('--stop-if <text>', 'stop and ask you if this happens; may be repeated', collect)
    .option('-y, --yes', 'approve the plan, if the implementer asks for one')
    .option('-d, --detach', 'return once the run has started')
    .action(
      withClient(async (quintet, id: string, text: string, options: FollowUpOptions) => {
        const request = { ...options, text, at: options.at?.map(placeIn) };
        await followStarted(quintet, await quintet.followUp(id, request), options);
      }),
    );

  command(program, 'take <id> <attempt>', 'take another attempt than the chosen one')
    .option('-d, --detach', 'return once it is taken')
    .action(
      withClient(
        async (quintet, id: string, attempt: string, options: Json & { detach?: boolean }) =>
          followStarted(quintet, await quintet.take(id, Number(attempt)), options),
      ),
    );

  withQueueOptions(
    command(program, 'sync <id>', "rebase a run's branch onto yours, and check it"),
  ).action(
    withClient((quintet, id: string, options: Json & LandOptions) =>
      followQueue('sync', options, async (given) => [await quintet.sync(id, given)]),
    ),
  );

  withQueueOptions(
    command(program, 'land <id...>', 'sync, and then fast-forward your branch'),
  ).action(
    withClient((quintet, ids: string[], options: Json & LandOptions) =>
      followQueue('land', options, (given) => quintet.land(ids, given)),
    ),
  );
}
