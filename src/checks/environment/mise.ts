// mise trusts a configuration by its path, so it refuses the same file in a checkout.
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { askProgram, findOnPath } from '../../processes/programs.js';
import { isFile } from '../files.js';

const CONFIG = /(^|\/)(\.?mise(\.[\w-]+)?\.toml|\.?mise\/config\.toml)$/;

/** Whether the repository has a mise configuration, and the user has trusted theirs. */
export async function isTrustedByMise(original: string, files: string[], env: Environment) {
  const configs = files.filter((file) => CONFIG.test(file) && isFile(original, file));
  if (configs.length === 0) return false;
  // An activated shell has it as a function, and only its shims on PATH.
  const mise = findOnPath('mise', env) ?? path.join(env.HOME ?? '/', '.local/bin/mise');
  const folders = configs.map((file) => file.replace(CONFIG, '').replace(/\.config$/, ''));
  const [outermost = ''] = folders.toSorted((a, b) => a.length - b.length);
  const shown = await askProgram(mise, ['trust', '--show'], {
    cwd: path.join(original, outermost),
    env,
  });
  return shown !== undefined && /: trusted$/m.test(shown) && !/: untrusted$/m.test(shown);
}

export function trusting(checkout: string, env: Environment): Environment {
  const paths = [env.MISE_TRUSTED_CONFIG_PATHS, checkout].filter(Boolean);
  return { MISE_TRUSTED_CONFIG_PATHS: paths.join(path.delimiter) };
}
