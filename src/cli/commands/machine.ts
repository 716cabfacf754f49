// Commands about this machine and the repository, and about no one run.
import type { Command } from 'commander';
import type { Diagnosis, Quintet } from '../../client/index.js';
import { lines } from '../../domain/text.js';
import { command, EXIT, type Json, reporting, withClient } from '../define.js';
import { colour, hangingIndent, report } from '../terminal.js';
import { fields } from '../views/parts.js';
import { addWorkerCommand } from './worker.js';

const MARKS = { ok: colour.green('✓'), note: colour.yellow('!'), problem: colour.red('✗') };

const NO_LONGER = 'no longer start them at login';

function doctorView({ checks, unproved }: { checks: Diagnosis[]; unproved?: string[] }) {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  return lines(
    ...checks.map(({ name, level, detail }) =>
      hangingIndent(`${MARKS[level]} ${name.padEnd(width)}`, detail, width + 2),
    ),
    unproved
      ? unproved.length > 0 && colour.yellow(`\nNot proved: ${unproved.join(', ')}.`)
      : colour.dim('\nNo sign-in was tried. To spend a small turn on that: quintet doctor --live'),
  );
}

type Machine = Quintet['machine'];
type LoginOption = Json & { atLogin?: boolean };

/** A home that has nothing to do with logins has no such field. */
async function loginField(machine: Machine, { atLogin: wanted }: LoginOption) {
  const atLogin = await machine.atLogin(wanted);
  return atLogin.file || wanted !== undefined ? { atLogin } : {};
}

async function up(machine: Machine, options: LoginOption) {
  const login = await loginField(machine, options);
  return { ...(await machine.up()), ...login };
}

async function down(machine: Machine, { atLogin }: LoginOption) {
  // Commander makes it true when `--no-at-login` is not given.
  const login = await loginField(machine, { atLogin: atLogin ? undefined : false });
  return { ...(await machine.down()), ...login };
}

function upView({ address, uiUrl, serverPid, workerPid, atLogin }: Awaited<ReturnType<typeof up>>) {
  if (workerPid === null) {
    return `Temporal answers at ${address}. With a server of your own, start a worker with: quintet worker`;
  }
  const services = fields({
    Server: `${address} (pid ${serverPid})`,
    UI: uiUrl,
    Worker: `pid ${workerPid}`,
  });
  const login = atLogin?.file && `It starts at each login, by ${atLogin.file}`;
  return lines('Quintet is up.', services, login, ...(atLogin?.notes ?? []));
}

const downView = ({ stopped, atLogin }: Awaited<ReturnType<typeof down>>) =>
  lines(
    stopped.length > 0
      ? `Stopped the ${stopped.join(' and the ')}. \`quintet up\` continues every run.`
      : 'Nothing was running.',
    atLogin?.file && 'It starts again at your next login. To end that: quintet down --no-at-login',
    ...(atLogin?.notes ?? []),
  );

function initView({ file, setup, checks }: Awaited<ReturnType<Quintet['machine']['init']>>) {
  const found = (commands: string[]) => commands.join('\n') || 'none found';
  const written = fields({ 'Set-up': found(setup), Checks: found(checks.map(({ run }) => run)) });
  return lines(`Wrote ${file}`, written);
}

export function addMachineCommands(program: Command): void {
  command(program, 'up', 'start or repair the local server and worker')
    .option('--at-login', 'also start them at each login, with systemd or launchd')
    .option('--no-at-login', NO_LONGER)
    .action(reporting(({ machine }, options: LoginOption) => up(machine, options), upView));

  command(program, 'down', 'stop the server and worker; runs lose nothing')
    .option('--no-at-login', NO_LONGER)
    .action(reporting(({ machine }, options: LoginOption) => down(machine, options), downView));

  addWorkerCommand(program);

  command(program, 'init', 'write a quintet.yaml for this repository')
    .option('--repo <dir>', 'a folder in the repository (default: this one)')
    .action(reporting(({ machine }, { repo }: { repo?: string }) => machine.init(repo), initView));

  command(program, 'doctor', 'check that this machine has what a run needs')
    .option('--repo <dir>', 'a folder in the repository (default: this one)')
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option(
      '--live',
      'spend one small turn of each agent, to prove sign-in, shell, sandbox and hand-off',
    )
    .action(
      withClient(
        async (quintet, options: Json & { repo?: string; config?: string; live?: boolean }) => {
          const checks = await quintet.machine.doctor(options);
          const ok = checks.every(({ level }) => level !== 'problem');
          const unproved = checks.flatMap(({ name, level, live }) =>
            live && level !== 'ok' ? name : [],
          );
          await report(options, { ok, checks, ...(options.live && { unproved }) }, doctorView);
          if (!ok) process.exitCode = EXIT.failed;
        },
      ),
    );
}
