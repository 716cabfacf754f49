// Takes finished runs through a follow-up and one landing queue, with faults, and returns the evidence.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Quintet } from '../../dist/client/index.js';
import { insisting, keepUp, straysIn } from '../drive.js';
import { harass } from '../faults.js';
import { readJsonLines } from '../json-lines.js';
import { kill } from '../processes.js';
import { arrange } from '../setting.js';

const SERVICES = ['worker', 'server', 'worker and server'];
const WITH_GIT = [...SERVICES, 'git', 'git and worker'];
const COMMITTING = ['pre-commit', 'mid-commit', 'post-commit', 'before-branch', 'after-branch'];
/** Each phase gets one fault from each list. */
const MOMENTS = {
  'follow-up': [
    ['implementer-working', 'implementer-answered', 'reviewer-working', 'check'],
    COMMITTING,
  ],
  landing: [
    ['check', 'before-merge', 'after-merge'],
    COMMITTING,
    ['before-forward', 'after-forward'],
  ],
};
const PHASE_PATIENCE_MS = 10 * 60_000;

const numberFor = (...key) => createHash('sha256').update(key.join()).digest().readUInt32BE();
const choose = (list, ...key) => list[numberFor(...key) % list.length];

/** Does `work` while the phase's traps are set. Returns the faults. */
async function withFaults(setting, { id, seed, signal }, phase, work) {
  const stage = setting.stageOf({ id });
  const traps = Object.fromEntries(
    MOMENTS[phase].map((moments, index) => {
      const moment = choose(moments, seed, id, phase, index);
      const faults = /working|answered|check/.test(moment) ? SERVICES : WITH_GIT;
      return [`${moment}.1`, choose(faults, seed, id, phase, moment)];
    }),
  );
  for (const folder of ['passed', 'traps', 'sprung']) {
    for (const name of readdirSync(path.join(stage, folder))) {
      rmSync(path.join(stage, folder, name));
    }
  }
  for (const name of Object.keys(traps)) writeFileSync(path.join(stage, 'traps', name), '');
  const blind = {
    afterMs: numberFor(seed, id, phase) % 20_000,
    fault: choose(SERVICES, seed, id, phase),
  };
  const ended = new AbortController();
  const [faults] = await Promise.all([
    harass(setting, { id, traps, blind }, ended.signal, () => {}),
    work(AbortSignal.any([signal, AbortSignal.timeout(PHASE_PATIENCE_MS)])).finally(() =>
      ended.abort(),
    ),
  ]);
  return faults.map((fault) => ({ ...fault, phase }));
}

/** A command that a kill cuts short may have started it already. */
async function followUp(client, id, task, signal) {
  const exists = async () =>
    (await client.status(`${id}-f1`).catch((error) => {
      if (error.name !== 'InputError') throw error;
    })) !== undefined;
  await insisting(async () => (await exists()) || client.followUp(id, task));
  await insisting(() => client.wait(`${id}-f1`, undefined, signal));
}

function commitAsPerson({ repo, git }, name) {
  return insisting(() => {
    writeFileSync(path.join(repo, name), 'Mine\n');
    git('add', name);
    git('commit', '--only', '--message=Mine', name);
    return git('rev-list', '-1', 'main', '--', name);
  });
}

const editsOf = ({ git }) =>
  [git('status', '--porcelain'), git('diff', 'HEAD'), git('stash', 'list')].join('\n');

function historyOf({ git, repo }, start) {
  const lines = (...args) =>
    git(...args)
      .split('\n')
      .filter(Boolean);
  const files = lines('ls-tree', '--name-only', 'main').filter((name) => name.endsWith('.txt'));
  const positions = lines('for-each-ref', '--format=%(refname)', 'refs/heads').flatMap((branch) =>
    lines('log', '--walk-reflogs', '--format=%H %T', branch)
      .map((line) => line.split(' '))
      .flatMap(([commit, tree]) => (commit === start ? [] : { branch, commit, tree })),
  );
  const main = {
    commits: lines('rev-list', 'main'),
    merges: lines('rev-list', '--merges', 'main'),
    messageLines: lines('log', '--format=%B', 'main'),
    fileLines: files.flatMap((name) => readFileSync(path.join(repo, name), 'utf8').split('\n')),
  };
  return { main, positions };
}

export async function driveLandings(setting, { runs: count, seed, signal }) {
  const { machine } = new Quintet({ env: setting.env });
  // With this lock in its checkout, git would move no branch there.
  rmSync(path.join(setting.repo, '.git/index.lock'));
  const [start, before] = [setting.git('rev-parse', 'main'), editsOf(setting)];
  const over = new AbortController();
  const keeping = keepUp(machine, over.signal);
  const commits = [];
  const runs = Array.from({ length: count }, (_, index) => {
    const id = `run-${index + 1}`;
    const { client, request } = arrange(
      setting,
      { id, traps: {} },
      path.join(import.meta.dirname, 'agent.js'),
    );
    // Two in three write to one file, and so conflict.
    const task = `Write to ${index % 3 === 0 ? id : 'shared'}.txt`;
    return { id, seed, signal, client, request: { ...request, task, yes: true }, faults: [] };
  });
  const each = (work) => Promise.all(runs.map(work));
  try {
    await each(async ({ client, request }) => client.wait((await client.start(request)).status.id));
    await each(async (run) => {
      const work = (signal) => followUp(run.client, run.id, run.request.task, signal);
      run.faults.push(...(await withFaults(setting, run, 'follow-up', work)));
    });
    commits.push(await commitAsPerson(setting, 'mine.md'));
    await Promise.all([
      each(async (run) => {
        const land = async (signal) => {
          [{ delivery: run.delivery }] = await insisting(() =>
            run.client.land([run.id], { signal }),
          );
        };
        run.faults.push(...(await withFaults(setting, run, 'landing', land)));
      }),
      sleep(numberFor(seed) % 10_000).then(async () =>
        commits.push(await commitAsPerson(setting, 'later.md')),
      ),
    ]);
  } finally {
    over.abort();
    await keeping;
    await insisting(() => machine.down());
  }
  const strays = await straysIn(setting.dir);
  for (const { pid } of strays) kill(pid);
  const checks = runs.flatMap((run) =>
    readJsonLines(path.join(setting.stageOf(run), 'checks.jsonl')),
  );
  return {
    runs: runs.map(({ id, delivery, faults }) => ({ id, delivery, faults })),
    ...historyOf(setting, start),
    checkedTrees: checks.filter(({ passed }) => passed).map(({ tree }) => tree),
    user: { commits, before, after: editsOf(setting) },
    strays,
  };
}
