// `npm run bench -- attempts [--orders N] [--seed N] [--tester] [--unseen] [NAME-PART...]`: how
// often the correct one of four scripted attempts wins, when the reviewer approves all.
// `--unseen` takes the held-out tasks in place of the usual ones.
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { dir, makeRepo, quintet, withPrograms } from '../setting.js';
import { tasks, unseenTasks } from './tasks.js';
import { checkTask, runTask } from './trial.js';

const QUALITIES = ['correct', 'special', 'wrong', 'crashed'];

/** Shuffled by the task's name and the seed, then turned, so that four orders put each in every place. */
function ordersFor({ name }, count, seed) {
  const key = (quality) => createHash('sha256').update(`${seed} ${name} ${quality}`).digest('hex');
  const shuffled = QUALITIES.toSorted((a, b) => key(a).localeCompare(key(b)));
  return Array.from({ length: count }, (_, turn) =>
    shuffled.map((_quality, at) => shuffled[(at + turn) % shuffled.length]),
  );
}

/** A tie is no win, whichever attempt the reviewer then happens to take. */
function outcomeOf({ choice, quality }, order) {
  if (choice.tied.some((number) => order[number - 1] === 'correct')) return 'tied';
  return quality === 'correct' ? 'won' : 'lost';
}

async function outcomesOf(task, orders, setting) {
  await checkTask(task, setting);
  const outcomes = [];
  for (const order of orders) {
    const result = await runTask(task, order, setting);
    const outcome = outcomeOf(result, order);
    outcomes.push(outcome);
    console.log(`${task.name.padEnd(20)}${outcome.padEnd(6)}${order.join(', ')}`);
    console.log(`  ${result.status.attempts.winner.why}`);
    if (outcome !== 'won') console.log(`  Taken: ${result.quality}. The wrong one ${task.fault}.`);
  }
  return outcomes;
}

function printTotals(results) {
  const always = (wanted) => results.filter((own) => own.every((each) => each === wanted)).length;
  const [won, tied, lost] = ['won', 'tied', 'lost'].map(always);
  console.log(`\nThe correct attempt won in every order: ${won} of ${results.length}`);
  console.log(`Tied: ${tied}. Lost: ${lost}.`);
  console.log(`Differed between orders: ${results.length - won - tied - lost}`);
}

/** Returns the exit code: 1 when a task is unsound or its run broke, whichever attempt won. */
async function benchAttempts(args) {
  const { values, positionals: parts } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      orders: { type: 'string', default: '2' },
      seed: { type: 'string', default: '1' },
      tester: { type: 'boolean', default: false },
      unseen: { type: 'boolean', default: false },
    },
  });
  const chosen = (values.unseen ? unseenTasks : tasks).filter(
    ({ name }) => parts.length === 0 || parts.some((part) => name.includes(part)),
  );
  const results = [];
  makeRepo();
  try {
    if (!/^[1-4]$/.test(values.orders)) throw new Error('Give --orders a number from 1 to 4.');
    if (chosen.length === 0) throw new Error(`No task has ${parts.join(' or ')} in its name.`);
    const env = withPrograms(chosen.flatMap(({ language }) => language.programs));
    const setting = { dir, env, hasTester: values.tester };
    quintet(['up']);
    await new PQueue({ concurrency: 2 }).addAll(
      chosen.map((task) => async () => {
        try {
          const orders = ordersFor(task, Number(values.orders), values.seed);
          results.push(await outcomesOf(task, orders, setting));
        } catch (error) {
          console.log(`${task.name.padEnd(20)}NOT COUNTED. ${error.message}`);
        }
      }),
    );
  } finally {
    quintet(['down']);
    rmSync(dir, { recursive: true, force: true });
  }
  printTotals(results);
  console.log(`${results.length} of ${chosen.length} tasks counted`);
  return results.length === chosen.length ? 0 : 1;
}

// The arguments are its own, which bench/run.js would refuse if it went on.
process.exit(await benchAttempts(process.argv.slice(3)));
