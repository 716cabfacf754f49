// Gitea, at the address that `forge.url` gives.
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { FORGE_NAMES, type ForgeChoice } from '../../domain/forge/forge.js';
import { fetchIn } from '../../network/fetch.js';
import type { ForgeProvider } from '../forge.js';
import { addressOf, isUnder, pathOn } from './address.js';
import { TOKEN_HINT } from './errors.js';

/** A repository's own file can name any address, so the token goes only where the person said. */
function tokenFor(address: string, env: Environment, { vouched }: ForgeChoice) {
  const named = env.GITEA_URL?.trim();
  if (named ? addressOf(named, 'GITEA_URL') !== address : !vouched) return undefined;
  const token = env.GITEA_TOKEN?.trim();
  // Otherwise `fetch` would refuse the header, and quote it.
  if (token && !/^[!-~]+$/.test(token)) {
    throw new InputError(
      'GITEA_TOKEN does not hold a token.',
      'Set it to the token alone, or unset it.',
    );
  }
  return token || undefined;
}

export const gitea: ForgeProvider = {
  name: FORGE_NAMES.gitea,
  addressSetting: 'forge.url',
  tokenHint: TOKEN_HINT,
  capabilities: {
    threadsNeedToken: false,
    blockersHoldOpen: true,
    reportsFalseConflicts: true,
    templates: ['', '\\.forgejo/', '\\.gitea/', '\\.github/'].map(
      (folder) => new RegExp(`^${folder}pull_request_template\\.md$`, 'i'),
    ),
    pullPath: 'pulls',
    gitUser: 'oauth2',
  },
  host: (_env, { url = '' }) => addressOf(url, 'forge.url'),
  pathOn,
  takesToken: isUnder,
  async connect(env, choice, signal) {
    const host = gitea.host(env, choice);
    const token = tokenFor(host, env, choice);
    const [fetch, { createApi }] = await Promise.all([fetchIn(env), import('./api.js')]);
    const api = createApi({ address: host, token, fetch, signal });
    return { provider: gitea, host, token, ...api };
  },
};
