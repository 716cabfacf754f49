// The agent of the crash test's landings. Each run writes a line, and a conflict is resolved by keeping both sides.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';

const { role, runId, prompt, conversation } = await json(process.stdin);
const send = (message) => writeFileSync(1, `${JSON.stringify(message)}\n`);
const moment = (name) => spawnSync('moment', [`${role}-${name}`, String(process.pid)]);
const linesIn = (file) =>
  existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];

/** Returns the commit's message. */
function implement() {
  const [, file] = /Write to (\S+)/.exec(prompt);
  const resolves = prompt.includes('What no longer fits');
  const kept = linesIn(file).filter((line) => !/^[<=>]{7}/.test(line));
  const all = new Set(resolves ? kept : [...kept, runId]);
  writeFileSync(file, `${[...all].join('\n')}\n`);
  if (!resolves) return `feat: add a line\n\nOf ${runId}`;
  const [, replaced] = prompt.split('What this run commits');
  return `feat: add lines\n\n${replaced.match(/^Of \S+$/gm).join('\n')}`;
}

const HANDOFFS = {
  explorer: () => ({ summary: 'Small.' }),
  planner: () => ({
    description: /Write to \S+/.exec(prompt)[0],
    goal: 'A line.',
    steps: [{ id: 's1', text: 'Write.' }],
    acceptance: ['Written.'],
  }),
  implementer: () => ({
    summary: 'Done.',
    steps: [{ id: 's1', status: 'done' }],
    commitMessage: implement(),
  }),
  reviewer: () => ({
    verdict: 'approved',
    summary: 'Sound.',
    checklist: Array.from({ length: 9 }, (_, index) => ({
      item: index + 1,
      pass: true,
      note: 'Seen.',
    })),
  }),
};

send({ type: 'conversation', id: conversation ?? `${runId}-${role}` });
const output = HANDOFFS[role]();
moment('working');
send({ type: 'result', output });
moment('answered');
