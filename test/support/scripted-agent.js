// A command agent that follows a script. Each role takes its next step on each call, and repeats
// its last. See `Step` in script.ts.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const stage = process.argv[2];
const request = await json(process.stdin);
const { role, round, prompt } = request;
const send = (message) => console.log(JSON.stringify(message));

const callsFile = path.join(stage, 'calls.jsonl');
const earlier = readFileSync(callsFile, 'utf8').split(`{"role":"${role}"`).length - 1;
const steps = JSON.parse(readFileSync(path.join(stage, 'script.json'), 'utf8'))[role] ?? [{}];
const step = steps[Math.min(earlier, steps.length - 1)];

const findings = [...prompt.matchAll(/^- `(\w+)` at /gm)].map(([, id]) => id);
const usual = {
  explorer: {
    summary: 'One file matters.',
    locations: [{ path: 'README.md', why: 'It is all there is.' }],
  },
  planner: {
    description: 'Add the change file',
    goal: 'The file exists.',
    steps: [{ id: '1', text: 'Write change.txt.' }],
    acceptance: ['change.txt exists.'],
  },
  implementer: {
    summary: 'Wrote it.',
    steps: [{ id: '1', status: 'done' }],
    fixes: findings.map((finding) => ({ finding, status: 'fixed', note: 'As suggested.' })),
    commitMessage: 'feat: add the change file',
  },
  reviewer: {
    verdict: 'approved',
    summary: 'Sound.',
    checklist: Array.from({ length: 9 }, (_, index) => ({
      item: index + 1,
      pass: true,
      note: 'Seen.',
    })),
  },
};

send({ type: 'conversation', id: request.conversation ?? `${role}-${earlier + 1}` });
for (const message of step.emit ?? []) send(message);
const script = step.sh ?? (role === 'implementer' ? `echo round ${round} > change.txt` : undefined);
const env = { ...process.env, STAGE: stage };
appendFileSync(callsFile, `${JSON.stringify({ role, ...request, pid: process.pid, env })}\n`);
if (script) spawnSync('/bin/sh', ['-c', script], { env, stdio: ['ignore', 'inherit', 'inherit'] });

while (step.holdUntil && !existsSync(path.join(stage, step.holdUntil))) {
  if (step.chatter) console.log('still working');
  await sleep(25);
}
if (step.error) send({ type: 'error', message: 'As scripted.', ...step.error });
else if (!step.noResult)
  send({ type: 'result', output: step.raw ?? { ...usual[role], ...step.output } });
if (step.after) spawnSync('/bin/sh', ['-c', step.after], { env });
if (step.linger) setInterval(() => {}, 1000);
