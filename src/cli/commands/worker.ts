import { type Command, Option } from 'commander';
import type { WorkerOptions } from '../../worker/options.js';

/** A container is configured through its environment, so each option has a variable. */
const option = (flags: string, variable: string, description: string) =>
  new Option(flags, description).env(`QUINTET_${variable}`);

const count = (text: string) => (text ? Number(text) : undefined);
const list = (text: string, earlier: string[] = []) => [...earlier, ...text.split(/[\s,]+/)];

export function addWorkerCommand(program: Command): void {
  program
    .command('worker')
    .description('run a worker in the foreground, for the server in TEMPORAL_ADDRESS')
    .addOption(
      option('--turns <count>', 'TURNS', 'agents at work at once (default: 4)').argParser(count),
    )
    .addOption(
      option(
        '--checks <count>',
        'CHECKS',
        'checks, set-ups and hooks at once (default: 2)',
      ).argParser(count),
    )
    .addOption(
      option(
        '--runs <count>',
        'RUNS',
        'take no run while this many are at work (default: turns + checks)',
      ).argParser(count),
    )
    .addOption(
      option(
        '--repos <list>',
        'REPOS',
        'work only on these repositories; HOST/TEAM/* means all below',
      ).argParser(list),
    )
    .addOption(option('--health <ip:port>', 'HEALTH', 'serve /healthz and /readyz'))
    .addOption(option('--metrics <ip:port>', 'METRICS', 'serve /metrics for Prometheus'))
    .action(async (given: WorkerOptions) => {
      // A variable that is set but empty is one that is not set.
      const { turns, checks, runs, health, metrics } = Object.fromEntries(
        Object.entries(given).filter(([, value]) => value !== ''),
      ) as WorkerOptions;
      const repos = given.repos?.filter(Boolean);
      const { startWorker, untilSignalled } = await import('../../worker/index.js');
      const options = {
        turns,
        checks,
        runs,
        health,
        metrics,
        repos: repos?.length ? repos : undefined,
      };
      await untilSignalled(await startWorker(options));
    });
}
