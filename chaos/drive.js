// Takes one suite through trials until it has had its faults, and returns the evidence.
import { setTimeout as sleep } from 'node:timers/promises';
import { Quintet } from '../dist/client/index.js';
import { dice } from './harness/dice.js';
import { insisting } from './harness/patience.js';
import { kill, straysIn } from './harness/processes.js';
import { makeSetting } from './harness/setting.js';

/** A trial that takes longer counts as lost. */
const TRIAL_PATIENCE_MS = 10 * 60_000;
const MOST_LOST_TRIALS = 3;
const USUAL_FAULTS_IN_A_TRIAL = 15;

/** Runs `quintet up` over and over, as a command that follows a run does. It is the only repair. */
async function keepUp(machine, over) {
  for (; !over.aborted; await sleep(200)) await machine.up().catch(() => {});
}

async function play(suite, trial) {
  const { id, faults, stages, setting } = trial;
  try {
    const evidence = await suite.play(trial);
    const folders = stages.flatMap((stage) => [
      stage.dir,
      setting.client.machine.home.run(stage.id),
    ]);
    const calls = stages.flatMap((stage) => stage.calls());
    return { id, faults, calls, ...evidence, strays: await straysIn(...folders) };
  } catch (error) {
    return { id, faults, lost: error.stack ?? String(error) };
  }
}

/** When `signal` aborts, no trial is started, and those under way count as lost. */
export async function drive(name, suite, options) {
  const { faults: wanted, seed, first, sabotage, signal, onTrial } = options;
  const setting = await makeSetting(options);
  const { machine } = new Quintet({ env: setting.env });
  const over = new AbortController();
  const keeping = keepUp(machine, over.signal);
  const [begun, trials] = [[], []];
  const goesOn = () =>
    !signal.aborted &&
    begun.flatMap(({ faults }) => faults).length < wanted &&
    trials.filter(({ lost }) => lost).length < MOST_LOST_TRIALS;

  async function lane(shared) {
    while (goesOn()) {
      const number = first + begun.length;
      const patience = new AbortController();
      const timer = setTimeout(() => patience.abort(), TRIAL_PATIENCE_MS);
      const trial = {
        id: `${name}-${number}`,
        number,
        die: dice(`${seed}/${name}/${number}`),
        signal: AbortSignal.any([signal, patience.signal]),
        setting,
        shared,
        sabotage,
        stages: [],
        faults: [],
      };
      begun.push(trial);
      trials.push(await play(suite, trial));
      clearTimeout(timer);
      onTrial(trials.at(-1));
      if (sabotage) return;
    }
  }

  const atOnce = suite.alone ? 1 : options.atOnce;
  const lanes = sabotage ? 1 : Math.min(atOnce, Math.ceil(wanted / USUAL_FAULTS_IN_A_TRIAL));
  let shared;
  try {
    shared = await suite.open?.(setting);
    await Promise.all(Array.from({ length: lanes }, () => lane(shared)));
  } catch (error) {
    trials.push({ id: name, faults: [], lost: error.stack });
  }
  over.abort();
  await Promise.all([keeping, shared?.close?.()]);
  await insisting(() => machine.down());
  const strays = await straysIn(setting.dir, setting.disk);
  for (const { pid } of strays) kill(pid);
  return { setting, evidence: { trials, strays } };
}
