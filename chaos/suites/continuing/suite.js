// Runs and graphs that continue as new at every step, while signals keep coming.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deliver } from '../runs/person.js';
import { playRun } from '../runs/play.js';
import { PROMISES } from '../runs/promises.js';
import { scenarioOf } from '../runs/scenarios.js';

const LONGEST_PAUSE_MS = 800;
/** Each may cost a round, and the run has only so many. */
const MESSAGES = 2;

/** Sends messages, and approvals of a plan that does not exist. Returns all that it has sent. */
async function keepSignalling({ id, setting, die }, ended, { dropsSignal }) {
  const sent = [];
  const messagesAt = Array.from({ length: MESSAGES }, () => die.below(40));
  for (; !ended.aborted; await sleep(die.below(LONGEST_PAUSE_MS))) {
    const request = randomUUID();
    const [name, fields] = messagesAt.includes(sent.length)
      ? ['tell', { text: `marked-${request}` }]
      : ['approvePlan', { revision: 99 }];
    const signal = { runId: id, name, argument: { ...fields, request }, requestId: request };
    const isDropped = dropsSignal && sent.length === 0;
    sent.push({ ...signal, accepted: isDropped || (await deliver(setting, signal)) });
  }
  return { sent };
}

function* noSignalLost({ sent, workflows: [{ history }], calls }) {
  if (!history.some(({ continued }) => continued)) yield 'The run never continued as new.';
  for (const { name, argument, accepted } of sent) {
    const notes = history.filter(({ note, request }) => note && request === argument.request);
    // A server that died before it could answer may or may not have taken it.
    if (notes.length > 1 || (accepted && notes.length === 0)) {
      yield `The run heard ${name} ${argument.request} ${notes.length} times.`;
    }
    const isTaken = name === 'tell' && notes[0]?.note === 'decision';
    if (isTaken && !calls.some(({ read }) => read.includes(argument.text))) {
      yield `The message ${argument.text} reached no agent.`;
    }
  }
}

export const continuing = {
  play: (trial) =>
    playRun(
      trial,
      // The agent knows which finding to answer by the round's number, which a message may shift.
      { ...scenarioOf(trial, { kinds: ['single', 'single', 'graph'] }), firstRound: 'good' },
      {
        config: { limits: { historyEvents: 1 } },
        beside: (ended, scenario) => keepSignalling(trial, ended, scenario),
      },
    ),
  promises: { ...PROMISES, 'No signal is lost': noSignalLost },
  summary(trials) {
    const steps = trials.flatMap(({ workflows }) => workflows).flatMap(({ history }) => history);
    const accepted = trials.flatMap(({ sent }) => sent).filter((signal) => signal.accepted);
    return `${steps.filter((step) => step.continued).length} continuations, ${accepted.length} signals`;
  },
  sabotage: {
    /** The server says that it has taken a signal, and has not. */
    signal: { moment: 'check', scenario: (scenario) => ({ ...scenario, dropsSignal: true }) },
  },
};
