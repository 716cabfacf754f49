// Commands by which a person decides and steers.
import { type Command, InvalidArgumentError } from 'commander';
import type { Decided, Quintet } from '../../client/index.js';
import { InputError } from '../../domain/errors.js';
import { isStillWorking, pauseAdvice } from '../../domain/render/pausing.js';
import { hasEnded } from '../../domain/run/status.js';
import { lines } from '../../domain/text.js';
import { requireClosable } from '../../domain/upkeep/closing.js';
import { confirmRemoval } from '../confirm.js';
import { collect, command, type Json, withClient } from '../define.js';
import { colour, sanitized, interactive, json, report, say, write } from '../terminal.js';
import { resumingView } from '../views/status.js';

const QUEUED =
  'It is queued: no worker is up. The run takes it as soon as one is, or says in its story why it cannot.';

function decidedView(done: string, { id, decision, state, lost }: Decided): string {
  if (decision === 'queued') return QUEUED;
  const next = hasEnded({ state })
    ? `The run is ${state}.`
    : `Follow it with: ${colour.cyan(`quintet watch ${id}`)}`;
  return `${done} ${state === 'cancelled' ? resumingView({ id, lost }) : next}`;
}

/** An action whose last two arguments, as commander passes them, are the options and the command. */
function deciding<Args extends unknown[]>(
  done: string,
  decide: (quintet: Quintet, ...args: Args) => Promise<Decided>,
) {
  return withClient(async (quintet, ...args: Args) => {
    const options = args.at(-2) as Json;
    const decided = await decide(quintet, ...args);
    if (options.json && decided.decision === 'queued') say(QUEUED);
    await report(options, decided, (shown) => decidedView(done, shown));
  });
}

function pausedView(status: Decided): string {
  const { id, decision } = status;
  if (decision === 'queued') return `${QUEUED} Do not edit the work checkout until it is paused.`;
  if (hasEnded(status)) return pauseAdvice(status);
  const next = isStillWorking(status)
    ? `Wait for that with: ${colour.cyan(`quintet pause ${id} --wait`)}`
    : `Go on with: ${colour.cyan(`quintet resume ${id}`)}`;
  return `${pauseAdvice(status)}\n${next}`;
}

function revisionNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 1.');
}

function answersIn(pairs: string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const split = pair.indexOf('=');
      if (split < 1) {
        throw new InputError(`"${pair}" is not an answer.`, 'Write it as --answer q1=TEXT.');
      }
      return [pair.slice(0, split).trim(), pair.slice(split + 1)];
    }),
  );
}

/** Looks at all before it closes any. */
async function close(quintet: Quintet, given: string[], options: Json & { yes?: boolean }) {
  quintet.machine.requirePerson();
  const ids = [...new Set(given)];
  for (const id of ids) {
    const status = await quintet.status(id);
    if (!status.gates.some(({ kind }) => kind === 'close')) requireClosable(status);
  }
  if (!options.yes) {
    const [names, their] = [ids.join(', '), ids.length > 1 ? 'Their branches' : 'Its branch'];
    await confirmRemoval(`Remove the checkouts of ${names}? ${their} and checkpoints stay.`, [
      `Closing removes the checkouts of ${names}.`,
      `Confirm with: quintet close ${ids.join(' ')} --yes`,
    ]);
  }
  const closed = [];
  for (const id of ids) {
    const status = await quintet.close(id);
    closed.push(status);
    // At once, since the notices are given only once and the next run may fail.
    const text = lines(`Removed the checkouts of ${id}.`, ...sanitized(status.notices));
    if (!options.json) await write(`${text}\n`);
    else if (ids.length > 1) say(text);
  }
  if (options.json) await write(`${json(given.length > 1 ? closed : closed[0], 2)}\n`);
}

export function addDecidingCommands(program: Command): void {
  command(program, 'approve <id>', "approve a run's plan")
    .option('--revision <n>', 'only if the plan is at this revision', revisionNumber)
    .option(
      '--answer <question=text>',
      'answer a question, or it takes its default; may be repeated',
      collect,
    )
    .action(
      deciding(
        'Approved.',
        (quintet, id: string, options: { revision?: number; answer?: string[] }) =>
          quintet.approve(id, { revision: options.revision, answers: answersIn(options.answer) }),
      ),
    );

  command(program, 'revise <id> <text>', 'ask for a new plan, and say what to change')
    .option('--answer <question=text>', 'answer a question as well; may be repeated', collect)
    .action(
      deciding(
        'The planner has your feedback.',
        (quintet, id: string, text: string, options: { answer?: string[] }) =>
          quintet.revise(id, text, answersIn(options.answer)),
      ),
    );

  command(program, 'reject <id>', 'turn the plan down, and end the run').action(
    deciding('Done.', (quintet, id: string) => quintet.reject(id)),
  );

  command(program, 'clear <id> <condition> <text>', 'let a run go past a stop condition').action(
    deciding(
      'Cleared: that is a yes, and the run goes on.',
      (quintet, id: string, condition: string, text: string) => quintet.clear(id, condition, text),
    ),
  );

  command(program, 'answer <id> <gate> <choice>', 'answer any other question of a run')
    .option('--note <text>', 'a note to go with the answer')
    .action(
      deciding(
        'Answered.',
        (quintet, id: string, gate: string, choice: string, options: { note?: string }) =>
          quintet.answer(id, gate, choice, options.note),
      ),
    );

  command(program, 'tell <id> <text>', 'send the agents a message while they work').action(
    deciding('The run has your message.', (quintet, id: string, text: string) =>
      quintet.tell(id, text),
    ),
  );

  command(program, 'pause <id>', 'pause a run after its current step')
    .option('--wait', 'return only once it is safe to edit; the default on a terminal')
    .option('--no-wait', 'return at once')
    .action(
      withClient(async (quintet, id: string, options: Json & { wait?: boolean }) => {
        const status = await quintet.pause(id, {
          wait: options.wait ?? (interactive && !options.json),
          onWaiting: (now) =>
            say(`${pauseAdvice(sanitized(now))} Waiting; Ctrl-C stops only that.`),
        });
        if (options.json && (status.decision === 'queued' || isStillWorking(status))) {
          say(pausedView(sanitized(status)));
        }
        await report(options, status, pausedView);
      }),
    );

  command(program, 'resume <id>', 'continue a paused, cancelled or failed run').action(
    deciding('Resumed.', (quintet, id: string) => quintet.resume(id)),
  );

  command(
    program,
    'cancel <id>',
    'end a run now, or withdraw its landing, and keep its work',
  ).action(deciding('Stopped.', (quintet, id: string) => quintet.cancel(id)));

  command(program, 'close <id...>', "remove ended runs' checkouts; branches stay")
    .option('-y, --yes', 'do not ask')
    .action(withClient(close));
}
