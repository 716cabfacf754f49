// `fetch` with the proxy and the certificate authorities of an environment that is not this process's.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import type { Dispatcher } from 'undici';
import type { Environment } from '../domain/environment.js';
import { codeOf, messageOf } from '../domain/errors.js';
import { AUTHORITY_VARIABLES, NetworkSettingError, proxyFor } from '../domain/network.js';

export type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

/** OpenSSL's verdicts on a chain, and Node's on a name. */
const CERTIFICATE_CODE =
  /CERT|^(UNABLE_TO_VERIFY_LEAF_SIGNATURE|INVALID_CA|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED|HOSTNAME_MISMATCH)$/;
const PROXY_REFUSAL = /^Proxy\b.*\((40[137])\)/;

/** As Node does, it goes on without a file that cannot be read. */
function authoritiesIn(env: Partial<Environment>) {
  const [texts, problems]: [string[], string[]] = [[], []];
  for (const name of AUTHORITY_VARIABLES) {
    const file = env[name];
    if (!file) continue;
    try {
      const text = readFileSync(file, 'utf8');
      if (text.includes('CERTIFICATE-----')) texts.push(text);
      else problems.push(`${name} names ${file}, which holds no certificate as PEM text in UTF-8.`);
    } catch (error) {
      problems.push(`${name} names ${file}, which cannot be read (${String(codeOf(error))}).`);
    }
  }
  return { texts, problems };
}

/** `fetch` says only that it failed, and keeps the reason some causes down. */
function settingErrorIn(error: unknown, problems: string[]): NetworkSettingError | undefined {
  if (!error || error instanceof NetworkSettingError) return error as NetworkSettingError;
  const code = codeOf(error);
  if (typeof code === 'string' && CERTIFICATE_CODE.test(code)) {
    const advice = /EXPIRED|NOT_YET_VALID/.test(code)
      ? "Check its dates, and this machine's clock."
      : /ALTNAME|HOSTNAME/.test(code)
        ? 'It is for another name. Check the address.'
        : 'Name the file of its authority in NODE_EXTRA_CA_CERTS.';
    return new NetworkSettingError(
      [`Its certificate is not trusted (${code}).`, ...problems].join(' '),
      advice,
    );
  }
  const [, status] = PROXY_REFUSAL.exec(messageOf(error)) ?? [];
  if (!status) return settingErrorIn((error as Error).cause, problems);
  return new NetworkSettingError(
    `The proxy answered ${status}.`,
    'Check the login in HTTPS_PROXY or HTTP_PROXY, or add the host to NO_PROXY.',
  );
}

/** Left to itself, undici asks a proxy that hangs up again and again, with no pause and no end. */
async function tunnel(opening: Promise<Dispatcher.ConnectData>): Promise<Dispatcher.ConnectData> {
  const failure = (message: string, code: string) => Object.assign(new Error(message), { code });
  const opened = await opening.catch((error: unknown) => {
    throw codeOf(error) === 'UND_ERR_SOCKET' ? failure('The proxy hung up', 'ECONNRESET') : error;
  });
  if (opened.statusCode === 200) return opened;
  opened.socket.destroy();
  throw failure(`Proxy refused (${opened.statusCode})`, `proxy ${opened.statusCode}`);
}

/** Its calls reject with a NetworkSettingError when trying again cannot help. */
export async function fetchIn(env: Partial<Environment>): Promise<Fetch> {
  const { Agent, fetch, Pool, ProxyAgent } = await import('undici');
  const { texts, problems } = authoritiesIn(env);
  const trust = texts.length > 0 ? { ca: [...tls.rootCertificates, ...texts] } : {};
  function clientFactory(proxy: URL, options: object): Dispatcher {
    const pool = new Pool(proxy, options);
    const open = pool.connect.bind(pool);
    return Object.assign(pool, { connect: (to: Dispatcher.ConnectOptions) => tunnel(open(to)) });
  }
  const dispatcher = new Agent({
    // For each origin, because a redirect may lead to one that goes another way.
    factory(origin) {
      const uri = proxyFor(new URL(origin), env)?.href;
      if (!uri) return new Pool(origin, { connect: trust });
      const tlsOptions = { requestTls: trust, proxyTls: trust };
      return new ProxyAgent({ uri, ...tlsOptions, proxyTunnel: false, clientFactory });
    },
  });
  return (url, init) =>
    (fetch as unknown as Fetch)(url, { ...init, dispatcher } as object).catch((error: unknown) => {
      throw settingErrorIn(error, problems) ?? error;
    });
}
