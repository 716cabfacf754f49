// How a lead's time and history grow with its sub-issues.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { dir, env, print, quintet, sample, sh } from './setting.js';

/** Runs a graph of independent sub-issues, and returns its median time and the size of its lead's history. */
async function graph(size, devs, extra) {
  const file = path.join(dir, 'graph.json');
  const subIssues = Array.from({ length: size }, (_, n) => ({
    key: `k${n}`,
    title: 'Add a file',
    owns: [`k${n}.txt`],
  }));
  writeFileSync(file, JSON.stringify({ title: 'Add files', subIssues }));
  let id;
  const samples = await sample(
    3,
    () => ({ id } = quintet(['run', '--yes', '--graph', file, '--devs', `${devs}`], extra)),
  );
  const describe = [
    'workflow',
    'describe',
    '--address',
    quintet(['up']).address,
    '--workflow-id',
    id,
    '--output',
    'json',
  ];
  const { historyLength, historySizeBytes } = JSON.parse(
    sh(env.QUINTET_TEMPORAL_BIN, describe),
  ).workflowExecutionInfo;
  const seconds = print(
    `${size} at --devs ${devs}, ${extra ? 'with 2 s turns' : 'instant'}`,
    samples,
  );
  return { seconds, history: `${historyLength} events, ${(historySizeBytes / 1e6).toFixed(1)} MB` };
}

export async function graphs() {
  const slow = { BENCH_SLEEP: '2' };
  const [one, eight] = [await graph(1, 8, slow), await graph(8, 8, slow)];
  console.log(`  8 sub-issues take ${(eight.seconds / one.seconds).toFixed(1)} times as long as 1`);
  const [ten, hundred] = [await graph(10, 4), await graph(100, 4)];
  console.log(
    `  100 take ${(hundred.seconds / ten.seconds).toFixed(1)} times as long as 10; the lead's history: ${hundred.history}`,
  );
}
