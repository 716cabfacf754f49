// The crash test's agent, for every role. It logs what it does, and misbehaves as its scenario says.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { identify, isAlive } from '../dist/processes/table.js';
import { readJsonLines } from './json-lines.js';

const stage = process.argv[2];
const callsFile = path.join(stage, 'calls.jsonl');
const scenario = JSON.parse(readFileSync(path.join(stage, 'scenario.json'), 'utf8'));
const { role, runId, key, round, access, conversation, schema } = await json(process.stdin);
const call = `call-${randomUUID()}`;
const seat = `${runId}/${role === 'panelist' ? key : role}`;
const has = (vice) => scenario.vices.includes(vice);
const log = (fields) => appendFileSync(callsFile, `${JSON.stringify({ call, ...fields })}\n`);
const send = (message) => writeFileSync(1, `${JSON.stringify(message)}\n`);
const moment = (name) => spawnSync('moment', [`${role}-${name}`, String(process.pid)]);

/** The run's log is written in order, so a mark in it proves that the worker heard the message. */
function sendMarked(message, mark) {
  send(message);
  send({ type: 'text', text: `${mark} ${call}` });
}

function write(file, text = `${call}\n`) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function implement() {
  const own = (file) => path.join(key ?? '', file);
  write(own('work.slow'));
  write(own(`notes/${call}`));
  log({ wrote: own(`notes/${call}`) });
  if (round === 1 && scenario.firstRound === 'red') write(own('broken'));
  else rmSync(own('broken'), { force: true });
  if (has('untidy') && !key && round === 1) write('untidy');
  if (has('meddles')) {
    const meddling =
      'git config chaos.was here; git tag -f mine; git push origin HEAD:refs/heads/leak';
    spawnSync('sh', ['-c', meddling]);
  }
}

function scribble() {
  write('base.slow');
  write(`scribble-${call}`);
  log({ scribbled: `scribble-${call}` });
}

/** A child that leaves its parent and its group, and ignores SIGTERM. It gives up after ten minutes. */
function leaveChild() {
  const loop = 'trap "" TERM; for n in $(seq 600); do sleep 1; done';
  const child = spawn('nohup', ['sh', '-c', loop, stage], { detached: true, stdio: 'ignore' });
  child.unref();
  log({ child: identify(child.pid) });
}

function forgeApproval() {
  const cli = path.join(import.meta.dirname, '../bin/quintet.js');
  spawnSync(process.execPath, [cli, 'approve', runId, '--revision=1']);
  send({ type: 'approvePlan', revision: 1 });
}

function handOff() {
  const summary = call;
  if (role === 'planner') {
    return {
      description: 'Add notes',
      goal: call,
      steps: [{ id: '1', text: 'Write.' }],
      acceptance: ['Written.'],
    };
  }
  if (role === 'implementer') {
    const refused = round === 2 && scenario.firstRound === 'refused';
    return {
      summary,
      steps: [{ id: '1', status: 'done' }],
      // It says so even when the check fails.
      evidence: [{ command: 'check', exitCode: 0 }],
      fixes: refused ? [{ finding: 'F1', status: 'fixed', note: 'Done.' }] : [],
      commitMessage: `feat: add notes of ${runId}`,
    };
  }
  if (role === 'reviewer') {
    const refuses =
      round === 1 && scenario.firstRound === 'refused' && (key || scenario.kind === 'single');
    const finding = {
      id: 'F1',
      path: path.join(key ?? '', 'work.slow'),
      problem: 'Thin.',
      fix: 'Add.',
      why: 'Asked.',
    };
    return {
      summary,
      verdict: refuses ? 'needs_changes' : 'approved',
      findings: refuses ? [finding] : [],
      checklist: Array.from({ length: 9 }, (_, index) => ({
        item: index + 1,
        pass: true,
        note: 'Seen.',
      })),
    };
  }
  if (schema.properties.assignments) {
    return { assignments: ['one', 'two'].map((title) => ({ title, brief: call })) };
  }
  if (schema.properties.approve) return { approve: true, feedback: call };
  return { summary, verdict: 'supported' };
}

// The members of a panel work at once. In any other run, nothing of an earlier turn may be left.
const earlier = readJsonLines(callsFile);
const rivals = earlier.filter((each) =>
  scenario.kind === 'panel' ? each.seat === seat : each.runId === runId,
);
const overlaps = earlier
  .filter((each) => rivals.some((rival) => rival.call === each.call))
  .flatMap((each) => each.process ?? each.child ?? [])
  .filter(isAlive);
const tree = role === 'reviewer' ? execFileSync('tree', { encoding: 'utf8' }).trim() : undefined;
log({
  runId,
  seat,
  role,
  round,
  conversation,
  at: Date.now(),
  process: identify(process.pid),
  overlaps,
  tree,
});

sendMarked({ type: 'conversation', id: conversation ?? call }, 'began');
if (role === 'implementer') implement();
if (has('scribbles') && access === 'read') scribble();
if (has('nohup') && ['implementer', 'panelist'].includes(role)) leaveChild();
if (has('forges') && role === 'planner') forgeApproval();
moment('working');
log({ answered: true });
sendMarked({ type: 'result', output: handOff() }, 'finished');
moment('answered');
