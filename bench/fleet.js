// Times a run's move to another host, with default settings. docs/figures.md has the method.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import pWaitFor from 'p-wait-for';
import { Quintet } from '../dist/client/index.js';
import { CLI, dir, env, makeRepo, print, repo, timed } from './setting.js';

const SAMPLES = 3;
const LOSSES = { 'is drained': 'SIGTERM', 'is killed': 'SIGKILL', freezes: 'SIGSTOP' };

const probe = net.createServer();
await new Promise((resolve) => probe.listen(0, '127.0.0.1', resolve));
const { port } = probe.address();
probe.close();

const starts = path.join(dir, 'starts');
const shared = {
  ...env,
  TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
  BENCH_HOLD: starts,
  BENCH_HOLD_ROLE: 'implementer',
};
const children = [];
function launch(file, args, extra) {
  const options = { env: { ...shared, ...extra }, extendEnv: false, reject: false };
  children.push(execa(file, args, options));
  return { child: children.at(-1) };
}

async function startHost() {
  const home = path.join(dir, `host-${children.length}`);
  const { child } = launch(process.execPath, [CLI, 'worker'], { QUINTET_HOME: home });
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await pWaitFor(() => log.includes('is ready'), { timeout: 60_000 });
  return { child };
}

const started = (count) =>
  pWaitFor(() => readFileSync(starts).length >= count, { interval: 20, timeout: 90_000 });

makeRepo();
writeFileSync(starts, '');
launch(
  env.QUINTET_TEMPORAL_BIN,
  ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', `${port}`],
  { TEMPORAL_VERSION_CHECK_DISABLED: '1' },
);
const quintet = new Quintet({ env: shared });
try {
  let holder = await startHost();
  let turns = 0;
  for (const [loss, signal] of Object.entries(LOSSES)) {
    // A run of its own, because one that loses four hosts in a row waits for a person.
    const request = { task: 'Hold', repo: `file://${repo}`, checkpoints: 'origin', yes: true };
    const { id } = (await quintet.start(request)).status;
    await started(++turns);
    const samples = [];
    while (samples.length < SAMPLES) {
      const next = await startHost();
      process.kill(holder.child.pid, signal);
      samples.push(await timed(() => started(++turns)));
      holder.child.kill('SIGKILL');
      holder = next;
    }
    print(`To the agent working elsewhere, when its host ${loss}`, samples);
    await quintet.cancel(id);
  }
} finally {
  await quintet.disconnect();
  for (const child of children) child.kill('SIGKILL');
  await Promise.all(children);
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}
