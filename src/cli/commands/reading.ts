// Commands that only read. None of them needs a worker.
import { StringDecoder } from 'node:string_decoder';
import { type Command, Option } from 'commander';
import type {
  ChangePart,
  ListFilter,
  LogEntry,
  LogOptions,
  Quintet,
  RunStatus,
} from '../../client/index.js';
import { InputError } from '../../domain/errors.js';
import { hasEnded } from '../../domain/run/status.js';
import { printable } from '../../domain/text.js';
import { LIST_STATES } from '../../domain/upkeep/list-states.js';
import { command, type Json, withClient } from '../define.js';
import { colour, sanitized, json, report, warn, write } from '../terminal.js';
import { inboxView } from '../views/gate.js';
import { mermaidOf } from '../views/mermaid.js';
import { recordView } from '../views/record.js';
import { listView, statusView } from '../views/status.js';
import { saveReport } from '../save-report.js';

type ListOptions = Json & ListFilter & { all?: boolean };
type ShowOptions = Json & { mermaid?: boolean; out?: string };

/** How many ended runs a plain `list` shows in a terminal, so that an old home is as quick as a new one. */
const LISTED = 100;

/** Says at once that the server hangs, where another command would wait for the next one. */
function withReader<Args extends unknown[]>(
  action: (quintet: Quintet, ...args: Args) => Promise<void>,
) {
  return withClient(async (quintet, ...args: Args) => {
    await quintet.machine.requireAnswer();
    await action(quintet, ...args);
  });
}

async function warnIfStalled({ machine }: Quintet, runs: () => Promise<RunStatus[]>) {
  const problems = await machine.problems();
  for (const { text } of problems) warn(text);
  if (problems.length > 0 || !machine.lacksWorker()) return;
  if ((await runs()).some(({ state }) => state === 'running')) {
    warn('No worker is up, so nothing is moving. `quintet up` continues every run.');
  }
}

function roundNumber(given: string): number {
  if (/^\d+$/.test(given)) return Number(given);
  throw new InputError('--round takes the number of a round.', 'Give one such as 2.');
}

function logView({ at, source, type, text }: LogEntry): string {
  const prefix = colour.dim(`${new Date(at).toTimeString().slice(0, 8)} ${source.padEnd(11)} `);
  return text
    .split('\n')
    .map((line) => `${prefix}${type === 'action' ? colour.cyan(line) : line}\n`)
    .join('');
}

const paint = (text: string) =>
  printable(text)
    .replaceAll(/^\+.*/gm, colour.green)
    .replaceAll(/^-.*/gm, colour.red)
    .replaceAll(/^(diff |@@).*/gm, colour.cyan);

/** Streams a patch, which may be far too large to hold. A pipe gets its exact bytes. */
async function printPatch(id: string, patch: AsyncIterable<Buffer>, options: Json): Promise<void> {
  const decoder = new StringDecoder();
  let opening = options.json ? `{"id":${json(id)},"diff":"` : '';
  for await (const chunk of patch) {
    if (options.json) await write(opening + json(decoder.write(chunk)).slice(1, -1));
    else await write(process.stdout.isTTY ? paint(decoder.write(chunk)) : chunk);
    opening = '';
  }
  if (options.json) await write(`${opening}"}\n`);
}

export function addReadingCommands(program: Command): void {
  command(program, 'status <id>', 'show where a run stands, and what to do next').action(
    withReader(async (quintet, id: string, options: Json) => {
      const status = await quintet.status(id);
      await report(options, status, statusView);
      await warnIfStalled(quintet, async () => [status]);
    }),
  );

  const states = new Option('--state <states>', 'only in these states, with commas between')
    .choices(LIST_STATES)
    .argParser((text, earlier?: string[]) => [...(earlier ?? []), ...text.trim().split(/[,\s]+/)]);
  command(program, 'list', 'list runs, the newest first')
    .addOption(states)
    .option('--repo <dir|url>', 'only of this repository; . is the one that you are in')
    .option('--since <duration>', 'only those started in the last 24h, 7d or the like')
    .option('--older-than <duration>', 'only those started before that')
    .option('--search <words>', 'only those with these words in a task, title, branch or commit')
    .option('--latest <n>', 'of the runs that are over, only the last n to end', Number)
    .option('--all', `in a terminal, also those before the last ${LISTED} to end`)
    .action(
      withReader(async (quintet, { json, all, ...filter }: ListOptions) => {
        const isFiltered = Object.keys(filter).length > 0;
        // A script that reads the list expects every run in it.
        const isCut = process.stdout.isTTY && !json && !all && !isFiltered;
        const runs = await quintet.list(isCut ? { latest: LISTED } : filter);
        const isFilteredOut = runs.length === 0 && isFiltered;
        await report({ json }, runs, isFilteredOut ? () => 'No run matches.' : listView);
        if (isCut && runs.filter(hasEnded).length >= LISTED) {
          warn(
            `Of the runs that are over, these are the last ${LISTED}. \`quintet list --all\` shows the rest.`,
          );
        }
        await warnIfStalled(quintet, async () => runs);
      }),
    );

  command(program, 'inbox', 'list the questions (gates) that wait for you').action(
    withReader(async (quintet, options: Json) => {
      await report(options, await quintet.inbox(), inboxView);
      await warnIfStalled(quintet, () => quintet.list({ latest: 0 }));
    }),
  );

  command(program, 'show <id>', "show a run's plan, review and decisions")
    .option('--out <file>', "save a panel's report")
    .option('--mermaid', 'print the graph of sub-issues as a Mermaid diagram')
    .action(
      withReader(async (quintet, id: string, options: ShowOptions) => {
        const shown = await quintet.show(id);
        if (options.out) saveReport(options.out, shown);
        if (!options.mermaid) return report(options, shown, recordView);
        const mermaid = mermaidOf(shown.status, shown.plans.at(-1)?.subIssues ?? []);
        return report(options, { mermaid }, (graph) => graph.mermaid);
      }),
    );

  command(program, 'diff <id>', "show a run's change so far")
    .option('--round <n>', 'only what that round changed', roundNumber)
    .option('--own', 'only what this follow-up changed')
    .action(
      withReader((quintet, id: string, options: Json & ChangePart) =>
        printPatch(id, quintet.diff(id, options), options),
      ),
    );

  command(program, 'logs <id>', 'show what agents and checks printed')
    .option('-f, --follow', 'keep printing until the run ends')
    .option('--round <n>', 'only what was printed in that round', roundNumber)
    .option('--source <name>', 'only what that role or check printed')
    .action(
      withReader(async (quintet, id: string, options: Json & LogOptions) => {
        for await (const entry of quintet.logs(id, options)) {
          await write(options.json ? `${json(entry)}\n` : logView(sanitized(entry)));
        }
      }),
    );
}
