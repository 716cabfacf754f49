import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { askProgram } from '../../processes/programs.js';

export const TOKEN_HINT = 'Set GH_TOKEN, or run `gh auth login`.';

export async function tokenFor(host: string, env: Environment): Promise<string | undefined> {
  const enterprise =
    host === 'github.com' ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
  const name = [...enterprise, 'GH_TOKEN', 'GITHUB_TOKEN'].find((each) => env[each]?.trim());
  const askGh = () =>
    askProgram('gh', ['auth', 'token', '--hostname', host], { env, timeout: 10_000 });
  const token = (name ? env[name] : await askGh())?.trim();
  // Otherwise `fetch` would refuse the header, and quote it.
  if (token && !/^[!-~]+$/.test(token)) {
    throw new InputError(`${name ?? '`gh auth token`'} does not hold a token.`, TOKEN_HINT);
  }
  return token || undefined;
}
