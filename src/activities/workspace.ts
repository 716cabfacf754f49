import os from 'node:os';
import type { Agent } from '../agents/agent.js';
import type { CommandResult } from '../domain/verdicts/check.js';
import { type Environment, redactor, withoutOwnSecrets } from '../domain/environment.js';
import type { AgentSpec } from '../domain/run/role.js';
import type { Lease, RunSpec } from '../domain/run/spec.js';
import type { Progress } from '../domain/run/status.js';
import type { SubIssueStatus } from '../domain/team/team.js';
import { oneLine } from '../domain/text.js';
import { Checkout } from '../git/checkout/checkout.js';
import { Repository } from '../git/repository.js';
import { WorkCheckout } from '../git/checkout/work-checkout.js';
import type { CommandContext } from '../processes/run-command.js';
import type { Supervisor } from '../processes/supervisor.js';
import { checkoutPlace } from '../store/checkout-place.js';
import type { Home } from '../store/home.js';
import { loadEnvironment } from '../store/run-environment.js';
import { logFile, LogWriter } from '../store/run-log.js';
import type { Capacity, Company } from './host/capacity.js';
import { environmentIn } from './checkouts/tools.js';
import type { CheckpointSync } from './host/checkpoint-sync.js';
import { fullDisk } from './host/disk.js';
import type { Locks } from './host/locks.js';

const LAST_WORDS = 300;

export interface Dependencies {
  home: Home;
  /** `repos` is null when it may work on any. */
  host: { name: string; repos: string[] | null };
  capacity: Capacity;
  custody: CheckpointSync;
  locks: Locks;
  /** Aborts when the worker begins to shut down. */
  draining: AbortSignal;
  supervisor: Supervisor;
  createAgent: (spec: AgentSpec) => Agent;
  /** The sub-issues or seats of a team, as its lead has published them. */
  workList: (runId: string) => Promise<SubIssueStatus[]>;
  /** For runs that were started on another machine, and so brought no environment. */
  fallbackEnv: Environment;
  /** No run is given these, but a process may find them, and they must then stay out of its log. */
  temporalEnv: Environment;
}

/** The person who started the run is the author. A host with no identity commits as them too. */
export function identityOf({ repo }: Pick<RunSpec, 'repo'>, env: Environment): Environment {
  if (!repo.remote) return {};
  const { name, email } = repo.remote.author;
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: env.GIT_COMMITTER_NAME || name,
    GIT_COMMITTER_EMAIL: env.GIT_COMMITTER_EMAIL || email,
  };
}

/** One run's belongings on this machine, as one attempt of an activity sees them. */
export class Workspace {
  readonly spec: RunSpec;
  /** For agents, checks and hooks. */
  readonly env: Environment;
  /** For Quintet's own calls to other services: it has the tokens that `env` lacks. */
  readonly ownEnv: Environment;
  readonly redact: (text: string) => string;
  readonly repo: Repository;
  /** The same repository, for fetching and pushing. */
  readonly remoteRepo: Repository;
  readonly work: WorkCheckout;
  readonly verify: Checkout;
  /** Sent with each heartbeat, for the live view. */
  readonly progress: Progress = { action: null, usage: null };
  /** Set while an agent writes, to checkpoint what it has done so far. */
  keepProgress: () => Promise<void> = async () => {};
  private readonly others = new Map<string, Checkout>();

  constructor(
    spec: RunSpec,
    readonly deps: Dependencies,
    readonly signal: AbortSignal,
    readonly lease: Pick<Lease, 'host' | 'epoch'> = { host: deps.host.name, epoch: 1 },
  ) {
    this.spec = { ...spec, repo: deps.home.locate(spec.repo) };
    const env = loadEnvironment(deps.home, spec.id) ?? deps.fallbackEnv;
    this.ownEnv = { ...env, ...identityOf(spec, env) };
    this.env = withoutOwnSecrets(this.ownEnv);
    this.redact = redactor({ ...deps.temporalEnv, ...this.ownEnv });
    this.repo = new Repository(this.spec.repo, this.env);
    this.remoteRepo = new Repository(this.spec.repo, this.ownEnv);
    this.work = new WorkCheckout(checkoutPlace(deps.home, spec, 'work', env), this.repo, spec);
    this.verify = this.checkout('verify');
  }

  checkout(name: string): Checkout {
    const { deps, spec, env, repo } = this;
    const checkout = new Checkout(checkoutPlace(deps.home, spec, name, env), repo, spec);
    this.others.set(checkout.dir, checkout);
    return checkout;
  }

  /** An agent's folder is the work checkout, or else that of its seat. */
  checkoutAt(dir: string): Checkout {
    return this.others.get(dir) ?? this.work;
  }

  path(...parts: string[]): string {
    return this.deps.home.run(this.spec.id, ...parts);
  }

  /** Where the run, and the programs that it starts, write. */
  get folders(): string[] {
    const { deps, spec, work } = this;
    return [
      deps.home.root,
      work.place.folder,
      spec.repo.gitDir,
      os.tmpdir(),
      this.env.TMPDIR || '/tmp',
    ];
  }

  log(source: string): LogWriter {
    return new LogWriter(logFile(this.deps.home, this.spec.id), source, this.redact);
  }

  /** Shows what is being done, in the live view. */
  show(action: string): void {
    this.progress.action = oneLine(this.redact(action.slice(0, 5000)));
  }

  /** Shows it in the log as well. */
  announce(log: LogWriter, action: string): void {
    this.show(action);
    log.write('action', action);
  }

  /** Waits for a place among the host's turns or checks. Returns the function that gives it back. */
  place(kind: 'turns' | 'checks', company: Company = 'any'): Promise<() => void> {
    const wanted = company === 'any' ? `a place among the host's ${kind}` : 'other checks to end';
    this.show(`Waiting for ${wanted}`);
    return this.deps.capacity
      .take(kind, this.signal, company)
      .finally(() => (this.progress.action = null));
  }

  /** Runs a command with its output logged, and returns a result that is safe for the history. */
  async command<Result extends CommandResult>(
    source: string,
    action: string,
    run: (context: CommandContext) => Promise<Result>,
    {
      checkout = this.verify,
      dir = '.',
      company,
    }: { checkout?: Checkout; dir?: string; company?: Company } = {},
  ): Promise<Result> {
    const log = this.log(source);
    const free = await this.place('checks', company);
    try {
      this.announce(log, action);
      const { signal, deps } = this;
      const env = environmentIn(this, checkout, dir);
      const result = this.redacted(
        await run({ supervisor: deps.supervisor, env, signal, onOutput: log.output }),
      );
      if (result.exitCode === 0) return result;
      // A failure on a full disk is no verdict on the change, nor on the base.
      const said = oneLine(result.output.slice(-LAST_WORDS), LAST_WORDS);
      const full = fullDisk(this.folders, `${action} failed${said && `: ${said}`}`);
      if (full) throw full;
      return result;
    } finally {
      free();
      log.flush();
    }
  }

  redacted<T>(value: T): T {
    const hide = (_key: string, each: unknown) =>
      typeof each === 'string' ? this.redact(each) : each;
    return JSON.parse(JSON.stringify(value, hide)) as T;
  }
}
