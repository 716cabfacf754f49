import { simpleGit } from 'simple-git';
import type { Environment } from '../domain/environment.js';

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

const TRACE_LINE = /^[\d:.]+ \S+ +trace: .*\n/gm;

export function gitIn(dir: string, shared: GitOptions & { env: Environment }): Git {
  return async (args, own = {}) => {
    const config = { ...QUIET, ...shared.config, ...own.config };
    const env = {
      ...shared.env,
      ...own.env,
      LC_ALL: 'C',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      // simple-git waits 50 ms after a command that prints nothing; a trace line spares us that.
      GIT_TRACE: '1',
    };
    let stdout = '';
    let failure: string | undefined;
    await simpleGit({
      baseDir: dir,
      config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
      input: () => own.input,
      completion: { onClose: true, onExit: false },
      // The environment is the user's own, and the arguments are ours.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: { allowUnsafeOutputPath: true, allowUnsafeConfigEnvCount: true },
      // By default a non-zero exit counts as success when stderr is empty.
      errors: (_error, { exitCode, stdOut, stdErr }) => {
        stdout = Buffer.concat(stdOut).toString();
        if (exitCode !== 0 && !own.allow?.includes(exitCode)) {
          const said = Buffer.concat(stdErr).toString().replaceAll(TRACE_LINE, '').trim();
          failure = said.slice(-2000) || `exit code ${exitCode}`;
        }
        return undefined;
      },
    })
      .env(env)
      .raw(args);
    if (failure !== undefined) throw new GitError(`git ${args[0]} failed: ${failure}`);
    return stdout.replace(/\n$/, '');
  };
}

/** Splits the output of a command that was given `-z`. */
export function entries(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
