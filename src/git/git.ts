import type { SimpleGit } from 'simple-git';
import type { Environment } from '../domain/environment.js';
import { execute, type GitCall } from './runner/execute.js';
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
  /** Lets it finish though the worker dies, for a command that must not stop half way. */
  finishes?: true;
}

/**
 * The calls of simple-git that Quintet uses, with git's names for them. Not `status` or `checkIgnore`,
 * which trim file names, nor `push`, whose `--porcelain` takes the reason for a refusal out of the error.
 */
const COMMANDS = {
  add: 'add',
  catFile: 'cat-file',
  clean: 'clean',
  diffSummary: 'diff',
  fetch: 'fetch',
  init: 'init',
  addConfig: 'config',
  listConfig: 'config',
  listRemote: 'ls-remote',
  log: 'log',
  addRemote: 'remote',
  getRemotes: 'remote',
  reset: 'reset',
  revparse: 'rev-parse',
  submoduleUpdate: 'submodule',
  version: 'version',
};

/**
 * Git in one folder. A call of it is simple-git's `raw`, for plumbing. Text comes without its final
 * newline. Typed calls may run in another process, so they give plain data and cannot be chained.
 */
export interface Git extends Pick<SimpleGit, keyof typeof COMMANDS> {
  (args: string[], options?: GitOptions): Promise<string>;
  with(options: GitOptions): Git;
}

// Quintet's own bookkeeping must not run the repository's hooks or start its daemons.
const QUIET = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

const PREDICTABLE = { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };

let runner: GitRunner | undefined;

/** Has a small process start git from now on. Returns the function that stops that process. */
export function startGitRunner(): () => void {
  runner = new GitRunner();
  return () => runner?.stop();
}

type Task = Pick<GitCall, 'dir' | 'method' | 'args'>;

async function run(command: string | undefined, task: Task, options: GitOptions) {
  const { config = {}, env = {}, input, allow = [], signal, finishes } = options;
  const call = { ...task, config, env, input, finishes };
  const { exitCode, value, stderr } = await (runner?.execute(call, signal) ?? execute(call));
  signal?.throwIfAborted();
  if (exitCode !== 0 && !allow.includes(exitCode)) {
    const said = stderr.trim().slice(-2000) || `exit code ${exitCode}`;
    throw new GitError(`git ${command} failed: ${said}`);
  }
  return typeof value === 'string' ? value.replace(/\n$/, '') : value;
}

function bind(dir: string, options: GitOptions): Git {
  const adding = (more: GitOptions = {}) => ({
    ...options,
    ...more,
    config: { ...options.config, ...more.config },
    env: { ...options.env, ...more.env },
  });
  const raw = (args: string[], more?: GitOptions) =>
    run(args[0], { dir, method: 'raw', args: [args] }, adding(more));
  const typed = Object.entries(COMMANDS).map(([method, command]) => ({
    [method]: (...args: unknown[]) => run(command, { dir, method, args } as Task, options),
  }));
  const withMore = (more: GitOptions) => bind(dir, adding(more));
  return Object.assign(raw, ...typed, { with: withMore }) as Git;
}

export function gitIn(
  dir: string,
  { env, config }: Pick<GitOptions, 'config'> & { env: Environment },
): Git {
  return bind(dir, { config: { ...QUIET, ...config }, env: { ...env, ...PREDICTABLE } });
}

/** Splits the output of a command that was given `-z`. */
export const entries = (output: string) => output.split('\0').filter(Boolean);

export const lines = (output: string) => output.split('\n').filter(Boolean);
