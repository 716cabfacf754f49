// Over HTTP, Codex says only that the connection failed, whether the server is down or distrusted.
import type { Environment } from '../../domain/environment.js';
import { NetworkSettingError } from '../../domain/network.js';
import { timeLimit } from '../../domain/time-limit.js';
import { fetchIn } from '../../network/fetch.js';
import { type Failure, isAboutCertificate } from '../shared/failures.js';
import { untrustedServer } from './failure.js';
import type { TurnError, UserConfig } from './protocol.js';

const NOT_CONNECTED = /error sending request/;
const TIMEOUT_MS = 10_000;
const SYSTEM_AUTHORITIES = '/etc/ssl/certs/ca-certificates.crt';

/**
 * Returns a function to call with each of Codex's errors. That returns a failure if a certificate
 * is the cause.
 */
export function certificateWatcher(env: Environment) {
  let overWebSocket: string | undefined;
  return async (
    error: TurnError,
    willRetry: boolean,
    config: UserConfig,
  ): Promise<Failure | undefined> => {
    const said = error.additionalDetails ?? error.message;
    if (!NOT_CONNECTED.test(said)) {
      // Codex names the cause for a WebSocket, but then tries HTTP, whose rules are looser.
      overWebSocket = isAboutCertificate(said) ? said : undefined;
      return overWebSocket && !willRetry ? untrustedServer(overWebSocket) : undefined;
    }
    const fault = overWebSocket ?? (willRetry ? undefined : await providerFault(config, env));
    return fault ? untrustedServer(`${said}. ${fault}`) : undefined;
  };
}

/** What is wrong with the certificate of a provider of the user's, if anything. It sends no key. */
async function providerFault(
  { model_provider, model_providers }: UserConfig,
  env: Environment,
): Promise<string | undefined> {
  const url = model_providers?.[model_provider ?? '']?.base_url;
  if (!url?.startsWith('https:')) return undefined;
  const fetch = await fetchIn({
    ...env,
    // As near as can be to what Codex trusts.
    NODE_EXTRA_CA_CERTS: SYSTEM_AUTHORITIES,
    SSL_CERT_FILE: env.CODEX_CA_CERTIFICATE || env.SSL_CERT_FILE,
  });
  try {
    const signal = timeLimit(TIMEOUT_MS);
    await fetch(new URL(url).origin, { method: 'HEAD', redirect: 'manual', signal });
    return undefined;
  } catch (error) {
    if (!(error instanceof NetworkSettingError)) return undefined;
    return /^Its certificate .*?\)\./.exec(error.message)?.[0];
  }
}
