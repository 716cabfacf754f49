import type { Agent } from '../agents/agent.js';
import type { CommandResult } from '../domain/check.js';
import { type Environment, redactor } from '../domain/environment.js';
import type { AgentSpec } from '../domain/role.js';
import type { RunSpec } from '../domain/spec.js';
import type { Progress } from '../domain/status.js';
import { oneLine } from '../domain/text.js';
import { Checkout } from '../git/checkout.js';
import { Repository } from '../git/repository.js';
import { WorkCheckout } from '../git/work-checkout.js';
import type { CommandContext } from '../processes/run-command.js';
import type { Supervisor } from '../processes/supervisor.js';
import type { Home } from '../store/home.js';
import { loadEnvironment } from '../store/run-environment.js';
import { logFile, LogWriter } from '../store/run-log.js';
import type { SubIssueStatus } from '../domain/team.js';

export interface Dependencies {
  home: Home;
  supervisor: Supervisor;
  createAgent: (spec: AgentSpec) => Agent;
  /** The sub-issues or seats of a team, as its lead has published them. */
  workList: (runId: string) => Promise<SubIssueStatus[]>;
  /** For runs that were started on another machine, and so brought no environment. */
  fallbackEnv: Environment;
}

/** One run's belongings on this machine, as one attempt of an activity sees them. */
export class Workspace {
  readonly env: Environment;
  readonly redact: (text: string) => string;
  readonly repo: Repository;
  readonly work: WorkCheckout;
  readonly verify: Checkout;
  /** Sent with each heartbeat, for the live view. */
  readonly progress: Progress = { action: null, usage: null };

  constructor(
    readonly spec: RunSpec,
    readonly deps: Dependencies,
    readonly signal: AbortSignal,
  ) {
    this.env = loadEnvironment(deps.home, spec.id) ?? deps.fallbackEnv;
    this.redact = redactor(this.env);
    this.repo = new Repository(spec.repo, this.env);
    this.work = new WorkCheckout(this.path('work'), this.repo, spec);
    this.verify = new Checkout(this.path('verify'), this.repo, spec);
  }

  path(...parts: string[]): string {
    return this.deps.home.run(this.spec.id, ...parts);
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

  /** Runs a command with its output logged, and returns a result that is safe for the history. */
  async command<Result extends CommandResult>(
    source: string,
    action: string,
    run: (context: CommandContext) => Promise<Result>,
  ): Promise<Result> {
    const log = this.log(source);
    this.announce(log, action);
    try {
      const { env, signal, deps } = this;
      const result = await run({ supervisor: deps.supervisor, env, signal, onOutput: log.output });
      return this.redacted(result);
    } finally {
      log.flush();
    }
  }

  redacted<T>(value: T): T {
    const hide = (_key: string, each: unknown) =>
      typeof each === 'string' ? this.redact(each) : each;
    return JSON.parse(JSON.stringify(value, hide)) as T;
  }
}
