import { createWriteStream, rmSync } from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import type { RunRequest } from '../../src/client/index.js';
import type { Environment } from '../../src/domain/environment.js';
import { choosePorts } from '../../src/local/server/ports.js';
import { makeRepo } from './repo.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from './scratch.js';
import { CLI, type Scenario, World } from './world.js';

/** Linux shares the cores by session. In Jest's, a whole cluster would get as much as one agent. */
const OWN_SESSION = { detached: true };

/** Not from `listen(0)`: the system may give such a port to another program before it is used. */
export async function twoFreePorts(): Promise<[number, number]> {
  const { grpc, ui } = await choosePorts(undefined);
  return [grpc, ui];
}

/** A bare repository with these files on `main`, and a way to ask git about it. */
export function makeRemote(files?: Record<string, string>) {
  const dir = path.join(scratchDir(), 'remote.git');
  const options = { env: scratchEnv(), extendEnv: false };
  execaSync('git', ['clone', '--quiet', '--bare', makeRepo(files), dir], options);
  const git = (...args: string[]) => execaSync('git', ['-C', dir, ...args], options).stdout;
  return { dir, url: `file://${dir}`, git };
}

export interface LogLine {
  msg: string;
  host: string;
  time: string;
  runId?: string;
  activityType?: string;
  command?: string;
}

/** `quintet worker`, with a home that nothing else reads. */
export class Host {
  readonly log: LogLine[] = [];
  readonly notJson: string[] = [];
  readonly exited: Promise<number | undefined>;
  private readonly child;

  constructor(
    env: Environment,
    args: string[],
    readonly home = path.join(scratchDir(), 'host'),
  ) {
    // It does not live long enough to repay V8's optimiser.
    this.child = execa(process.execPath, ['--no-opt', CLI, 'worker', ...args], {
      env: scratchEnv({ ...env, QUINTET_HOME: home, HOST_HOME: home }),
      extendEnv: false,
      reject: false,
      forceKillAfterDelay: false,
      ...OWN_SESSION,
    });
    this.exited = this.child.then(({ exitCode }) => exitCode);
    this.child.stderr.pipe(createWriteStream(`${home}.log`, { flags: 'a' }));
    void (async () => {
      for await (const line of this.child.iterable({ from: 'stderr' })) {
        if (line.startsWith('{')) this.log.push(JSON.parse(line) as LogLine);
        else this.notJson.push(line);
      }
    })();
    atEnd(() => this.end('SIGKILL'));
  }

  get name(): string {
    return this.log[0]!.host;
  }

  async ready(): Promise<this> {
    await until('the worker is ready', () => this.log.some(({ msg }) => msg.includes('is ready')));
    return this;
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name);
  }

  end(name: NodeJS.Signals) {
    this.signal(name);
    // It may be frozen.
    this.signal('SIGCONT');
    return this.exited;
  }

  /** As when the machine is gone. */
  async destroy(): Promise<void> {
    await this.end('SIGKILL');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** A Temporal server that Quintet did not start, and a client that sees no worker's disk. */
export class Cluster {
  world!: World;
  address = '';
  uiUrl = '';
  /** What every client and worker is told. */
  env: Environment = {};
  stop!: () => Promise<unknown>;

  async start(env: Environment = {}, flags: string[] = []): Promise<void> {
    const [port, uiPort] = await twoFreePorts();
    const server = execa(
      process.env.QUINTET_TEMPORAL_BIN!,
      [
        ['server', 'start-dev', '--ip', '127.0.0.1', '--port', `${port}`, '--ui-port', `${uiPort}`],
        ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false', ...flags],
      ].flat(),
      {
        env: scratchEnv({ TEMPORAL_VERSION_CHECK_DISABLED: '1' }),
        extendEnv: false,
        reject: false,
        ...OWN_SESSION,
      },
    );
    this.stop = () => (server.kill('SIGKILL'), server);
    atEnd(this.stop);
    this.address = `127.0.0.1:${port}`;
    this.uiUrl = `http://127.0.0.1:${uiPort}`;
    this.env = { TEMPORAL_ADDRESS: this.address, QUINTET_UI_URL: this.uiUrl, ...env };
    this.world = new World(this.env);
    writeFiles(this.world.env.HOME!, {
      '.gitconfig': '[user]\nname = Far Away\nemail = far@example.com\n',
    });
    // Each question costs a start of Temporal's CLI.
    let said = '';
    server.stdout.on('data', (chunk) => (said += chunk));
    server.stderr.on('data', (chunk) => (said += chunk));
    await until('the server listens', () => {
      if (server.exitCode !== null) throw new Error(`The server has ended: ${said}`);
      return said.includes(`:${uiPort}\n`);
    });
    await until(
      'the server answers',
      async () => (await this.temporal('workflow', 'list')).exitCode === 0,
    );
  }

  /** Temporal's own CLI. */
  temporal(...args: string[]) {
    return execa(process.env.QUINTET_TEMPORAL_BIN!, [...args, '--address', this.address], {
      env: scratchEnv(),
      extendEnv: false,
      reject: false,
    });
  }

  host(args: string[] = [], options: { home?: string; env?: Environment } = {}): Promise<Host> {
    return new Host({ ...this.env, ...options.env }, args, options.home).ready();
  }

  /** Starts a run on a URL, with its checkpoints in that same repository. */
  run(url: string, { request, ...scenario }: Scenario = {}) {
    const whole: RunRequest = { checkpoints: 'origin', ...request };
    return this.world.start({ ...scenario, repo: url, request: whole });
  }
}
