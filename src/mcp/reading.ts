// Tools that only read.
import { StringDecoder } from 'node:string_decoder';
import { stringify } from 'yaml';
import * as z from 'zod';
import type { ChangePart, LogOptions, Quintet, ShownRun } from '../client/index.js';
import { sideBySide } from '../domain/attempts/side-by-side.js';
import { hasEnded } from '../domain/run/status.js';
import { timeLimit } from '../domain/time-limit.js';
import { LIST_STATES } from '../domain/upkeep/list-states.js';
import { itemsOf, PAGE_CHARS, pageOf } from './paging.js';
import { gateSummary, headline, summaryOf } from './summary.js';
import { type Context, data, page, runId, tool } from './tool.js';

/** Clients commonly give a call 60 s. */
const WAIT_SECONDS = { usual: 45, most: 50 };
const NO_WORKER = 'No worker is up, so nothing is moving. `wait` starts one.';

async function servicesNote({ machine }: Context['quintet']) {
  const problems = await machine.problems();
  return problems.length > 0 ? { services: problems.map(({ text }) => text) } : {};
}

const annotations = { readOnlyHint: true, openWorldHint: false };
const position = z.int().min(0);
const offset = position.default(0).describe('Where to go on from, as the last page said');

const age = z.string().max(30).optional();

const PARTS = [
  'plan',
  'report',
  'task',
  'exploration',
  'attempts',
  'rounds',
  'proof',
  'timeline',
  'status',
] as const;

function attemptsOf(...compared: Parameters<typeof sideBySide>) {
  const { why, columns, untried } = sideBySide(...compared);
  const attempts = columns.map(({ number, id, cells, remarks }) => {
    const facts = Object.entries(cells).map(([fact, { text }]) => [fact, text] as const);
    return { number, id, ...Object.fromEntries(facts), remarks };
  });
  return { why, attempts, untried };
}

function partOf({ planView }: Context, shown: ShownRun, part: (typeof PARTS)[number]): string {
  const { text, blob } = shown.spec.task;
  const yaml = (value: unknown) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
  switch (part) {
    case 'plan':
      // A panel's assignments are its gate's own text.
      return (
        planView(shown) || (shown.status.gates.find(({ kind }) => kind === 'plan')?.text ?? '')
      );
    case 'report':
      return shown.report ?? '';
    case 'task':
      return blob ? `${text}\n[The whole task: git show ${blob}]` : text;
    case 'exploration':
      return shown.exploration ? yaml(shown.exploration) : '';
    case 'attempts':
      return shown.status.attempts ? yaml(attemptsOf(shown.status.attempts, shown.comparison)) : '';
    case 'rounds':
      return shown.rounds.length > 0 ? yaml(shown.rounds) : '';
    case 'proof':
      return shown.status.proof ? yaml(shown.status.proof) : '';
    case 'timeline':
      return shown.events.map((event) => `${event.at} ${event.kind}: ${event.text}\n`).join('');
    case 'status':
      return yaml(shown.status);
  }
}

async function* patchOf(
  quintet: Quintet,
  { id, ...part }: { id: string } & ChangePart,
): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for await (const chunk of quintet.diff(id, part)) yield decoder.write(chunk);
}

async function* logOf(
  quintet: Quintet,
  { id, ...only }: { id: string } & LogOptions,
): AsyncGenerator<string> {
  for await (const { at, source, text } of quintet.logs(id, only)) {
    yield `${at} ${source}: ${text}\n`;
  }
}

async function startOfLastPage(chunks: AsyncIterable<string>): Promise<number> {
  let length = 0;
  for await (const chunk of chunks) length += chunk.length;
  return Math.max(length - PAGE_CHARS, 0);
}

export const READING_TOOLS = [
  tool({
    name: 'list_runs',
    title: 'List runs',
    description: 'The runs of every repository, the newest first.',
    input: {
      open: z.boolean().optional().describe('Only those that have not ended'),
      state: z.array(z.enum(LIST_STATES)).optional().describe('Only those in these states'),
      repo: z.string().max(4096).optional().describe('Only those of the repository at this folder'),
      since: age.describe('Only those started within this time, such as 24h or 7d'),
      olderThan: age.describe('Only those started before that'),
      search: z.string().optional().describe('Words of a task, title, branch or commit'),
      offset,
    },
    annotations,
    async run(input, { quintet }) {
      const runs = (await quintet.list(input)).filter((run) => !input.open || !hasEnded(run));
      return data(itemsOf(runs.map(headline), input.offset));
    },
  }),
  tool({
    name: 'cost',
    title: 'Read what runs have cost',
    description:
      'What all runs have cost, by day, repository, role and model. When `complete` is false, the cost of some turns is unknown: say so.',
    input: { since: age.describe('Only the turns within this time, such as 24h or 7d'), offset },
    annotations,
    async run(input, { quintet }) {
      const text = stringify(await quintet.cost(input), { lineWidth: 0 });
      return page(await pageOf([text], input.offset), 'There is no more.');
    },
  }),
  tool({
    name: 'inbox',
    title: 'List open gates',
    description: 'Every gate that waits for the person, across runs. `decide` puts one to them.',
    input: { offset },
    annotations,
    async run(input, { quintet }) {
      await quintet.machine.requireAnswer();
      const gates = (await quintet.inbox()).map((gate) => ({
        ...gateSummary(gate.runId, gate),
        description: gate.description,
      }));
      return data({ ...itemsOf(gates, input.offset), ...(await servicesNote(quintet)) });
    },
  }),
  tool({
    name: 'status',
    title: "Read a run's status",
    description:
      'Where a run stands, with the open gates of its whole tree. Long lists are cut; `show` has the whole status.',
    input: { id: runId },
    annotations,
    async run({ id }, { quintet }) {
      await quintet.machine.requireAnswer();
      const status = await quintet.status(id);
      const stalled = status.state === 'running' && quintet.machine.lacksWorker();
      return data({
        ...summaryOf(status),
        ...(stalled && { next: NO_WORKER }),
        ...(await servicesNote(quintet)),
      });
    },
  }),
  tool({
    name: 'wait',
    title: 'Wait for a run',
    description:
      'Gives the status once the run has ended or cannot move without the person, or when the time is up. If it is still `running`, call again.',
    input: {
      id: runId,
      seconds: z.int().min(1).max(WAIT_SECONDS.most).default(WAIT_SECONDS.usual),
    },
    annotations,
    async run({ id, seconds }, { quintet, signal }) {
      const status = await quintet.wait(id, undefined, timeLimit(seconds * 1000, signal));
      return data(summaryOf(status));
    },
  }),
  tool({
    name: 'show',
    title: 'Read a plan, a report or hand-offs',
    description:
      "One part of a run's record, a page at a time. `attempts` compares a run's attempts, and `diff` takes the id of each; `rounds` has what was implemented, the reviews and the checks; `proof` has what the experiments on the tests found; `timeline` has who decided what.",
    input: {
      id: runId,
      part: z.enum(PARTS).optional().describe("Default: the plan, or a team's report"),
      offset,
    },
    annotations,
    async run(input, call) {
      const shown = await call.quintet.show(input.id);
      const { template, state, stage } = shown.status;
      const part = input.part ?? (template ? 'report' : 'plan');
      const absent = `The run has no ${part}. It is ${state}, at ${stage}.`;
      return page(await pageOf([partOf(call, shown, part)], input.offset), absent);
    },
  }),
  tool({
    name: 'diff',
    title: "Read a run's change",
    description:
      'The change so far as a unified diff, a page at a time. Pages may shift while the implementer works.',
    input: {
      id: runId,
      round: z.int().optional().describe('Only what this round changed'),
      own: z.boolean().optional().describe('Only what this follow-up changed'),
      offset,
    },
    annotations,
    run: async (input, { quintet }) =>
      page(await pageOf(patchOf(quintet, input), input.offset), 'Nothing has changed.'),
  }),
  tool({
    name: 'logs',
    title: "Read a run's log",
    description: "What a run's agents and checks printed, a page at a time.",
    input: {
      id: runId,
      round: z.int().optional().describe('Only what was printed in this round'),
      source: z.string().optional().describe('Only what this role or check printed'),
      offset: position.optional().describe('0 for the first page. Default: the last page'),
    },
    annotations,
    async run(input, { quintet }) {
      const from = input.offset ?? (await startOfLastPage(logOf(quintet, input)));
      return page(await pageOf(logOf(quintet, input), from), 'Nothing has been logged.');
    },
  }),
];
