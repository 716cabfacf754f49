// Which proxy a request goes through, and the failures that need a change of settings.
import { BlockList, isIP } from 'node:net';
import type { Environment } from './environment.js';
import { QuintetError } from './errors.js';

/** A proxy or a certificate authority must be set up before the call can work. */
export class NetworkSettingError extends QuintetError {}

export const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);

/** Files of authorities that are trusted beside Node's own. */
export const AUTHORITY_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];

const withoutBrackets = (host: string) => host.replace(/^\[(.*)\]$/, '$1');

function isInRange(address: string, first: string, bits: number): boolean {
  const version = isIP(address);
  if (!version || version !== isIP(first) || bits > (version === 4 ? 32 : 128)) return false;
  const type = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(first, bits, type);
  return range.check(address, type);
}

/** As for curl, a name in NO_PROXY stands for those below it too. undici's own rule does not. */
function exempts(entry: string, url: URL): boolean {
  const host = withoutBrackets(url.hostname);
  const [, first, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (first) return isInRange(host, first, Number(bits));
  const [, name = entry, port] = /^([^:]+|\[.*\]):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = withoutBrackets(name).replace(/^\*?\./, '');
  return domain === '*' || host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
}

/** The proxy that the environment names for this address, if any. */
export function proxyFor(url: URL, env: Partial<Environment>): URL | undefined {
  const lower = url.protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  const name = [lower, lower.toUpperCase()].find((each) => env[each]?.trim());
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!name || exempt.some((entry) => exempts(entry, url))) return undefined;

  const given = env[name]?.trim() ?? '';
  const text = given.includes('://') ? given : `http://${given}`;
  const proxy = URL.canParse(text) ? new URL(text) : undefined;
  // A proxy on another machine cannot reach this one's loopback.
  if (isLoopback(url.hostname) && !isLoopback(proxy?.hostname ?? '')) return undefined;
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  // Its value may hold a password.
  throw new NetworkSettingError(
    `${name} must be an http or https proxy, such as http://proxy.example.com:3128.`,
    'Change it, or add the host to NO_PROXY.',
  );
}

const GIT_CERTIFICATE =
  /certificate (problem|verification failed|verify failed|subject name)|(loading|setting|reading) (CA cert|certificate)|SSL CA cert|error adding trust anchors/i;

const GIT_CERTIFICATE_MEND =
  "git does not trust the remote's certificate. Name the file of its authority in GIT_SSL_CAINFO, or in git's http.sslCAInfo.";

/** What to do about a failure of git's, when a certificate is its cause. */
export const gitCertificateMend = (said: string): string | undefined =>
  GIT_CERTIFICATE.test(said) ? GIT_CERTIFICATE_MEND : undefined;
