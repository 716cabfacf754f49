// One turn of any suite's agent. It logs what it does, and passes two moments.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { readJsonLines } from './json-lines.js';

export const stage = process.argv[2];
export const scenario = JSON.parse(fs.readFileSync(path.join(stage, 'scenario.json'), 'utf8'));
export const request = await json(process.stdin);
export const call = `call-${randomUUID()}`;

const { role, runId, key, round, conversation, prompt } = request;
const { O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;
const callsFile = path.join(stage, 'calls.jsonl');
const seat = `${runId}/${role === 'panelist' ? key : role}`;
const moment = (name) => spawnSync('moment', [`${role}-${name}`]);

export const send = (message) => fs.writeFileSync(1, `${JSON.stringify(message)}\n`);

export function log(fields) {
  fs.appendFileSync(callsFile, `${JSON.stringify({ call, ...fields })}\n`);
}

export function write(file, text = `${call}\n`) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

const pipeOf = (name) => path.join(stage, 'alive', name);
execFileSync('mkfifo', [pipeOf(call)]);
/** Open for as long as this turn, or a child that was given it, lives. Other sandboxes can tell. */
export const signOfLife = fs.openSync(pipeOf(call), O_RDONLY | O_NONBLOCK);

function isAlive(name) {
  try {
    fs.closeSync(fs.openSync(pipeOf(name), O_WRONLY | O_NONBLOCK));
    return true;
  } catch (error) {
    if (error.code === 'ENXIO') return false;
    throw error;
  }
}

/** The members of a panel work at once. In any other run, nothing of an earlier turn may be left. */
const overlaps = () =>
  readJsonLines(callsFile)
    .filter((each) => (scenario.kind === 'panel' ? each.seat === seat : each.runId === runId))
    .map((each) => each.call)
    .filter(isAlive);

/** Each names the call, so that a history shows which turns were taken. */
const HAND_OFFS = {
  planner: {
    description: 'Add notes',
    goal: call,
    steps: [{ id: 's1', text: 'Write.' }],
    acceptance: ['Written.'],
  },
  implementer: {
    summary: call,
    steps: [{ id: 's1', status: 'done' }],
    commitMessage: `feat: add notes of ${runId}`,
  },
  reviewer: {
    summary: call,
    verdict: 'approved',
    checklist: Array.from({ length: 9 }, (_, index) => ({
      item: index + 1,
      pass: true,
      note: 'Seen.',
    })),
  },
  explorer: { summary: call },
};

/** The run's log is written in order, so a mark in it proves that the worker heard the message. */
function sendMarked(message, mark) {
  send(message);
  send({ type: 'text', text: `${mark} ${call}` });
}

/** `work` returns what it adds to the role's usual hand-off. */
export function takeTurn(work) {
  log({
    runId,
    seat,
    role,
    round,
    conversation,
    at: Date.now(),
    overlaps: overlaps(),
    confined: !fs.existsSync(process.env.CHAOS_HIDDEN),
    /** Words that the driver has sent, or written on the forge. */
    read: [...new Set(prompt.match(/\bmarked-[\w-]+/g))],
    tree: role === 'reviewer' ? execFileSync('tree', { encoding: 'utf8' }).trim() : undefined,
  });
  sendMarked({ type: 'conversation', id: conversation ?? call }, 'began');
  const output = { ...HAND_OFFS[role], ...work() };
  moment('working');
  log({ answered: true });
  sendMarked({ type: 'result', output }, 'finished');
  moment('answered');
}
