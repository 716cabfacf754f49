// What runs cost while they wait for a person, at a hundred and at a thousand.
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Quintet } from '../dist/client/index.js';
import { childrenOf, cpuSeconds, memoryMb } from './process-figures.js';
import { compare, env, ownHome, print, quintet, repo, sample, timed } from './setting.js';

const AT_ONCE = 6;
const IDLE_SECONDS = 30;

async function addRuns(home, count) {
  const client = new Quintet({ env: { ...env, ...home } });
  const toItsGate = async () => {
    const { id } = (await client.start({ task: 'Wait', repo })).status;
    const { state } = await client.wait(id);
    if (state !== 'waiting') throw new Error(`${id} is ${state}.`);
  };
  await new PQueue({ concurrency: AT_ONCE }).addAll(Array.from({ length: count }, () => toItsGate));
  await client.disconnect();
}

async function measure(home, total) {
  const { workerPid, serverPid } = quintet(['up'], home);
  const helpers = childrenOf(workerPid).map((pid, n) => [`worker's helper ${n + 1}`, pid]);
  const services = [['worker', workerPid], ...helpers, ['server', serverPid]];
  const before = services.map(([, pid]) => cpuSeconds(pid));
  await sleep(IDLE_SECONDS * 1000);
  for (const [index, [name, pid]] of services.entries()) {
    const busy = (100 * (cpuSeconds(pid) - before[index])) / IDLE_SECONDS;
    const { now, peak } = memoryMb(pid);
    console.log(`  the ${name}: ${now} MB (${peak} at its peak), ${busy.toFixed(1)}% of a core`);
  }
  const inbox = await sample(5, () => {
    const { length } = quintet(['inbox'], home);
    if (length !== total) throw new Error(`The inbox holds ${length} gates of ${total}.`);
  });
  return print(`\`inbox\` with ${total} gates`, inbox);
}

export function waiting() {
  return ownHome('waiting', async (home) => {
    quintet(['up'], home);
    const first = await timed(() => addRuns(home, 100));
    print('Taking 100 runs to their gates', [first]);
    const few = await measure(home, 100);
    const all = first + (await timed(() => addRuns(home, 900)));
    print('Taking 1000 runs to their gates', [all]);
    const many = await measure(home, 1000);
    compare('Ten times the runs, to start', all, first);
    compare('Ten times the runs, in `inbox`', many, few);

    const oldest = quintet(['inbox'], home).at(-1).runId;
    print('Approving the oldest', [await timed(() => quintet(['approve', oldest], home))]);
  });
}
