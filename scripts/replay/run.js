// npm run replay: does today's workflow replay the histories that the last release makes?
import { program } from 'commander';
import { findTemporal } from '../../dist/local/temporal-binary.js';
import { historyFiles, replay } from './check.js';
import { exportHistories } from './export.js';

const interrupted = new AbortController();
const { signal } = interrupted;
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

async function exportAll(databases, histories) {
  const temporal = await findTemporal({ env: process.env, onProgress: console.error });
  const { saved, encrypted, unreadable } = await exportHistories({
    temporal,
    databases,
    histories,
    signal,
  });
  console.log(
    `Saved ${saved} histories in ${histories}. ` +
      `Skipped ${encrypted} encrypted ones and ${unreadable.length} unreadable databases.`,
  );
}

async function check(paths, { bundle } = {}) {
  const files = historyFiles(paths);
  if (files.length === 0) throw new Error(`There is no history in ${paths.join(', ')}.`);
  let failed = 0;
  for await (const { file, error } of replay(files, bundle)) {
    signal.throwIfAborted();
    if (!error) continue;
    failed += 1;
    console.log(`${file}: ${error.message.replace(/\s+/g, ' ')}`);
  }
  console.log(`${files.length - failed} of ${files.length} histories replay.`);
  if (failed > 0) process.exitCode = 1;
}

program.name('npm run replay --');
program
  .command('export <databases> <histories>')
  .description('turn a folder of Temporal databases into a folder of history files')
  .action(exportAll);
program
  .command('check <paths...>')
  .description('replay history files, or folders of them, and list those that fail')
  .option('--bundle <file>', 'the workflow, in the place of dist/workflow-bundle.js')
  .action(check);

await program.parseAsync().catch((error) => {
  console.error(signal.aborted ? 'Interrupted.' : error.message);
  process.exit(signal.aborted ? 130 : 1);
});
