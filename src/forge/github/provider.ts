// github.com and GitHub Enterprise.
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { FORGE_NAMES } from '../../domain/forge/forge.js';
import { isLoopback } from '../../domain/network.js';
import { fetchIn } from '../../network/fetch.js';
import type { ForgeProvider } from '../forge.js';
import { TOKEN_HINT, tokenFor } from './token.js';

function addressIn(env: Environment): { baseUrl: string; host: string } {
  const baseUrl = env.GITHUB_API_URL?.trim().replace(/\/+$/, '') || 'https://api.github.com';
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new InputError(
      'GITHUB_API_URL must be the address of an API.',
      'Give one such as https://github.example.com/api/v3.',
    );
  }
  return { baseUrl, host: url.hostname.replace(/^api\./, '') };
}

export const github: ForgeProvider = {
  name: FORGE_NAMES.github,
  addressSetting: 'GITHUB_API_URL',
  tokenHint: TOKEN_HINT,
  capabilities: {
    threadsNeedToken: true,
    blockersHoldOpen: false,
    reportsFalseConflicts: false,
    templates: [
      /^\.github\/pull_request_template(\.(md|txt))?$/i,
      /^pull_request_template(\.(md|txt))?$/i,
      /^docs\/pull_request_template(\.(md|txt))?$/i,
      // A folder of several has no default, so the first is taken.
      /^(\.github\/|docs\/)?pull_request_template\/[^/]+\.md$/i,
    ],
    pullPath: 'pull',
    gitUser: 'x-access-token',
  },
  host: (env) => addressIn(env).host,
  pathOn(host, { hostname, pathname }) {
    const plain = hostname.toLowerCase().replace(/^(www|ssh)\./, '');
    // An API on this machine is a proxy or a stand-in, and so serves github.com's repositories too.
    return plain === host || (plain === 'github.com' && isLoopback(host)) ? pathname : undefined;
  },
  takesToken: (host, { hostname }) => hostname === host,
  async connect(env, _choice, signal) {
    const { baseUrl, host } = addressIn(env);
    const [token, fetch, { createApi }] = await Promise.all([
      tokenFor(host, env),
      fetchIn(env),
      import('./api.js'),
    ]);
    return { provider: github, host, token, ...createApi({ baseUrl, host, token, fetch, signal }) };
  },
};
