import { type Command, Option } from 'commander';
import type { WorkerOptions } from '../../worker/options.js';

const count = (given: string) => given && Number(given);
const list = (given: string, earlier: string[] = []) => [...earlier, ...given.split(/[\s,]+/)];

const OPTIONS: [flags: string, description: string, parse?: (given: string) => unknown][] = [
  ['--turns <count>', 'agents at work at once (default: 4)', count],
  ['--checks <count>', 'checks, set-ups and hooks at once (default: 2)', count],
  ['--runs <count>', 'take no run while this many are at work (default: turns + checks)', count],
  ['--repos <list>', 'work only on these repositories; HOST/TEAM/* means all below', list],
  ['--health <ip:port>', 'serve /healthz and /readyz'],
  ['--metrics <ip:port>', 'serve /metrics for Prometheus'],
];

export function addWorkerCommand(program: Command): void {
  const worker = program
    .command('worker')
    .description('run a worker for the server in TEMPORAL_ADDRESS');
  for (const [flags, description, parse] of OPTIONS) {
    const option = new Option(flags, description);
    if (parse) option.argParser(parse);
    // A container is configured through its environment, so each option has a variable.
    worker.addOption(option.env(`QUINTET_${option.name().toUpperCase()}`));
  }
  worker.action(async (given: WorkerOptions) => {
    // A variable that is set but empty is one that is not set.
    const set = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ''));
    const repos = given.repos?.filter(Boolean);
    (await import('../../worker/heap.js')).collectGarbageSooner();
    const { startWorker, untilSignalled } = await import('../../worker/index.js');
    await untilSignalled(await startWorker({ ...set, repos: repos?.length ? repos : undefined }));
  });
}
