// Lets one home age through many runs, with retention on, and says which figures level off.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import PQueue from 'p-queue';
import { applyRetention } from '../dist/client/disk/retention.js';
import { Quintet } from '../dist/client/index.js';
import { memoryMb } from './process-figures.js';
import { CLI, dir, env, makeRepo, ownHome, sample, sh } from './setting.js';
import { trendOf } from './trend.js';

const USUAL_RUNS = 500;
const BATCHES = 10;
const FOLDERS = 3;
const AT_ONCE = 4;
const TIMINGS = 5;

/** Of every ten runs, seven land, one is merged by hand later, one is rejected, and one is on a URL. */
async function takeRun(client, number, repos, url) {
  const fate = { 7: 'stays', 8: 'rejected', 9: 'remote' }[number % 10] ?? 'lands';
  const repo = fate === 'remote' ? url : repos[number % repos.length];
  const { id } = (await client.start({ task: `Add ${number}`, repo, yes: fate !== 'rejected' }))
    .status;
  let status = await client.wait(id);
  if (fate === 'rejected') status = await client.reject(id).then(() => client.wait(id));
  if (fate === 'lands') [status] = await client.land([id]);
  const outcome = status.delivery?.state ?? status.state;
  if (outcome !== ({ lands: 'landed', rejected: 'rejected' }[fate] ?? 'done')) {
    throw new Error(`${id} is ${outcome}: ${status.delivery?.text ?? status.error}`);
  }
  return { fate, status };
}

/** What a person does with a branch that Quintet has left to them. */
function deliver({ fate, status: { repo, mirror, branch } }) {
  if (fate === 'stays') sh('git', ['-C', repo, 'merge', '--no-edit', branch]);
  if (fate === 'remote') sh('git', ['-C', mirror, 'push', '--quiet', 'origin', branch]);
}

const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];
const timeMs = async (work) => 1000 * median(await sample(TIMINGS, work));
const kilobytes = (...paths) => Number(/(\d+)\s+total/.exec(sh('du', ['-skc', ...paths]))[1]);

/** The time of the request that an open page makes every second, and that of a new board's first. */
async function boardTimes(shell) {
  const board = execa(process.execPath, [CLI, 'board', '--json'], { env: shell, extendEnv: false });
  try {
    const url = new URL(JSON.parse(await once(board.stdout, 'data')).url);
    const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
    async function overview() {
      const response = await fetch(new URL('/api/overview', url), { headers });
      if (!response.ok) throw new Error(`The board answered ${response.status}.`);
      await response.arrayBuffer();
    }
    const [first] = await sample(1, overview);
    return { 'board, first (ms)': 1000 * first, 'board, again (ms)': await timeMs(overview) };
  } finally {
    board.kill();
    await board;
  }
}

async function figuresOf(client, shell, repos) {
  const { home } = client.machine;
  const { workerPid, serverPid } = await client.machine.up();
  const inRepos = (count) =>
    repos.reduce((sum, repo) => sum + count((...args) => sh('git', ['-C', repo, ...args])), 0);
  const refs = (prefix) => inRepos((git) => git('for-each-ref', prefix).split('\n').length - 1);
  // What the person's own branches hold is their work, and no cost of Quintet's.
  const kept = (git, ...which) => git('rev-list', '--objects', ...which).split('\n').length;
  const parts = { database: 'server', logs: 'logs', "runs' folders": 'runs', mirrors: 'mirrors' };
  const sizes = Object.entries(parts).map(([name, part]) => {
    mkdirSync(home.path(part), { recursive: true });
    return [`  ${name} (kB)`, kilobytes(home.path(part))];
  });
  return {
    'home (kB)': kilobytes(home.root),
    ...Object.fromEntries(sizes),
    'branches of runs': refs('refs/heads/quintet'),
    'refs/quintet': refs('refs/quintet'),
    '  objects only these keep': inRepos((git) => kept(git, '--all') - kept(git, '--branches')),
    'loose objects': inRepos((git) => Number.parseInt(git('count-objects'), 10)),
    'worker (MB)': memoryMb(workerPid).now,
    'server (MB)': memoryMb(serverPid).now,
    // What a plain `list` shows in a terminal.
    'list (ms)': await timeMs(() => sh(process.execPath, [CLI, 'list', '--latest=100'], shell)),
    'list --json (ms)': await timeMs(() => sh(process.execPath, [CLI, 'list', '--json'], shell)),
    ...(await boardTimes(shell)),
  };
}

function printTable(samples) {
  const row = (label, cells, end = '') =>
    console.log(label.padEnd(26) + cells.map((it) => it.toFixed(0).padStart(7)).join('') + end);
  const runs = samples.map((each) => each.runs);
  row('Runs', runs);
  for (const name of Object.keys(samples[0].figures)) {
    const values = samples.map(({ figures }) => figures[name]);
    const { levelsOff, perRun } = trendOf(runs, values);
    row(name, values, levelsOff ? '  levels off' : `  grows by ${perRun.toPrecision(2)} a run`);
  }
}

/** `npm run bench -- ageing 100` makes fewer runs. */
export function ageing([given = USUAL_RUNS]) {
  const batch = Number(given) / BATCHES;
  if (!Number.isInteger(batch) || batch < 1) {
    throw new Error(`Give a number of runs that is a multiple of ${BATCHES}.`);
  }
  return ownHome('ageing', async (home) => {
    const config = path.join(dir, 'ageing-config');
    mkdirSync(path.join(config, 'quintet'), { recursive: true });
    writeFileSync(
      path.join(config, 'quintet/config.yaml'),
      'retention: { age: 1ms, records: 1ms }\n',
    );
    const shell = { ...env, ...home, XDG_CONFIG_HOME: config };
    const [origin, ...repos] = Array.from({ length: FOLDERS + 1 }, (_, n) =>
      path.join(dir, `aged-${n}`),
    );
    for (const each of [origin, ...repos]) makeRepo(each);
    const client = new Quintet({ env: shell });

    /** What a worker does every three hours. */
    async function retain() {
      const options = { home: client.machine.home, env: shell };
      const { failed = [] } = (await applyRetention(options, new AbortController().signal)) ?? {};
      if (failed.length > 0) throw new Error(`Retention failed: ${JSON.stringify(failed)}`);
    }
    async function run(number) {
      const own = new Quintet({ env: { ...shell, BENCH_FILE: `change-${number}` } });
      return takeRun(own, number, repos, pathToFileURL(origin).href).finally(() =>
        own.disconnect(),
      );
    }

    const samples = [];
    let undelivered = [];
    try {
      await client.machine.up();
      await retain();
      for (let runs = batch; runs <= batch * BATCHES; runs += batch) {
        const tasks = Array.from({ length: batch }, (_, n) => () => run(runs - batch + n));
        undelivered.forEach(deliver);
        undelivered = await new PQueue({ concurrency: AT_ONCE }).addAll(tasks);
        await retain();
        samples.push({ runs, figures: await figuresOf(client, shell, repos) });
        console.error(`${runs} runs`);
      }
    } finally {
      await client.disconnect();
    }
    printTable(samples);
  });
}
