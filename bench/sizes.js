// How time and memory grow with the files of a repository, the lines of a diff and the size of a log.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Quintet } from '../dist/client/index.js';
import { Repository } from '../dist/git/repository.js';
import { WorkCheckout } from '../dist/git/checkout/work-checkout.js';
import { checkoutPlace } from '../dist/store/checkout-place.js';
import { Home } from '../dist/store/home.js';
import { memoryMb } from './process-figures.js';
import {
  CLI,
  compare,
  dir,
  env,
  here,
  makeRepo,
  ownHome,
  print,
  quintet,
  sample,
  timed,
} from './setting.js';

const run = (args, extra) => quintet(['run', 'Add a file', '--yes', ...args], extra);

/** Runs a command whose output is large, and returns its peak memory in MB. */
function unread(args, extra) {
  const peak = path.join(dir, 'peak');
  execFileSync(process.execPath, ['--require', here('peak-memory.cjs'), CLI, ...args], {
    env: { ...env, ...extra, BENCH_PEAK: peak },
    stdio: 'ignore',
  });
  return readFileSync(peak, 'utf8');
}

/** A checkpoint with one changed file, beside `git status`. */
async function checkpoints(id, root, count) {
  const client = new Quintet({ env });
  const { spec, status } = await client.show(id);
  await client.disconnect();
  const place = checkoutPlace(Home.from(env), spec, 'work', env);
  const work = () => new WorkCheckout(place, new Repository(spec.repo, env), spec);
  const gitStatus = () => execFileSync('git', ['status', '--porcelain'], { cwd: root, env });
  const [ours, gits] = [[], []];
  while (ours.length < 11) {
    for (const tree of [root, status.worktree]) {
      appendFileSync(path.join(tree, 'd0/f0.txt'), 'More\n');
    }
    ours.push(await timed(() => work().checkpoint('Edits')));
    gits.push(await timed(gitStatus));
  }
  const ratio = print(`A checkpoint of ${count} files`, ours) / print('  `git status`', gits);
  console.log(`  ${ratio.toFixed(2)} times \`git status\``);
}

async function withFiles(count) {
  const root = path.join(dir, `files-${count}`);
  const file = (_, n) => [`d${n % 200}/f${n}.txt`, `Line of file ${n}\n`.repeat(40)];
  makeRepo(root, Object.fromEntries(Array.from({ length: count }, file)));
  let id;
  const seconds = print(
    `A run in ${count} files`,
    await sample(3, () => ({ id } = run(['--repo', root]))),
  );
  await checkpoints(id, root, count);
  return seconds;
}

async function withDiff(lines) {
  let id;
  const running = await sample(3, () => ({ id } = run([], { BENCH_LINES: `${lines}` })));
  return [
    print(`A run that adds ${lines} lines`, running),
    print('  `diff`', await sample(3, () => unread(['diff', id]))),
  ];
}

/** One command may log 20 MB, so each 10 MB comes from a check of its own, at the base and after. */
function withLog(megabytes) {
  return ownHome(`log-${megabytes}`, async (home) => {
    const config = path.join(dir, 'loud.yaml');
    const loud = (_, n) => ({
      name: `c${n}`,
      run: `yes 'A line of output that a check prints' | head -c 10000000`,
    });
    const quiet = JSON.parse(readFileSync(path.join(dir, 'repo/quintet.yaml'), 'utf8'));
    writeFileSync(
      config,
      JSON.stringify({ ...quiet, checks: Array.from({ length: megabytes / 20 }, loud) }),
    );
    run([], home);
    let id;
    let peak;
    const running = await timed(() => ({ id } = run(['--config', config], home)));
    const { size } = statSync(path.join(home.QUINTET_HOME, 'runs', id, 'log.jsonl'));
    const times = [
      print(`A run that logs ${Math.round(size / 1e6)} MB`, [running]),
      print('  `logs`', await sample(3, () => (peak = unread(['logs', id], home)))),
    ];
    const worker = memoryMb(quintet(['up'], home).workerPid).peak;
    console.log(`  at their peaks, the worker took ${worker} MB and \`logs\` ${peak} MB`);
    return times;
  });
}

async function tenfold(command, measure, size) {
  const [small, large] = [await measure(size), await measure(size * 10)];
  compare('Ten times that, in a run', large[0], small[0]);
  compare(`Ten times that, in \`${command}\``, large[1], small[1]);
}

export async function sizes() {
  run([]);
  const few = await withFiles(2000);
  compare('Ten times the files, in a run', await withFiles(20_000), few);
  await tenfold('diff', withDiff, 100_000);
  await tenfold('logs', withLog, 20);
}
