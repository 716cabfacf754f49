// One run and twenty at once, beside a shell script and Sandcastle. docs/figures.md has the method.
import path from 'node:path';
import { execa } from 'execa';
import { CLI, dir, env, here, print, quintet, repo, timed } from './setting.js';

const SAMPLES = 11;
const CROWD = 20;
const CROWDS = 7;

const start = (file, args) =>
  execa(file, args, { cwd: repo, env, extendEnv: false, reject: false });
let count = 0;
const CONTENDERS = {
  Quintet: () => start(process.execPath, [CLI, 'run', 'Add a file', '--yes', '--json']),
  Sandcastle: () =>
    start(process.execPath, [here('sandcastle.js'), here('agent.sh'), `castle/${++count}`]),
  'A shell script': () =>
    start(here('plain.sh'), [here('agent.sh'), path.join(dir, `plain-${++count}`)]),
};

/** Interleaved, so that a busy moment weighs on all alike. Returns the medians. */
async function race(label, contenders, samples, atOnce) {
  const results = Object.entries(contenders).map(([name, run]) => ({
    name,
    run,
    times: [],
    good: 0,
  }));
  for (let sample = 0; sample < samples; sample++) {
    for (const result of results) {
      const seconds = await timed(async () => {
        const ends = await Promise.all(Array.from({ length: atOnce }, result.run));
        result.good += ends.filter(({ exitCode }) => exitCode === 0).length;
      });
      result.times.push(seconds);
    }
  }
  return results.map(({ name, times, good }) =>
    print(`${label}: ${name} (${good} of ${samples * atOnce} succeeded)`, times),
  );
}

export async function peer() {
  const { id } = quintet(['run', 'Warm up', '--yes']);
  await CONTENDERS.Sandcastle();
  const ratio = ([ours, theirs], to) => console.log(`  ${(ours / theirs).toFixed(2)} times ${to}`);

  ratio(await race('One run', CONTENDERS, SAMPLES, 1), "Sandcastle's");
  ratio(await race(`${CROWD} at once`, CONTENDERS, CROWDS, CROWD), "Sandcastle's");
  const starts = {
    status: () => start(process.execPath, [CLI, 'status', id]),
    'node -e 0': () => start(process.execPath, ['-e', '0']),
  };
  ratio(await race('A command', starts, SAMPLES, 1), "node's own start");
}
