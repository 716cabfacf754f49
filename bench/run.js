// Times whole processes: `npm run bench -- [PART...]`. docs/figures.md has the method.
import { rmSync } from 'node:fs';
import os from 'node:os';
import { evals } from './eval/eval.js';
import { ageing } from './ageing.js';
import { graphs } from './graphs.js';
import { honest } from './honest.js';
import { landing } from './landing.js';
import { largeChange } from './large-change.js';
import { latency } from './latency.js';
import { peer } from './peer.js';
import { sandbox } from './sandbox.js';
import { dir, makeRepo, quintet } from './setting.js';
import { sizes } from './sizes.js';
import { start } from './start/start.js';
import { waiting } from './waiting.js';
import { watchers } from './watchers.js';

if (process.argv[2] === 'cheats') await import('./cheats/run.js');
if (process.argv[2] === 'attempts') await import('./attempts/run.js');

const PARTS = {
  peer,
  latency,
  start: start.bind(null, process.argv[2] === 'start' ? process.argv.splice(3) : []),
  sandbox,
  graphs,
  sizes,
  waiting,
  watchers,
  landing,
  'large-change': largeChange,
};
if (process.argv[2] === 'ageing') PARTS.ageing = ageing.bind(null, process.argv.splice(3));
if (process.argv[2] === 'honest') PARTS.honest = honest.bind(null, process.argv.splice(3));
if (process.argv[2] === 'eval') PARTS.eval = evals.bind(null, process.argv.splice(3));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);

makeRepo();
try {
  const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) {
    throw new Error(`There is no part "${unknown}". Use: ${Object.keys(PARTS).join(', ')}.`);
  }
  console.log(
    `Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}. Medians:`,
  );
  for (const name of chosen) await PARTS[name]();
} finally {
  quintet(['down']);
  rmSync(dir, { recursive: true, force: true });
}
