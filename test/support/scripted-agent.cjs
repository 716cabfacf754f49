// A command agent that follows a script. Each role takes its next step on each call, and repeats
// its last. See `Step` in script.ts. It starts thousands of times, and CommonJS starts sooner.
const { spawnSync } = require('node:child_process');
const { appendFileSync, existsSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const stage = process.argv[2];
const request = JSON.parse(readFileSync(0, 'utf8'));
const { role, round, prompt, key } = request;
const send = (message) => console.log(JSON.stringify(message));

const callsFile = path.join(stage, 'calls.jsonl');
const sameSeat = `{"role":"${role}","runId":"${request.runId}","key":${JSON.stringify(key)}`;
const earlier = readFileSync(callsFile, 'utf8').split(sameSeat).length - 1;
const script = JSON.parse(readFileSync(path.join(stage, 'script.json'), 'utf8'));
const followUp = /-(f\d+)$/.exec(request.runId)?.[1];
const steps = script[`${followUp}/${role}`] ??
  script[`${request.attempt}/${role}`] ??
  script[key ? `${key}/${role}` : role] ??
  (key ? script[`*/${role}`] : undefined) ?? [{}];
const step = steps[Math.min(earlier, steps.length - 1)];

const findings = [...prompt.matchAll(/^- `(\w+)` at /gm)].map(([, id]) => id);
const usual = {
  explorer: {
    summary: 'One file matters.',
    locations: [{ path: 'README.md', why: 'It is all there is.' }],
  },
  planner: {
    description: key ? `Do ${key}` : 'Add the change file',
    goal: 'The file exists.',
    steps: [{ id: '1', text: 'Write change.txt.' }],
    acceptance: ['change.txt exists.'],
  },
  implementer: {
    summary: key ? `Wrote ${key}.` : 'Wrote it.',
    steps: [{ id: prompt.includes('Step `s1`') ? 's1' : '1', status: 'done' }],
    fixes: findings.map((finding) => ({ finding, status: 'fixed', note: 'As suggested.' })),
    commitMessage: key ? `feat: ${key}` : 'feat: add the change file',
  },
  tester: { summary: 'Covers the plan.' },
  lead: { approve: true },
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

send({
  type: 'conversation',
  id:
    request.conversation ??
    `${role}-${earlier + 1}${request.attempt ? `-of-${request.attempt}` : ''}`,
});
for (const message of step.emit ?? []) send(message);
const edit = key
  ? `mkdir -p ${key}; echo round ${round} > ${key}/file`
  : `echo round ${round} > change.txt`;
const command = step.sh ?? (role === 'implementer' ? edit : undefined);
const env = { ...process.env, STAGE: stage, KEY: key ?? '', RUN: request.runId };
if (request.attempt) env.ATTEMPT = String(request.attempt);
if (request.attachments?.length) env.ATTACHED = request.attachments[0].path;
appendFileSync(
  callsFile,
  `${JSON.stringify({ role, runId: request.runId, key, ...request, pid: process.pid, env })}\n`,
);
if (command) {
  spawnSync('/bin/sh', ['-c', command], { env, stdio: ['ignore', 'inherit', 'inherit'] });
}

async function ask(route, input) {
  const headers = { authorization: `Bearer ${request.endpoint.token}` };
  const response = await fetch(request.endpoint.url + route, {
    method: 'POST',
    headers,
    body: JSON.stringify(input ?? {}),
  });
  const answer = await response.text();
  if (!answer.includes('"messages":[]')) {
    appendFileSync(path.join(stage, `heard-${key ?? role}`), `${answer}\n`);
  }
  return answer;
}

async function finish() {
  for (const [name, input] of step.tools ?? []) await ask(`/tools/${name}`, input);
  while (step.listen && (await ask('/messages')).includes('"messages":[]')) await sleep(25);
  if (step.release) appendFileSync(path.join(stage, step.release), '');

  while (step.holdUntil && !existsSync(path.join(stage, step.holdUntil))) {
    if (step.chatter) console.log('still working');
    await sleep(step.chatter ? 25 : 100);
  }
  if (step.later) spawnSync('/bin/sh', ['-c', step.later], { env });
  if (step.error) send({ type: 'error', message: 'As scripted.', ...step.error });
  else if (!step.noResult) {
    send({
      type: 'result',
      output: step.raw ?? {
        ...usual[role],
        ...(prompt.includes(step.unless ?? '\0') ? step.otherwise : step.output),
      },
    });
  }
  if (step.after) spawnSync('/bin/sh', ['-c', step.after], { env });
  if (step.linger) setInterval(() => {}, 1000);
}
void finish();
