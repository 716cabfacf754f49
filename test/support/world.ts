import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, type Options } from 'execa';
import { Quintet, type RunRequest, type RunStatus } from '../../src/client/index.js';
import type { Environment } from '../../src/domain/environment.js';
import { identify } from '../../src/processes/table.js';
import { makeRepo } from './repo.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from './scratch.js';
import { type Script, ScriptedAgent } from './script.js';

export const CLI = fileURLToPath(new URL('../../bin/quintet.js', import.meta.url));

export interface Scenario {
  script?: Script;
  /** The repository's files, or a repository that the test has made. */
  files?: Record<string, string>;
  repo?: string;
  /** Replaces keys of a configuration that has the scripted agent and one check that passes. */
  config?: object;
  /** Sub-issues for `--graph`. By default each is titled by its key, and owns that folder. */
  graph?: ({ key: string } & Record<string, unknown>)[];
  /** By default the plan is approved with `yes`. */
  request?: RunRequest;
}

export function subIssue<Given extends { key: string }>(given: Given) {
  return { title: `Part ${given.key}`, owns: [`${given.key}/**`], ...given };
}

const SHARED_HOME = process.env.SHARED_TEST_HOME!;

/** A home of its own, with a real Temporal server and worker that are stopped when the file ends. */
export class World {
  readonly env: Environment;
  readonly client: Quintet;

  /** The suite's one home, which saves a start. Other files' runs are in it, so stop nothing. */
  static shared(extra: Environment = {}): World {
    return new World(extra, SHARED_HOME);
  }

  constructor(
    extra: Environment = {},
    readonly home = path.join(scratchDir(), 'quintet home'),
  ) {
    this.env = scratchEnv({
      QUINTET_HOME: this.home,
      QUINTET_TEMPORAL_BIN: process.env.QUINTET_TEMPORAL_BIN!,
      USER: 'tester',
      ...extra,
    });
    this.client = this.clientWith({});
    if (home !== SHARED_HOME) atEnd(() => this.client.machine.down());
  }

  /** A client as from another shell. */
  clientWith(env: Environment): Quintet {
    const client = new Quintet({ env: { ...this.env, ...env } });
    atEnd(() => client.disconnect());
    return client;
  }

  /** kill -9, and waits until they are dead. */
  async kill(...services: readonly ('worker' | 'server')[]): Promise<void> {
    if (this.home === SHARED_HOME) throw new Error('To kill a service, use `new World()`.');
    const running = await this.client.machine.up();
    const pids = services.map((service) => running[`${service}Pid`]!);
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await until('they are dead', () => !pids.some((pid) => identify(pid)));
  }

  /** A run's workflow history, as Temporal's own client fetches it. */
  async history(id: string) {
    const { Connection, WorkflowClient } = await import('@temporalio/client');
    const connection = await Connection.connect({
      address: (await this.client.machine.up()).address,
    });
    return new WorkflowClient({ connection })
      .getHandle(id)
      .fetchHistory()
      .finally(() => connection.close());
  }

  /** The size of each of a run's executions, the latest first. */
  async histories(id: string) {
    const { Connection, WorkflowClient } = await import('@temporalio/client');
    const connection = await Connection.connect({
      address: (await this.client.machine.up()).address,
      channelArgs: { 'grpc.max_receive_message_length': -1 },
    });
    const sizes = [];
    let runId: string | undefined;
    do {
      const handle = new WorkflowClient({ connection }).getHandle(id, runId);
      const [{ historySize = 0 }, { events }] = await Promise.all([
        handle.describe(),
        handle.fetchHistory(),
      ]);
      sizes.push({ bytes: historySize });
      runId =
        events![0]!.workflowExecutionStartedEventAttributes!.continuedExecutionRunId ?? undefined;
    } while (runId);
    await connection.close();
    return sizes;
  }

  /** Every payload and message in a run's history, as text. */
  async historyText(id: string): Promise<string> {
    const texts: string[] = [];
    JSON.stringify(await this.history(id), (key, value) => {
      if (key === 'data') texts.push(Buffer.from(value, 'base64').toString());
      if (key === 'message') texts.push(value);
      return value;
    });
    return texts.join('\n');
  }

  /** Runs the built CLI. */
  cli(args: string[], options: Pick<Options, 'cwd' | 'input'> & { env?: Environment } = {}) {
    const env = { ...this.env, ...options.env };
    const { cwd = this.env.HOME, input = '' } = options;
    return execa(process.execPath, [CLI, ...args], {
      cwd,
      input,
      env,
      extendEnv: false,
      reject: false,
    });
  }

  /** Lays out a scenario without starting it. */
  arrange({ script = {}, files, repo = makeRepo(files), config, graph }: Scenario = {}) {
    const agent = new ScriptedAgent(script);
    const settings = {
      agent: 'scripted',
      agents: { scripted: { type: 'command', command: agent.command } },
      checks: [{ name: 'test', run: 'true' }],
      // Commands are confined, and may still leave marks in the tests' own folders.
      sandbox: { write: [os.tmpdir()] },
      ...config,
    };
    const dir = writeFiles(scratchDir(), {
      'quintet.yaml': JSON.stringify(settings),
      'graph.json': JSON.stringify({ title: 'The whole', subIssues: graph?.map(subIssue) }),
    });
    return {
      agent,
      repo,
      config: path.join(dir, 'quintet.yaml'),
      graph: graph && path.join(dir, 'graph.json'),
    };
  }

  async start(scenario: Scenario = {}, client = this.client) {
    const { agent, repo, config, graph } = this.arrange(scenario);
    const started = await client.start({
      task: 'Add a file',
      repo,
      config,
      graph,
      yes: true,
      ...scenario.request,
    });
    const { id } = started.status;
    return {
      id,
      agent,
      repo,
      notices: started.notices,
      wait: () => client.wait(id),
      story: async () => (await client.show(id)).events.map((event) => event.text).join('\n'),
      /** Answers the open gate, and waits again. */
      answer: async (choice: string, note?: string): Promise<RunStatus> => {
        const { gates } = await client.status(id);
        await client.answer(id, gates[0]!.id, choice, note);
        return client.wait(id);
      },
    };
  }

  /** Starts a run, and waits until it ends or needs a person. */
  async run(scenario: Scenario = {}, client = this.client) {
    const run = await this.start(scenario, client);
    return { ...run, status: await run.wait() };
  }
}

/** The kinds of a run's open gates; for an ended run, its state. */
export function standing({ state, gates, error }: RunStatus): string {
  return error ?? (gates.map((gate) => gate.kind).join() || state);
}
