// Twenty independent runs through a landing queue, beside twenty runs of their check.
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { dir, env, here, makeRepo, quintet, sample, sh, timed } from './setting.js';

const RUNS = 20;
const CHECK_SECONDS = '2';
const CHECK = 'sleep "${BENCH_CHECK:-0}"';

const turnsOf = (id) =>
  readdirSync(path.join(env.QUINTET_HOME, 'runs', id, 'turns')).filter((name) =>
    name.endsWith('.md'),
  ).length;

export async function landing() {
  const repo = path.join(dir, 'landing');
  const config = path.join(dir, 'landing.yaml');
  const git = (...args) => sh('git', ['-C', repo, ...args]).trim();
  makeRepo(repo);
  const agents = { instant: { type: 'command', command: [here('agent.sh')] } };
  writeFileSync(
    config,
    JSON.stringify({ agent: 'instant', agents, checks: [{ name: 'test', run: CHECK }] }),
  );
  const ids = Array.from({ length: RUNS }, (_, index) => `landing-${index}`);
  for (const id of ids) {
    quintet(['run', 'Add a file', '--yes', '--id', id, '--repo', repo, '--config', config], {
      BENCH_FILE: id,
    });
  }
  // So that the first needs a rebase and a baseline too.
  writeFileSync(path.join(repo, 'other.txt'), 'Other\n');
  git('add', '--all');
  git('commit', '--message=Other');

  const slow = { BENCH_CHECK: CHECK_SECONDS };
  const alone = (await sample(RUNS, () => sh('sh', ['-c', CHECK], slow))).reduce((a, b) => a + b);
  const landed = await timed(() => quintet(['land', ...ids], slow));
  const turns = ids.reduce((sum, id) => sum + turnsOf(id) - 4, 0);
  const commits = Number(git('rev-list', '--count', 'HEAD')) - 2;
  console.log(`${RUNS} checks of ${CHECK_SECONDS} s: ${alone.toFixed(1)} s`);
  console.log(
    `${commits} runs landed, with ${turns} turns: ${landed.toFixed(1)} s, ${(landed / alone).toFixed(2)} times as long`,
  );

  let more;
  const took = await timed(
    () => (more = quintet(['follow-up', ids.at(-1), 'More'], { BENCH_FILE: 'more' })),
  );
  console.log(`A small follow-up: ${turnsOf(more.id)} turns, ${took.toFixed(1)} s`);
}
