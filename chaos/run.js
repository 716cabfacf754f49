// The crash test: npm run chaos -- --faults N. docs/crash-test.md gives its method.
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import PQueue from 'p-queue';
import { drive } from './drive.js';
import { whyNotToFill } from './harness/setting.js';
import { reportOf } from './report.js';
import { SUITES } from './suites/index.js';
import { verdictsOn } from './verdicts.js';

function count(text) {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from 1 to 99999.');
}

const SABOTAGE = new Map(
  Object.entries(SUITES).flatMap(([suite, { sabotage }]) =>
    Object.entries(sabotage).map(([name, how]) => [name, { suite, ...how }]),
  ),
);

const options = program
  .name('npm run chaos --')
  .option('--faults <n>', 'go on until there have been this many, shared evenly', count, 100)
  .addOption(new Option('--suite <names...>', 'only these').choices(Object.keys(SUITES)))
  .option('--seed <s>', 'chooses the scenarios and the faults', '1')
  .option('--first <n>', "the number of each suite's first trial, to repeat one", count, 1)
  .option('--homes <n>', 'suites under way at a time', count, os.availableParallelism() * 2)
  .option('--at-once <n>', 'trials under way at a time in a home', count, 2)
  .option('--evidence <file>', 'save the evidence as JSON')
  .addOption(
    new Option('--small-disk <dir>', 'a mount of at most 1 GB, to fill').conflicts('suite'),
  )
  .addOption(
    new Option('--break <what>', 'break a promise on purpose, in one trial')
      .choices([...SABOTAGE.keys()])
      .conflicts(['suite', 'smallDisk']),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const sabotage = SABOTAGE.get(options.break);
const only = options.smallDisk ? 'runs' : sabotage?.suite;
const names = only ? [only] : [...new Set(options.suite ?? Object.keys(SUITES))];

for (const name of names) {
  const lacking = await SUITES[name].lacks?.();
  if (lacking) program.error(`The suite ${name} needs ${lacking}. --suite chooses others.`);
}
const refusal = options.smallDisk && whyNotToFill(options.smallDisk);
if (refusal) program.error(refusal);

const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

async function test(name) {
  const suite = SUITES[name];
  const { setting, evidence } = await drive(name, suite, {
    ...options,
    faults: Math.ceil(options.faults / names.length),
    sabotage,
    signal: interrupted.signal,
    onTrial: ({ id, faults, lost }) =>
      console.error(`${id}: ${faults.length} faults${lost ? `. ${lost.split('\n')[0]}` : ''}`),
  });
  const verdicts = verdictsOn(suite, evidence);
  const isBroken = verdicts.some(({ breaches }) => breaches.length > 0);
  if (isBroken && !sabotage) {
    writeFileSync(path.join(setting.dir, 'evidence.json'), JSON.stringify(evidence));
    console.error(`${name}: the evidence is in ${setting.dir}, and the home in ${setting.home}.`);
  } else {
    setting.remove();
  }
  return { name, suite, evidence, verdicts, isBroken };
}

const queue = new PQueue({ concurrency: options.homes });
const results = await queue.addAll(names.map((name) => () => test(name)));
console.log(reportOf(results));
console.log(`\nIt took ${(performance.now() / 60_000).toFixed(1)} minutes.`);

if (options.evidence) {
  const all = Object.fromEntries(results.map(({ name, evidence }) => [name, evidence]));
  writeFileSync(options.evidence, JSON.stringify(all));
}
process.exitCode = interrupted.signal.aborted || results.some((it) => it.isBroken) ? 1 : 0;
