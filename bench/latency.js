// How long it takes until an agent is working: from nothing, from a decision, and after a kill.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import pWaitFor from 'p-wait-for';
import { Quintet } from '../dist/client/index.js';
import { CLI, dir, env, print, quintet, repo, timed } from './setting.js';

const SAMPLES = 5;

const file = path.join(dir, 'starts');
const holding = (role) => ({ BENCH_HOLD: file, BENCH_HOLD_ROLE: role });

/** Seconds from `trigger` until one more agent has started. */
async function untilAgent(trigger) {
  writeFileSync(file, '');
  const started = () =>
    pWaitFor(() => readFileSync(file).length > 0, { interval: 5, timeout: 60_000 });
  const [seconds] = await Promise.all([timed(started), trigger()]);
  return seconds;
}

const cli = (args, extra) =>
  execa(process.execPath, [CLI, ...args], {
    cwd: repo,
    env: { ...env, ...extra },
    extendEnv: false,
  });

async function coldStarts() {
  const samples = [];
  while (samples.length < SAMPLES) {
    const fresh = { QUINTET_HOME: path.join(dir, `cold-${samples.length}`) };
    samples.push(
      await untilAgent(() =>
        cli(['run', 'Hold', '--detach'], { ...fresh, ...holding('explorer') }),
      ),
    );
    quintet(['down'], fresh);
  }
  print('From `run` in a new home to the first turn', samples);
}

async function decisions() {
  const client = new Quintet({ env: { ...env, ...holding('implementer') } });
  const ways = { 'the API': (id) => client.approve(id), 'the CLI': (id) => cli(['approve', id]) };
  for (const [way, approve] of Object.entries(ways)) {
    const samples = [];
    while (samples.length < SAMPLES) {
      const { id } = (await client.start({ task: 'Hold', repo })).status;
      await client.wait(id);
      samples.push(await untilAgent(() => approve(id)));
      await client.cancel(id);
    }
    print(`From approving through ${way} to the next turn`, samples);
  }
  await client.disconnect();
}

async function recoveries() {
  await untilAgent(() =>
    cli(['run', 'Hold', '--id=held', '--yes', '--detach'], holding('implementer')),
  );
  const kills = { 'the worker': ['workerPid'], both: ['workerPid', 'serverPid'] };
  for (const [label, victims] of Object.entries(kills)) {
    const samples = [];
    while (samples.length < SAMPLES) {
      const services = quintet(['up']);
      for (const victim of victims) process.kill(services[victim], 'SIGKILL');
      samples.push(await untilAgent(() => cli(['up'])));
    }
    print(`From \`up\` to the agent working, after kill -9 of ${label}`, samples);
  }
  quintet(['cancel', 'held']);
}

export async function latency() {
  await coldStarts();
  await decisions();
  await recoveries();
}
