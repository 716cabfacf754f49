// What `doctor` says of the forge. It asks the server only if the configuration names one.
import { troubleOf } from '../../forge/errors.js';
import type { Environment } from '../../domain/environment.js';
import { lines } from '../../domain/text.js';
import { connect } from '../../forge/providers.js';
import type { Git } from '../../git/git.js';
import type { LoadedConfig } from '../files/config-file.js';
import { findForgeSpec, NO_REPOSITORY_HINT } from '../forge/forge-spec.js';

type Found = { level: 'ok' | 'note'; detail: string };

/** Never a problem, because a run that does not ask for the forge starts without it. */
export async function diagnoseForge(
  git: Git,
  config: LoadedConfig,
  { file, env }: { file?: string; env: Environment },
): Promise<Found | undefined> {
  const isNamed = config.forge.type !== undefined;
  try {
    const found = await findForgeSpec(git, { config: file, allow: [] }, config, env, 'asked');
    if (!found?.origin) {
      return isNamed
        ? { level: 'note', detail: `No remote is on it. ${NO_REPOSITORY_HINT}` }
        : undefined;
    }
    const forge = await connect(env, found.choice);
    const { name, tokenHint } = forge.provider;
    const where = `${name} at ${forge.host}: ${found.origin.owner}/${found.origin.repo}`;
    if (isNamed) await forge.defaultBranch(found.origin);
    if (forge.token) return { level: 'ok', detail: `${where}, with a token` };
    const detail = lines(where, `With no token for it, runs can only read. ${tokenHint}`);
    return { level: isNamed ? 'note' : 'ok', detail };
  } catch (error) {
    return { level: 'note', detail: troubleOf(error).message };
  }
}
