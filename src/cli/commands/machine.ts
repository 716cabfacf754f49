// Commands about this machine and the repository, and about no one run.
import type { Command } from 'commander';
import type { Diagnosis } from '../../client/index.js';
import { command, EXIT, type Json, withClient } from '../define.js';
import { colour, hanging, report } from '../terminal.js';
import { fields, lines } from '../views/parts.js';
import { addWorkerCommand } from './worker.js';

const MARKS = { ok: colour.green('✓'), note: colour.yellow('!'), problem: colour.red('✗') };

function doctorView({ checks }: { checks: Diagnosis[] }): string {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  return lines(
    ...checks.map(({ name, level, detail }) =>
      hanging(`${MARKS[level]} ${name.padEnd(width)}`, detail, width + 2),
    ),
  );
}

export function addMachineCommands(program: Command): void {
  command(
    program,
    'up',
    'start or repair the embedded server and worker; every run continues',
  ).action(
    withClient(async (quintet, options: Json) =>
      report(options, await quintet.machine.up(), ({ address, uiUrl, serverPid, workerPid }) =>
        workerPid === null
          ? `Temporal answers at ${address}. With a server of your own, start a worker with: quintet worker`
          : lines(
              'Quintet is up.',
              fields([
                ['Server', `${address} (pid ${serverPid})`],
                ['UI', uiUrl],
                ['Worker', `pid ${workerPid}`],
              ]),
            ),
      ),
    ),
  );

  command(program, 'down', 'stop them; runs stand still, and lose nothing').action(
    withClient(async (quintet, options: Json) =>
      report(options, await quintet.machine.down(), ({ stopped }) =>
        stopped.length > 0
          ? `Stopped the ${stopped.join(' and the ')}. \`quintet up\` continues every run.`
          : 'Nothing was running.',
      ),
    ),
  );

  addWorkerCommand(program);

  command(program, 'init', 'write a quintet.yaml with what is detected in this repository')
    .option('--repo <dir>', 'a folder in the repository (default: this one)')
    .action(
      withClient(async (quintet, options: Json & { repo?: string }) =>
        report(options, await quintet.machine.init(options.repo), ({ file, setup, checks }) =>
          lines(
            `Wrote ${file}`,
            fields([
              ['Set-up', setup.join('\n') || 'none found'],
              ['Checks', checks.map(({ run }) => run).join('\n') || 'none found'],
            ]),
          ),
        ),
      ),
    );

  command(program, 'doctor', 'look at everything that a run needs')
    .option('--repo <dir>', 'a folder in the repository (default: this one)')
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .action(
      withClient(async (quintet, options: Json & { repo?: string; config?: string }) => {
        const checks = await quintet.machine.doctor(options);
        const ok = checks.every(({ level }) => level !== 'problem');
        await report(options, { ok, checks }, doctorView);
        if (!ok) process.exitCode = EXIT.failed;
      }),
    );
}
