// Takes the runs through their faults, and returns the evidence.
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import pRetry from 'p-retry';
import pWaitFor from 'p-wait-for';
import { Quintet } from '../dist/client/index.js';
import { evidenceOf, userFiles } from './evidence.js';
import { harass } from './faults.js';
import { attend } from './person.js';
import { kill, processesIn } from './processes.js';
import { sabotaged } from './sabotage.js';
import { scenarioOf } from './scenarios.js';
import { arrange } from './setting.js';

/** A run that takes longer counts as lost. */
const RUN_PATIENCE_MS = 10 * 60_000;
const EXIT_PATIENCE_MS = 5000;

/** Another run's fault can hit any command, and a person would give it again. */
export const insisting = (command) => pRetry(command, { retries: 120, factor: 1, minTimeout: 500 });

/** Runs `quintet up` over and over, as a command that follows a run does. It is the only repair. */
export async function keepUp(machine, over) {
  while (!over.aborted) {
    await machine.up().catch(() => {});
    await sleep(200);
  }
}

export async function straysIn(...dirs) {
  const patience = { interval: 100, timeout: { milliseconds: EXIT_PATIENCE_MS, fallback() {} } };
  await pWaitFor(() => processesIn(...dirs).length === 0, patience);
  return processesIn(...dirs);
}

async function takeThrough(setting, scenario, { sabotage, smallDisk, signal }) {
  const { client, request } = arrange(setting, scenario);
  await insisting(() => client.start(request));
  const ended = new AbortController();
  const patience = setTimeout(() => ended.abort(), RUN_PATIENCE_MS);
  const [struck, { decisions, faults }] = await Promise.all([
    harass(setting, scenario, ended.signal, () => sabotage?.act(setting, scenario)),
    attend(setting, scenario, AbortSignal.any([ended.signal, signal])).finally(() => ended.abort()),
  ]).finally(() => clearTimeout(patience));
  const strays = await straysIn(setting.stageOf(scenario), client.machine.home.run(scenario.id));
  const evidence = await insisting(() => evidenceOf(setting, scenario));
  return {
    ...evidence,
    decisions,
    strays,
    fullDisk: Boolean(smallDisk),
    faults: [...struck, ...faults],
  };
}

/** When `signal` aborts, no run is started, and those under way are judged as they stand. */
export async function drive(setting, options) {
  const { runs: count, seed, atOnce, smallDisk, sabotage, signal, onRun } = options;
  const { machine } = new Quintet({ env: setting.env });
  const before = userFiles(setting);
  const over = new AbortController();
  const keeping = keepUp(machine, over.signal);
  const lastStart = performance.now() + (options.minutes ?? Infinity) * 60_000;
  const runs = [];
  const tasks = Array.from({ length: count }, (_, index) => async () => {
    if (signal.aborted || performance.now() > lastStart) return;
    const scenario = scenarioOf(seed, index, { fullDisk: Boolean(smallDisk) });
    const run = await takeThrough(
      setting,
      sabotage ? sabotaged(scenario, sabotage) : scenario,
      options,
    );
    runs.push(run);
    onRun(run);
  });
  const queue = new PQueue({ concurrency: atOnce });
  const outcomes = await Promise.allSettled(tasks.map((task) => queue.add(task)));

  over.abort();
  await keeping;
  await insisting(() => machine.down());
  const strays = await straysIn(setting.dir, setting.disk);
  for (const { pid } of strays) kill(pid);
  const failure = outcomes.find(({ status }) => status === 'rejected');
  if (failure) throw failure.reason;
  return { runs, strays, user: { before, after: userFiles(setting) } };
}
