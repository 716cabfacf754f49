// npm run replay: does today's workflow replay the histories that the last release makes?
import { existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { program } from 'commander';
import { findTemporal } from '../../dist/local/server/temporal-binary.js';
import { installRelease, RELEASE_CACHE } from '../release.js';
import { BUNDLE, historyFiles, replay } from './check.js';
import { exportHistories } from './export.js';
import { compareRaces } from './races.js';
import { record } from './record.js';

const interrupted = new AbortController();
const { signal } = interrupted;
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

const remove = (dir) => rmSync(dir, { recursive: true, force: true });
const findServer = () => findTemporal({ env: process.env, onProgress: console.error });

async function exportAll(databases, histories) {
  const temporal = await findServer();
  const { saved, encrypted, unreadable } = await exportHistories({
    temporal,
    databases,
    histories,
    signal,
  });
  console.log(
    `Saved ${saved} histories. ` +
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

async function races(paths) {
  const files = historyFiles(paths.length > 0 ? paths : [path.join(RELEASE_CACHE, 'histories')]);
  const bundles = {
    release: path.join(installRelease(), 'dist/workflow-bundle.js'),
    today: BUNDLE,
  };
  let [all, differing] = [0, 0];
  for await (const { race, release, today } of compareRaces(files, bundles)) {
    signal.throwIfAborted();
    all += 1;
    if (release === today) continue;
    differing += 1;
    console.log(`${race}\n  release: ${release}\n  today:   ${today}`);
  }
  console.log(`${all - differing} of ${all} races end as in the release.`);
  if (differing > 0 || all === 0) process.exitCode = 1;
}

/** The histories are kept, so only the first call takes long. */
async function recordAndCheck(patterns, { again, crashRuns }) {
  const name = ['histories', ...patterns].join('-').replace(/[^\w-]/g, '_');
  const histories = path.join(RELEASE_CACHE, name);
  if (again || !existsSync(histories)) {
    const [databases, partial] = [`${histories}.databases`, `${histories}.partial`];
    for (const dir of [databases, partial]) remove(dir);
    await record({ temporal: await findServer(), databases, patterns, crashRuns, signal });
    await exportAll(databases, partial);
    for (const dir of [databases, histories]) remove(dir);
    renameSync(partial, histories);
  }
  console.log(`Replaying ${histories}`);
  await check([histories]);
}

program.name('npm run replay --');
program
  .command('release [patterns...]', { isDefault: true })
  .description("record the release's tests, or those that match, and its crash test; replay them")
  .option('--crash-runs <n>', 'runs in the crash test', '12')
  .option('--again', 'record although the cache has the histories')
  .action(recordAndCheck);
program
  .command('export <databases> <histories>')
  .description('turn a folder of Temporal databases into a folder of history files')
  .action(exportAll);
program
  .command('check <paths...>')
  .description('replay history files, or folders of them, and list those that fail')
  .option('--bundle <file>', 'the workflow, in the place of dist/workflow-bundle.js')
  .action(check);
program
  .command('races [paths...]')
  .description(
    "let two things end in one task of the release's histories, and compare the commands",
  )
  .action(races);

await program.parseAsync().catch((error) => {
  console.error(signal.aborted ? 'Interrupted.' : error.message);
  process.exit(signal.aborted ? 130 : 1);
});
