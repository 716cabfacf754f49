// A run's stage: the folder through which its processes and the driver talk.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Quintet } from '../../dist/client/index.js';
import { strike } from './faults.js';
import { readJsonLines } from './json-lines.js';
import { insisting } from './patience.js';
import { writeFiles } from './setting.js';

const POLL_MS = 25;

export class Stage {
  #traps = {};
  #passes = {};

  /**
   * `agent` is the suite's program, and `scenario` is what it reads. `config` adds to `quintet.yaml`,
   * `env` to the environment of the run's shell, and `faults` to those of faults.js.
   */
  constructor(trial, { id = trial.id, agent, scenario = {}, config = {}, env, faults }) {
    const { setting } = trial;
    const { confined = false } = scenario;
    const dir = path.join(setting.dir, 'stages', id);
    Object.assign(this, { trial, id, dir, ownFaults: faults });
    this.env = { ...setting.env, ...env, CHAOS_RUN: dir };
    this.client = new Quintet({ env: this.env });
    const command = [process.execPath, agent, dir];
    writeFiles(dir, {
      'scenario.json': JSON.stringify(scenario),
      'quintet.yaml': JSON.stringify({
        agent: 'chaos',
        agents: { chaos: { type: 'command', command, sandbox: confined } },
        checks: [{ name: 'test', run: `check '${dir}'` }],
        sandbox: confined ? { write: [dir] } : { mode: 'off' },
        ...config,
        limits: { backoff: '100ms', freeDisk: '1MB', ...config.limits },
      }),
    });
    for (const name of ['traps', 'passed', 'sprung', 'alive']) mkdirSync(this.path(name));
    setting.gitIn(dir)('init', '--bare', '--template=', 'witness.git');
    trial.stages.push(this);
  }

  path(...names) {
    return path.join(this.dir, ...names);
  }

  /** The request for a run on this stage. */
  request(fields) {
    return { id: this.id, task: 'Add notes', config: this.path('quintet.yaml'), ...fields };
  }

  start(fields) {
    return insisting(() => this.client.start(this.request(fields)));
  }

  /** Each run of the check, from its own log. */
  checks() {
    return readJsonLines(this.path('checks.jsonl'));
  }

  /** Each start of the agent, from its own log. */
  calls() {
    const calls = new Map();
    for (const entry of readJsonLines(this.path('calls.jsonl'))) {
      calls.set(entry.call, { ...calls.get(entry.call), ...entry });
    }
    return [...calls.values()];
  }

  /** Does `work`, and meanwhile strikes at each trap that is sprung, and once `blind`ly. */
  async underFire({ traps, blind }, work) {
    const { sabotage } = this.trial;
    // Nothing else should be to blame for what a sabotage breaks.
    this.#arm(sabotage ? { [`${sabotage.moment}.1`]: 'worker' } : traps);
    const ended = new AbortController();
    const striking = this.#strikeUntil(ended.signal, sabotage ? undefined : blind);
    try {
      return await Promise.race([work(), striking]);
    } finally {
      ended.abort();
      await striking.finally(() => this.#arm({}));
    }
  }

  /** For a moment in the driver's own process. Returns the kind of fault, if there was one. */
  async pass(moment) {
    this.#passes[moment] = (this.#passes[moment] ?? 0) + 1;
    const fault = this.#traps[`${moment}.${this.#passes[moment]}`];
    return fault && this.#strike(fault, moment);
  }

  #arm(traps) {
    for (const folder of ['traps', 'passed', 'sprung']) {
      for (const name of readdirSync(this.path(folder))) rmSync(this.path(folder, name));
    }
    [this.#traps, this.#passes] = [traps, {}];
    writeFiles(this.path('traps'), Object.fromEntries(Object.keys(traps).map((it) => [it, ''])));
  }

  async #strike(fault, moment, place) {
    const { setting, sabotage, faults } = this.trial;
    await sabotage?.act?.(this);
    const kind = await strike(setting, fault, place, this.ownFaults);
    if (kind) faults.push({ kind, moment });
    return kind;
  }

  async #strikeUntil(ended, blind) {
    let blindAt = performance.now() + (blind?.afterMs ?? Infinity);
    for (; !ended.aborted; await sleep(POLL_MS)) {
      for (const name of readdirSync(this.path('sprung'))) {
        const [sprung, trap] = [this.path('sprung', name), this.path('traps', name)];
        const lock = readFileSync(sprung, 'utf8').trim();
        // A process of a killed worker may report a trap of an earlier phase.
        const fault = this.#traps[name];
        if (fault) await this.#strike(fault, path.parse(name).name, { trap, lock });
        for (const file of [sprung, trap]) rmSync(file, { force: true });
      }
      if (performance.now() > blindAt) {
        blindAt = Infinity;
        await this.#strike(blind.fault, 'blind');
      }
    }
  }
}
