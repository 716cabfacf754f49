import type { Environment } from '../../domain/environment.js';

/** Sends programs to the sandbox's proxy, also those that have a proxy in their own settings. */
export function proxyVariables(port: number): Environment {
  const url = `http://127.0.0.1:${port}`;
  const own = 'localhost,127.0.0.1,::1';
  const usual = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: own };
  const capitals = Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value]);
  return {
    ...usual,
    ...(Object.fromEntries(capitals) as Environment),
    npm_config_proxy: url,
    npm_config_https_proxy: url,
    npm_config_noproxy: own,
    CARGO_HTTP_PROXY: url,
    // Yarn 2 and later read no other, and cannot leave the loopback out.
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    NODE_USE_ENV_PROXY: '1',
  };
}
