// The tool by which the person takes another attempt. The model only names the run.
import { takeable } from '../domain/attempts/taking.js';
import { QuintetError } from '../domain/errors.js';
import { attemptOutcome } from '../domain/render/attempt-lines.js';
import { lines } from '../domain/text.js';
import { ask } from './form.js';
import { annotations, undecided } from './outcomes.js';
import { summaryOf } from './summary.js';
import { type Call, data, runId, tool } from './tool.js';

async function take({ id }: { id: string }, { quintet, mcp, signal }: Call) {
  const { attempts, description } = await quintet.lastWithAttempts(id);
  const others = attempts ? takeable(attempts) : [];
  if (others.length === 0) {
    throw new QuintetError(`${id} has no other finished attempt to take.`, 'Read its status.');
  }
  const choices = others.map(({ number, result }): [string, string] => [
    String(number),
    `review and verify attempt ${number}, ${result && attemptOutcome(result)}`,
  ]);
  const message = lines(
    `Quintet: take another attempt of ${id}: ${description}`,
    attempts?.winner?.why,
    ...others.map((each) => `Read attempt ${each.number} with: quintet diff ${each.id}`),
  );
  const asked = await ask(mcp, { message, choices, fields: [], problemWith: () => null }, signal);
  if (asked.outcome !== 'answered') {
    const commands = choices.map(([number, does]) => ({
      command: `quintet take ${id} ${number}`,
      does,
    }));
    return undecided(asked, commands);
  }
  const { status, notices } = await quintet.take(id, Number(asked.choice));
  return data({ outcome: 'taken', choice: asked.choice, notices, run: summaryOf(status) });
}

export const TAKING_TOOL = tool({
  name: 'take',
  title: 'Let the person take another attempt',
  description:
    'For a run with `attempts`: shows the person a form in which they can take another attempt than the chosen one. It is then reviewed and verified, in a new run if this one is done: call `wait` with the id that is returned. If no form can be shown, it returns commands for them to type.',
  input: { id: runId },
  annotations,
  run: take,
});
