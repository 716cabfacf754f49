// The last release's CLI, on a test's home.
import path from 'node:path';
import { execa } from 'execa';
import { installRelease } from '../../scripts/release.js';
import type { RunStatus } from '../../src/client/index.js';
import type { Scenario, World } from '../support/world.js';

const EXIT_CODES = { done: 0, ended: 1, waiting: 3 };

export class Release {
  private readonly cli = path.join(installRelease(), 'bin/quintet.js');

  constructor(private readonly world: World) {}

  /** Runs a command, and gives its JSON. */
  async quintet<Output = RunStatus>(...args: string[]): Promise<Output> {
    const { env } = this.world;
    const options = { cwd: env.HOME, input: '', env, extendEnv: false, reject: false };
    const result = await execa(process.execPath, [this.cli, ...args, '--json'], options);
    const output = JSON.parse(result.stdout || '{}');
    // A status may have an `error` too, and then has an id.
    if (!Object.values(EXIT_CODES).includes(result.exitCode!) || (output.error && !output.id)) {
      throw new Error(`quintet ${args.join(' ')}: ${result.stdout} ${result.stderr}`);
    }
    return output;
  }

  async start(id: string, scenario: Scenario, command: string[]) {
    const { agent, repo, config, graph } = this.world.arrange({
      ...scenario,
      // A key that the release does not know.
      config: { ...scenario.config, sandbox: undefined },
    });
    const flags = ['--id', id, '--repo', repo, '--config', config, '--detach'];
    await this.quintet(...command, ...flags, ...(graph ? ['--graph', graph] : []));
    return { id, agent, repo };
  }
}

export type StartedRun = Awaited<ReturnType<Release['start']>>;
