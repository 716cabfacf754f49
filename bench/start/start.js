// How soon a run starts and ends in a project with dependencies: `start [PROJECT [COMMIT]] [TOOL...]`.
// PROJECT is a repository with a package-lock.json. docs/figures.md has the method.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import pWaitFor from 'p-wait-for';
import which from 'which';
import { isLeftover } from '../../dist/store/removal.js';
import { CLI, dir, env as usual, here, print, quintet, repo, timed } from '../setting.js';
import { PROJECTS } from './projects.js';

const SAMPLES = 5;
/** Sandcastle's runs take longer. */
const PEER_SAMPLES = 3;
/** What it takes to reach npm's registry from some networks. */
const FOR_THE_NETWORK = /^((https?|no)_proxy|npm_config_registry|node_extra_ca_certs)$/i;

const firstTurn = path.join(dir, 'first-turn');
const usualConfig = path.join(repo, 'quintet.yaml');
const withoutReuse = path.join(dir, 'without-reuse.yaml');
let branches = 0;

async function projectFor(tool, [source, commit = 'HEAD']) {
  const root = path.join(dir, `with-${tool}`);
  const programs = path.dirname(which.sync(tool));
  const env = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => FOR_THE_NETWORK.test(name)),
    ),
    ...usual,
    PATH: `${usual.PATH}:${programs}`,
    BENCH_FIRST_TURN: firstTurn,
    npm_config_update_notifier: 'false',
  };
  const run = (file, args, cwd = root) =>
    execa(file, args, { cwd, env, extendEnv: false, input: '' });
  const sh = (command, cwd) => run('sh', ['-c', command], cwd);
  const { given, make } = PROJECTS[tool];
  mkdirSync(root);
  await run('git', given ? ['clone', path.resolve(source), '.'] : ['init']);
  if (given) await run('git', ['checkout', '-B', 'bench', commit]);
  await make?.({ sh, root, env });
  await sh('git add --all && git commit --allow-empty --message=Start');
  return { root, run, sh };
}

async function wholeRun({ run }, config = usualConfig) {
  const began = Date.now();
  const args = ['run', 'Add a file', '--yes', '--json', '--config', config];
  const { id, result } = JSON.parse((await run(process.execPath, [CLI, ...args])).stdout);
  const whole = (Date.now() - began) / 1000;
  if (!result.verified) throw new Error(`The run ${id} was not verified.`);
  // The worker deletes the verify checkout's packages afterwards, which must not slow the next contender.
  await pWaitFor(() => !readdirSync(path.join(usual.QUINTET_HOME, 'caches')).some(isLeftover));
  return { id, whole, first: (statSync(firstTurn).mtimeMs - began) / 1000 };
}

async function measure(tool, given) {
  const { install, folder } = PROJECTS[tool];
  const project = await projectFor(tool, given);
  const { root, run, sh } = project;
  const sandcastle = (...setup) =>
    timed(() =>
      run(process.execPath, [
        here('sandcastle.js'),
        here('agent.sh'),
        `castle/${++branches}`,
        ...setup,
      ]),
    );
  await sh(install);
  const cold = await wholeRun(project);
  // Without reuse, two more caches have to be filled, which takes too long from npm's registry.
  const isLocal = folder && !PROJECTS[tool].given;
  if (isLocal) await wholeRun(project, withoutReuse);

  const times = { install: [], runs: [], off: [], installing: [], copying: [] };
  // In turns, so that a busy moment falls on all alike.
  while (times.runs.length < SAMPLES) {
    if (folder) rmSync(path.join(root, folder), { recursive: true });
    times.install.push(await timed(() => sh(install)));
    times.runs.push(await wholeRun(project));
    if (isLocal) times.off.push((await wholeRun(project, withoutReuse)).whole);
    if (times.runs.length > PEER_SAMPLES) continue;
    times.installing.push(await sandcastle('install', install));
    if (folder) times.copying.push(await sandcastle('copy', folder));
  }

  const log = path.join(usual.QUINTET_HOME, 'runs', times.runs.at(-1).id, 'log.jsonl');
  const reused = readFileSync(log, 'utf8').match(/Reused .*?files/)?.[0] ?? 'nothing is copied';
  console.log(`${tool}: ${reused}`);
  const warm = print(`  One warm \`${install}\``, times.install);
  print('  The first run, with empty caches: its first turn', [cold.first]);
  print('  The first run: all of it', [cold.whole]);
  print(
    '  A later run: its first turn',
    times.runs.map(({ first }) => first),
  );
  const whole = print(
    '  A later run: all of it',
    times.runs.map((each) => each.whole),
  );
  if (isLocal) print('  The same with `reuseSetup: false`', times.off);
  print('  Sandcastle, which installs', times.installing);
  if (folder) print(`  Sandcastle, which copies ${folder}`, times.copying);
  console.log(`  A later run takes ${(whole / warm).toFixed(2)} times one warm install`);
}

export async function start(args) {
  const named = args.filter((arg) => Object.hasOwn(PROJECTS, arg));
  const given = args.filter((arg) => !named.includes(arg));
  const config = JSON.parse(readFileSync(usualConfig, 'utf8'));
  writeFileSync(withoutReuse, JSON.stringify({ ...config, reuseSetup: false }));
  const bare = () => timed(() => quintet(['run', 'Add a file', '--yes']));
  // The services start, and their code warms up.
  for (let left = 3; left > 0; left--) await bare();
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await bare());
  print('A run with no dependencies', samples);

  for (const tool of named.length > 0 ? named : Object.keys(PROJECTS)) {
    if (!which.sync(tool, { nothrow: true })) {
      console.log(`${tool}: left out, as it is not on PATH`);
    } else if (PROJECTS[tool].given && given.length === 0) {
      console.log(`${tool}: left out, for want of a PROJECT`);
    } else await measure(tool, given);
  }
}
