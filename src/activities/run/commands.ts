// Runs a set-up, a check or a hook in one of the host's places, with its output logged.
import { oneLine } from '../../domain/text.js';
import type { CommandResult } from '../../domain/verdicts/check.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import type { CommandContext } from '../../processes/run-command.js';
import { environmentIn, type ToolDeps } from '../checkouts/tools.js';
import type { Dependencies } from '../dependencies.js';
import type { Sharing } from '../host/capacity.js';
import { fullDisk } from '../host/disk.js';
import type { RunEnvironment } from './environment.js';
import type { RunOutput } from './output.js';
import { explainDenials } from '../../domain/sandbox/denial.js';
import { type CommandKind, PORT_VARIABLE } from '../../domain/sandbox/sandbox.js';
import { opened } from '../../processes/confine.js';
import type { RunSandbox } from '../sandbox/run-sandbox.js';
import type { Services } from '../sandbox/services.js';
import { NoSandboxError } from '../../domain/sandbox/errors.js';

const OUTPUT_IN_ERROR = 300;

interface How {
  /** For the log, as `action` is. */
  source: string;
  action: string;
  checkout: Checkout;
  dir?: string;
  sharing?: Sharing;
  /** Which policy confines it. Default: that of checks. `signing` runs nothing of the checkout's. */
  kind?: CommandKind | 'signing';
}

interface Run extends ToolDeps, RunEnvironment {
  output: RunOutput;
  signal: AbortSignal;
  sandbox: RunSandbox;
  services: Services;
}

/** The result is safe for the history. */
export type CommandRunner = <Result extends CommandResult>(
  how: How,
  start: (context: CommandContext) => Promise<Result>,
) => Promise<Result>;

async function surroundingsOf(run: Run, { checkout, dir = '.', kind = 'checks' }: How) {
  const env = environmentIn(run, checkout, dir);
  if (kind === 'signing') return { env };
  const { variables, confine } = await run.sandbox.forCommand(kind, checkout);
  const ports = kind === 'setup' ? [] : await run.services.ensureUp();
  return {
    env: { ...env, ...variables, [PORT_VARIABLE]: String(await run.services.port()) },
    confine: confine && opened(confine, { ports }),
  };
}

/** `folders` are those that the commands write to. */
export function commandRunner(
  { capacity, supervisor }: Pick<Dependencies, 'capacity' | 'supervisor'>,
  run: Run,
  folders: string[],
): CommandRunner {
  const { output, signal } = run;
  return async (how, start) => {
    const { source, action, sharing = 'shared' } = how;
    const log = output.log(source);
    const wanted = sharing === 'shared' ? "a place among the host's checks" : 'other checks to end';
    const free = await output.waitingFor(wanted, capacity.take('checks', signal, sharing));
    try {
      const attempt = async () => {
        const surroundings = await surroundingsOf(run, how);
        output.announce(log, action);
        return start({ supervisor, signal, onOutput: log.output, ...surroundings });
      };
      const ran = await attempt().catch((error: unknown) => {
        if (!(error instanceof NoSandboxError)) throw error;
        run.sandbox.doWithout(error);
        return attempt();
      });
      const result = run.redacted(ran);
      const denied = explainDenials(result.denials);
      if (denied) log.write('text', denied);
      if (result.exitCode === 0) return result;
      // A failure on a full disk is no verdict on the change, nor on the base.
      const said = oneLine(result.output.slice(-OUTPUT_IN_ERROR), OUTPUT_IN_ERROR);
      const full = fullDisk(folders, `${action} failed${said && `: ${said}`}`);
      if (full) throw full;
      if (!denied) return result;
      return { ...result, output: `${result.output.trimEnd()}\n${denied}\n` };
    } finally {
      free();
      log.flush();
    }
  };
}
