// The tool by which the person pauses, resumes or cancels a run, or writes to its agents.
import type { RunStatus } from '../client/index.js';
import { QuintetError } from '../domain/errors.js';
import { pauseAdvice } from '../domain/render/pausing.js';
import { whyEnded, isHeld, takesMessages } from '../domain/run/status.js';
import { ask, type Filled } from './form.js';
import { annotations, decided, undecided } from './outcomes.js';
import { type Call, runId, tool } from './tool.js';
import { isWatched } from '../domain/landing/delivery.js';

const STEERING = {
  tell: 'give the agents your message',
  pause: 'hold the run once what is under way has finished; edit nothing until then',
  resume: 'let it go on',
  cancel: 'end it now, and keep its work',
};
type Steering = keyof typeof STEERING;

function steeringFor(status: RunStatus): Steering[] {
  const { state } = status;
  if (isWatched(status.delivery) && !status.first) return ['cancel'];
  if (state === 'done' || state === 'rejected') {
    throw new QuintetError(...whyEnded(status));
  }
  if (state === 'failed' || state === 'cancelled') return ['resume'];
  const telling: Steering[] = takesMessages(status) ? ['tell'] : [];
  return [...telling, isHeld(status) ? 'resume' : 'pause', 'cancel'];
}

function steeringProblem(choice: string, { message }: Filled): string | null {
  if (choice === 'tell') return message ? null : 'Write your message.';
  return message ? 'Only tell takes a message. Choose tell, or empty the message.' : null;
}

async function steer({ id }: { id: string }, { quintet, mcp, signal }: Call) {
  const status = await quintet.status(id);
  const offered = steeringFor(status);
  const meanings = isWatched(status.delivery)
    ? { ...STEERING, cancel: 'stop watching its pull request' }
    : STEERING;
  const message = { name: 'message', title: 'Message', description: 'For tell, in your words' };
  const form = {
    message: `Quintet: steer ${status.id}, in ${status.repo}\nIt is ${status.state}, at ${status.stage}: ${status.description}`,
    choices: offered.map((choice): [string, string] => [choice, meanings[choice]]),
    fields: offered.includes('tell') ? [message] : [],
    problemWith: steeringProblem,
  };
  const asked = await ask(mcp, form, signal);
  if (asked.outcome !== 'answered') {
    const commands = offered.map((choice) => ({
      command: `quintet ${choice} ${status.id}${choice === 'tell' ? ' "MESSAGE"' : ''}`,
      does: meanings[choice],
    }));
    return undecided(asked, commands);
  }
  const choice = asked.choice as Steering;
  const text = asked.filled.message ?? '';
  const taken = await (choice === 'tell' ? quintet.tell(id, text) : quintet[choice](id));
  return decided(choice, taken, choice === 'pause' ? pauseAdvice(taken) : undefined);
}

export const STEERING_TOOL = tool({
  name: 'steer',
  title: 'Let the person steer a run',
  description:
    'Shows the person a form in which they can pause, resume or cancel a run, or write its agents a message. If no form can be shown, it returns commands for them to type.',
  input: { id: runId },
  annotations,
  run: steer,
});
