// What the sandbox adds to one command of a run: its policy, its start and its end.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { Capacity } from '../dist/activities/host/capacity.js';
import { partsOf } from '../dist/activities/run/parts.js';
import { Quintet } from '../dist/client/index.js';
import { runCommand } from '../dist/processes/run-command.js';
import { Supervisor } from '../dist/processes/supervisor.js';
import { sandboxFinder } from '../dist/sandbox/find-sandbox.js';
import { Home } from '../dist/store/home.js';
import { dir, env, makeRepo, print, quintet, timed } from './setting.js';

const SAMPLES = 41;
/** As in a developer's home. Each is one more mount. */
const CREDENTIALS = ['.ssh', '.gnupg', '.aws', '.kube', '.docker', '.config/gh', '.config/gcloud'];

/** The spec of a real run, whose commands can then be started one at a time. */
async function specOfARun() {
  const root = path.join(dir, 'confined');
  makeRepo(root, { 'package.json': '{}' });
  const { id } = quintet(['run', 'Add a file', '--yes', '--repo', root]);
  const client = new Quintet({ env });
  const { spec } = await client.show(id);
  await client.disconnect();
  return spec;
}

export async function sandbox() {
  for (const name of CREDENTIALS) mkdirSync(path.join(dir, name), { recursive: true });
  const spec = await specOfARun();
  const home = Home.from(env);
  const supervisor = new Supervisor(path.join(dir, 'processes'));
  const deps = {
    home,
    supervisor,
    host: { name: 'bench' },
    fallbackEnv: env,
    temporalEnv: {},
    capacity: new Capacity({ turns: 1, checks: 1, runs: 1 }),
    findSandbox: sandboxFinder(),
    temporalEndpoints: () => [],
    temporalFiles: [],
  };
  const { fault } = await deps.findSandbox(env);
  if (fault) throw new Error(`This machine has no sandbox: ${fault}`);

  const cases = [
    ['A command with no sandbox', { mode: 'off' }],
    ['A confined check', {}],
    ['A confined check with a host and two ports', { hosts: ['a.test'], ports: [5432, 6379] }],
    ['A confined set-up', {}, 'setup'],
  ].map(([label, settings, kind]) => {
    const given = { ...spec, sandbox: { ...spec.sandbox, ...settings } };
    const { command, work } = partsOf(deps, given, new AbortController().signal);
    const invocation = { command: 'true', cwd: work.dir, timeoutMs: 60_000 };
    const how = { source: 'bench', action: 'true', checkout: work, kind };
    async function once() {
      const { exitCode, output } = await command(how, (context) => runCommand(invocation, context));
      if (exitCode !== 0) throw new Error(`The command failed: ${output}`);
    }
    return { label, once, samples: [] };
  });
  // In turns, so that a busy moment of the machine falls on all alike.
  for (let round = 0; round < SAMPLES; round++) {
    for (const { once, samples } of cases) samples.push(await timed(once));
  }
  supervisor.close();
  for (const { label, samples } of cases) print(label, samples);
}
