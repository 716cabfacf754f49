import { type SimpleGit, simpleGit } from 'simple-git';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';

export interface GitCall {
  dir: string;
  method: keyof SimpleGit;
  args: unknown[];
  config: Record<string, string>;
  env: Environment;
  input?: string;
  finishes?: true;
}

export interface GitResult {
  /** Negative when git did not run to its end. */
  exitCode: number;
  /** What simple-git made of the output. */
  value?: unknown;
  stderr: string;
}

const TRACE_LINE = /\d\d:\d\d:\d\d\.\d+ \S+ +trace: .*\n/g;

/** Makes one call of simple-git, and leaves judging git's exit code to the caller. */
export async function execute({ dir, config, input, ...call }: GitCall): Promise<GitResult> {
  // simple-git waits 50 ms after a command that prints nothing; a trace line spares us that.
  const env = { ...call.env, GIT_TRACE: '1' };
  let result = { exitCode: -1, stderr: '' };
  try {
    const git = simpleGit({
      baseDir: dir,
      config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
      // simple-git takes an empty string for no input, and leaves stdin open.
      input: () => (input === undefined ? undefined : Buffer.from(input)),
      completion: { onClose: true, onExit: false },
      // The environment is the user's own, and the arguments are ours.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: { allowUnsafeOutputPath: true, allowUnsafeConfigEnvCount: true },
      // By default a non-zero exit counts as success when stderr is empty.
      errors: (_error, { exitCode, stdErr }) => {
        const stderr = Buffer.concat(stdErr).toString().replaceAll(TRACE_LINE, '');
        result = { exitCode: exitCode ?? -1, stderr };
        return undefined;
      },
    }).env(env);
    const value: unknown = await Reflect.apply(git[call.method], git, call.args);
    return { ...result, value };
  } catch (error) {
    return { exitCode: -1, stderr: messageOf(error) };
  }
}
