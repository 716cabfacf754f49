// A run's `services` and `teardown`. They run outside the sandbox, to reach Docker or a database,
// and so in a checkout of the person's own commit, which no agent can change.
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { known } from '../../domain/errors.js';
import { HostTroubleError } from '../../domain/run/fleet.js';
import { PORT_VARIABLE } from '../../domain/sandbox/sandbox.js';
import type { Command } from '../../domain/verdicts/check.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { freePort, isFree } from '../../network/free-port.js';
import { endAndDrain, runCommand } from '../../processes/run-command.js';
import type { Supervised, Supervisor } from '../../processes/supervisor.js';
import { listeningPorts } from '../../sandbox/network/listening.js';
import { readJson, writeJson } from '../../store/files.js';
import { copyIgnoredFiles } from '../checkouts/copies.js';
import { environmentIn, provideTools, type ToolDeps } from '../checkouts/tools.js';
import { runFile } from '../run/files.js';
import type { RunOutput } from '../run/output.js';

export const SERVICES_CHECKOUT = 'services';

const LISTEN_MS = 30_000;
const POLL_MS = 25;
const SAID_CHARS = 1500;

type Run = ToolDeps & {
  supervisor: Supervisor;
  output: RunOutput;
  signal: AbortSignal;
  checkout: (name: string) => Checkout;
};

/** They are up from an activity's first check or hook until its end. */
export class Services {
  private starting: Promise<void> | undefined;
  private readonly processes: Supervised[] = [];
  /** It is there while a teardown is owed, also after a crash. */
  private readonly owed: string;

  constructor(private readonly run: Run) {
    this.owed = runFile(run, 'teardown-owed.json');
  }

  /** The run's own port. It keeps the first that it was given, unless `anew`. */
  async port(anew = false): Promise<number> {
    const file = runFile(this.run, 'port.json');
    const saved = anew ? undefined : readJson<number>(file);
    if (saved) return saved;
    const port = await freePort();
    writeJson(file, port);
    return port;
  }

  /** Returns the ports that a confined command needs to reach them. */
  async ensureUp(): Promise<number[]> {
    const { services = [], teardown = [] } = this.run.spec.sandbox ?? {};
    if (services.length + teardown.length > 0) await (this.starting ??= this.start(services));
    return services.length > 0 ? [await this.port()] : [];
  }

  /** Does nothing unless this attempt has started them. */
  async stop(): Promise<void> {
    if (this.starting) await this.tearDown();
  }

  /** Also for an attempt that died. A cancelled run does not cut it short. */
  async tearDown(): Promise<void> {
    const { spec, supervisor, output } = this.run;
    if (!existsSync(this.owed)) return;
    const log = output.log('teardown');
    try {
      const { cwd, env } = await this.place();
      for (const { run, timeoutMs } of spec.sandbox?.teardown ?? []) {
        output.announce(log, run);
        const context = {
          supervisor,
          env,
          signal: new AbortController().signal,
          onOutput: log.output,
        };
        const { exitCode } = await runCommand({ command: run, cwd, timeoutMs }, context);
        if (exitCode !== 0) log.write('text', `The teardown command failed: ${run}`);
      }
      rmSync(this.owed);
    } finally {
      await Promise.all(this.processes.splice(0).map((process) => process.end()));
      log.flush();
    }
  }

  private async place() {
    const { spec } = this.run;
    const checkout = this.run.checkout(SERVICES_CHECKOUT);
    if (!checkout.exists()) {
      const commit = known(spec.sandbox, 'sandbox').ownCommit;
      const copyIn = () => copyIgnoredFiles(spec.repo.root, checkout.dir, spec.copy);
      await checkout.create(commit, commit, copyIn, new AbortController().signal);
    }
    await provideTools(this.run, checkout, []);
    const { COMPOSE_PROJECT_NAME = '' } = environmentIn(this.run, this.run.checkout('verify'), '.');
    const own = { COMPOSE_PROJECT_NAME, [PORT_VARIABLE]: String(await this.port()) };
    return { cwd: checkout.dir, env: { ...environmentIn(this.run, checkout, '.'), ...own } };
  }

  private async start(services: Command[]): Promise<void> {
    await this.tearDown();
    const port = await this.port(!(await isFree(await this.port())));
    const place = await this.place();
    writeJson(this.owed, true);
    for (const command of services) await this.launch(command, place);
    if (!services.some(({ run }) => run.includes(PORT_VARIABLE))) return;
    // A server that was put in the background may not listen yet. Not every service is one.
    const deadline = performance.now() + LISTEN_MS;
    while (!listeningPorts().includes(port) && performance.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal: this.run.signal });
    }
  }

  /** Waits for the command to exit, and leaves running what it has started. */
  private async launch({ run, timeoutMs }: Command, place: Awaited<ReturnType<Services['place']>>) {
    const { supervisor, output, signal } = this.run;
    const log = output.log('services');
    output.announce(log, run);
    const process = supervisor.spawn('/bin/sh', ['-c', run], { ...place, signal });
    this.processes.push(process);
    process.child.stdin.end();
    let said = '';
    for (const stream of ['stdout', 'stderr'] as const) {
      process.child[stream].setEncoding('utf8').on('data', (text: string) => {
        said = (said + text).slice(-SAID_CHARS);
        log.output(text, stream);
      });
    }
    const timer = setTimeout(() => void process.end(), timeoutMs);
    const { code } = await process.exited;
    clearTimeout(timer);
    signal.throwIfAborted();
    if (code === 0) return;
    await endAndDrain(process);
    log.flush();
    const how =
      code === null
        ? 'did not exit. Put a server in the background, with &'
        : `exited with code ${code}`;
    throw new HostTroubleError(`The services command \`${run}\` ${how}.\n${said}`.trim());
  }
}
