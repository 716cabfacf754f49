import type { Environment } from '../domain/environment.js';
import { execute } from './runner/execute.js';
import { GitRunner } from './runner/runner.js';

export class GitError extends Error {
  override name = 'GitError';
}

export interface GitOptions {
  /** Settings for this command alone. */
  config?: Record<string, string>;
  env?: Environment;
  input?: string;
  /** Exit codes besides 0 that are an answer and not a failure. */
  allow?: number[];
  /** Ends the command, where a worker runs it. */
  signal?: AbortSignal;
}

/** Runs git and returns its stdout, without the final newline. */
export type Git = (args: string[], options?: GitOptions) => Promise<string>;

// Quintet's own bookkeeping must not run the repository's hooks or start its daemons.
const QUIET = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

const PREDICTABLE = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };

let runner: GitRunner | undefined;

/** For a large, long-lived process. Returns the function that ends the arrangement. */
export function runGitElsewhere(): () => void {
  runner = new GitRunner();
  return () => runner?.stop();
}

export function gitIn(dir: string, shared: GitOptions & { env: Environment }): Git {
  return async (args, { allow = [], ...own } = {}) => {
    const config = { ...QUIET, ...shared.config, ...own.config };
    const env = { ...shared.env, GIT_OPTIONAL_LOCKS: '0', ...own.env, ...PREDICTABLE };
    const call = { dir, args, config, env, input: own.input };
    const { exitCode, stdout, stderr } = await (runner
      ? runner.execute(call, own.signal)
      : execute(call));
    own.signal?.throwIfAborted();
    if (exitCode === 0 || allow.includes(exitCode)) return stdout.replace(/\n$/, '');
    throw new GitError(
      `git ${args[0]} failed: ${stderr.trim().slice(-2000) || `exit code ${exitCode}`}`,
    );
  };
}

export function withEnv(git: Git, env: Environment): Git {
  return (args, options) => git(args, { ...options, env: { ...env, ...options?.env } });
}

/** Splits the output of a command that was given `-z`. */
export function entries(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
