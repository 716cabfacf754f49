import { simpleGit } from 'simple-git';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';

export interface GitCall {
  dir: string;
  args: string[];
  config: Record<string, string>;
  env: Environment;
  input?: string;
}

export interface GitResult {
  /** Negative when git did not run to its end. */
  exitCode: number;
  stdout: string;
  stderr: string;
}

const TRACE_LINE = /\d\d:\d\d:\d\d\.\d+ \S+ +trace: .*\n/g;

/** Runs git, and leaves judging its exit code to the caller. */
export async function execute({ dir, args, config, input, ...call }: GitCall): Promise<GitResult> {
  // simple-git waits 50 ms after a command that prints nothing; a trace line spares us that.
  const env = { ...call.env, GIT_TRACE: '1' };
  let result: GitResult = { exitCode: -1, stdout: '', stderr: '' };
  try {
    await simpleGit({
      baseDir: dir,
      config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
      input: () => input,
      completion: { onClose: true, onExit: false },
      // The environment is the user's own, and the arguments are ours.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: { allowUnsafeOutputPath: true, allowUnsafeConfigEnvCount: true },
      // By default a non-zero exit counts as success when stderr is empty.
      errors: (_error, { exitCode, stdOut, stdErr }) => {
        const stderr = Buffer.concat(stdErr).toString().replaceAll(TRACE_LINE, '');
        result = { exitCode: exitCode ?? -1, stdout: Buffer.concat(stdOut).toString(), stderr };
        return undefined;
      },
    })
      .env(env)
      .raw(args);
  } catch (error) {
    result = { exitCode: -1, stdout: '', stderr: messageOf(error) };
  }
  return result;
}
