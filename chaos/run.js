// The crash test: npm run chaos -- --runs N --seed S. docs/crash-test.md gives its method.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { drive } from './drive.js';
import { driveLandings } from './landing/drive.js';
import { verdictsOnLanding } from './landing/promises.js';
import { reportOnLanding } from './landing/report.js';
import { verdictsOn } from './promises.js';
import { reportOf } from './report.js';
import { SABOTAGE } from './sabotage.js';
import { makeSetting } from './setting.js';

function count(text) {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 9999.');
  return Number(text);
}

const options = program
  .name('npm run chaos --')
  .option('--runs <n>', 'single runs, graphs and panels, in turn', count, 12)
  .option('--seed <s>', 'chooses the scenarios and the faults', '1')
  .option('--minutes <n>', 'start no run after this long', count)
  .option('--at-once <n>', 'runs under way at a time', count, 4)
  .option('--small-disk <dir>', 'a mount of at most 1 GB, to fill in the place of killing services')
  .option('--evidence <file>', 'save the evidence as JSON')
  .addOption(
    new Option('--break <what>', 'break a promise on purpose').choices(Object.keys(SABOTAGE)),
  )
  .addOption(
    new Option('--landing', 'follow up and land the runs, all at once').conflicts([
      'break',
      'smallDisk',
      'minutes',
      'atOnce',
    ]),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

const setting = await makeSetting(options).catch((error) => program.error(error.message));
const [take, judge, report] = options.landing
  ? [driveLandings, verdictsOnLanding, reportOnLanding]
  : [drive, verdictsOn, reportOf];
const evidence = await take(setting, {
  ...options,
  sabotage: SABOTAGE[options.break],
  signal: interrupted.signal,
  onRun: ({ workflows: [{ id, state }], faults }) =>
    console.error(`${id}: ${state} after ${faults.length} faults`),
});
const verdicts = judge(evidence);
console.log(report(evidence, verdicts));

const broken = verdicts.some(({ breaches }) => breaches.length > 0);
if (options.evidence) writeFileSync(options.evidence, JSON.stringify(evidence));
if (broken && !options.break) {
  writeFileSync(path.join(setting.dir, 'evidence.json'), JSON.stringify(evidence));
  console.error(`The evidence is kept in ${setting.dir}, and the home in ${setting.home}.`);
} else {
  setting.remove();
}
process.exitCode = broken ? 1 : 0;
