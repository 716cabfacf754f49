// Times whole processes, in a home and a repository of its own. docs/figures.md has the method.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pWaitFor from 'p-wait-for';
import { execa } from 'execa';
import { CLI, dir, env, here, makeRepo, print, repo, timed } from './setting.js';

const SAMPLES = 11;
const RECOVERIES = 5;

const sh = (file, args, extra) =>
  execFileSync(file, args, {
    cwd: repo,
    env: { ...env, ...extra },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  });
const quintet = (args, extra) => JSON.parse(sh(process.execPath, [CLI, ...args, '--json'], extra));

async function warmRuns() {
  const { id } = quintet(['run', 'Warm up', '--yes']);
  const samples = { run: [], plain: [], status: [] };
  // Interleaved, so that a busy moment weighs on all alike.
  for (let sample = 0; sample < SAMPLES; sample++) {
    samples.run.push(await timed(() => quintet(['run', 'Add a file', '--yes'])));
    samples.plain.push(
      await timed(() =>
        sh(here('plain.sh'), [here('agent.sh'), path.join(dir, `plain-${sample}`)]),
      ),
    );
    samples.status.push(await timed(() => quintet(['status', id])));
  }
  print('A warm run', samples.run);
  print('The same git and process work as a shell script', samples.plain);
  print('quintet status', samples.status);
}

async function recoveries() {
  const file = path.join(dir, 'starts');
  writeFileSync(file, '');
  const started = (count) =>
    pWaitFor(() => readFileSync(file).length >= count, { interval: 5, timeout: 60_000 });
  const { id } = quintet(['run', 'Hold', '--yes', '--detach'], { BENCH_HOLD: file });
  let starts = 1;
  await started(starts);

  for (const [label, victims] of Object.entries({
    'the worker': ['workerPid'],
    both: ['workerPid', 'serverPid'],
  })) {
    const samples = [];
    for (let sample = 0; sample < RECOVERIES; sample++) {
      const services = quintet(['up']);
      for (const victim of victims) process.kill(services[victim], 'SIGKILL');
      const up = execa(process.execPath, [CLI, 'up'], { env, extendEnv: false });
      samples.push(await timed(() => started(++starts)));
      await up;
    }
    print(`From \`up\` to the agent working, after kill -9 of ${label}`, samples);
  }
  quintet(['cancel', id]);
}

/** Runs a graph of independent sub-issues, and returns its time and the size of its lead's history. */
async function graph(size, devs, extra) {
  const file = path.join(dir, 'graph.json');
  const subIssues = Array.from({ length: size }, (_, n) => ({
    key: `k${n}`,
    title: 'Add a file',
    owns: [`k${n}.txt`],
  }));
  writeFileSync(file, JSON.stringify({ title: 'Add files', subIssues }));
  let id;
  const seconds = await timed(
    () => ({ id } = quintet(['run', '--yes', '--graph', file, '--devs', `${devs}`], extra)),
  );
  const describe = [
    'workflow',
    'describe',
    '--address',
    quintet(['up']).address,
    '--workflow-id',
    id,
    '--output',
    'json',
  ];
  const { historyLength, historySizeBytes } = JSON.parse(
    sh(env.QUINTET_TEMPORAL_BIN, describe),
  ).workflowExecutionInfo;
  print(`${size} at --devs ${devs}, ${extra ? 'with 2 s turns' : 'instant'}`, [seconds]);
  return { seconds, history: `${historyLength} events, ${(historySizeBytes / 1e6).toFixed(1)} MB` };
}

async function graphs() {
  const slow = { BENCH_SLEEP: '2' };
  const [one, eight] = [await graph(1, 8, slow), await graph(8, 8, slow)];
  console.log(`  8 sub-issues take ${(eight.seconds / one.seconds).toFixed(1)} times as long as 1`);
  const [ten, hundred] = [await graph(10, 4), await graph(100, 4)];
  console.log(
    `  100 take ${(hundred.seconds / ten.seconds).toFixed(1)} times as long as 10; the lead's history: ${hundred.history}`,
  );
}

console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}. Medians:`,
);
makeRepo();
try {
  await warmRuns();
  await graphs();
  await recoveries();
} finally {
  quintet(['down']);
  rmSync(dir, { recursive: true, force: true });
}
