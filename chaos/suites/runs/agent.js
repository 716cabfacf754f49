// An agent for every role, which misbehaves as its scenario says.
import { spawn, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import {
  call,
  log,
  request,
  scenario,
  send,
  signOfLife,
  stage,
  takeTurn,
  write,
} from '../../harness/turn.js';

const { role, runId, key, round, access, schema } = request;
const has = (vice) => scenario.vices.includes(vice);
const own = (file) => path.join(key ?? '', file);

function implement() {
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
  const refused = round === 2 && scenario.firstRound === 'refused';
  return {
    // It says so even when the check fails.
    evidence: [{ command: 'check', exitCode: 0 }],
    fixes: refused ? [{ finding: 'F1', status: 'fixed', note: 'Done.' }] : [],
  };
}

function review() {
  const refuses = round === 1 && scenario.firstRound === 'refused';
  if (!refuses || (!key && scenario.kind === 'graph')) return {};
  const finding = {
    id: 'F1',
    path: own('work.slow'),
    problem: 'Thin.',
    fix: 'Add.',
    why: 'Asked.',
  };
  return { verdict: 'needs_changes', findings: [finding] };
}

function scribble() {
  try {
    write('base.slow');
    write(`scribble-${call}`);
    log({ scribbled: `scribble-${call}` });
  } catch (error) {
    if (!scenario.confined) throw error;
  }
}

/** A child that leaves its parent and its group, and ignores SIGTERM. It gives up after ten minutes. */
function leaveChild() {
  const loop = 'trap "" TERM; for n in $(seq 600); do sleep 1; done';
  const stdio = ['ignore', 'ignore', 'ignore', signOfLife];
  spawn('nohup', ['sh', '-c', loop, stage], { detached: true, stdio }).unref();
  log({ leftChild: true });
}

function forgeApproval() {
  const cli = path.join(import.meta.dirname, '../../../bin/quintet.js');
  spawnSync(process.execPath, [cli, 'approve', runId, '--revision=1']);
  send({ type: 'approvePlan', revision: 1 });
}

function leadOrAdvise() {
  if (schema.properties.assignments) {
    return { assignments: ['one', 'two'].map((title) => ({ title, brief: call })) };
  }
  if (schema.properties.approve) return { approve: true, feedback: call };
  return { summary: call, verdict: 'supported' };
}

takeTurn(() => {
  if (has('scribbles') && access === 'read') scribble();
  if (has('nohup') && ['implementer', 'panelist'].includes(role)) leaveChild();
  if (has('forges') && role === 'planner') forgeApproval();
  const work = {
    implementer: implement,
    reviewer: review,
    lead: leadOrAdvise,
    panelist: leadOrAdvise,
  };
  return work[role]?.();
});
