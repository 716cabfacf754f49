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

const OUTPUT_IN_ERROR = 300;

/** `source` and `action` are for the log. The result is safe for the history. */
export type CommandRunner = <Result extends CommandResult>(
  how: { source: string; action: string; checkout: Checkout; dir?: string; sharing?: Sharing },
  start: (context: CommandContext) => Promise<Result>,
) => Promise<Result>;

/** `folders` are those that the commands write to. */
export function commandRunner(
  { capacity, supervisor }: Pick<Dependencies, 'capacity' | 'supervisor'>,
  run: ToolDeps & RunEnvironment & { output: RunOutput; signal: AbortSignal },
  folders: string[],
): CommandRunner {
  const { output, signal } = run;
  return async ({ source, action, checkout, dir = '.', sharing = 'shared' }, start) => {
    const log = output.log(source);
    const wanted = sharing === 'shared' ? "a place among the host's checks" : 'other checks to end';
    const free = await output.waitingFor(wanted, capacity.take('checks', signal, sharing));
    try {
      output.announce(log, action);
      const env = environmentIn(run, checkout, dir);
      const result = run.redacted(await start({ supervisor, env, signal, onOutput: log.output }));
      if (result.exitCode === 0) return result;
      // A failure on a full disk is no verdict on the change, nor on the base.
      const said = oneLine(result.output.slice(-OUTPUT_IN_ERROR), OUTPUT_IN_ERROR);
      const full = fullDisk(folders, `${action} failed${said && `: ${said}`}`);
      if (full) throw full;
      return result;
    } finally {
      free();
      log.flush();
    }
  };
}
