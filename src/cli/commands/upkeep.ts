// Commands about what all the runs together take: money and disk.
import type { Command } from 'commander';
import type { Collected, GcOptions } from '../../client/index.js';
import { confirmRemoval } from '../confirm.js';
import { command, EXIT, type Json, reporting, withClient } from '../define.js';
import { report, sanitized, say } from '../terminal.js';
import { collectedView, costView, diskView } from '../views/upkeep.js';

function confirm(planned: Collected): Promise<void> {
  say(collectedView(sanitized(planned)));
  return confirmRemoval('Remove that?', ['Nothing was removed.', 'To remove that, add --yes.']);
}

export function addUpkeepCommands(program: Command): void {
  command(program, 'cost', 'show what runs have cost')
    .option('--since <duration>', 'only the turns of the last 24h, 7d or the like')
    .action(
      reporting((quintet, { since }: { since?: string }) => quintet.cost({ since }), costView),
    );

  command(program, 'disk', 'show the disk space that Quintet uses').action(
    reporting((quintet) => quintet.disk(), diskView),
  );

  command(program, 'gc', "free ended runs' disk space; branches stay")
    .option('--older-than <duration>', 'only what has been unused for 7d or the like')
    .option('--records', 'also forget runs whose work has landed')
    .option('--dry-run', 'say what would go, and remove nothing')
    .option('-y, --yes', 'do not ask')
    .action(
      withClient(async (quintet, options: Json & GcOptions & { yes?: boolean }) => {
        const collected = await quintet.gc({
          ...options,
          confirm: options.yes ? undefined : confirm,
        });
        await report(options, collected, collectedView);
        if (collected.failed.length > 0) process.exitCode = EXIT.failed;
      }),
    );
}
