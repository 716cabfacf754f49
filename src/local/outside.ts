// A Temporal server that is not the embedded one.
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { Environment } from '../domain/environment.js';
import { codeOf, InputError, messageOf, QuintetError } from '../domain/errors.js';

export const namesOutsideServer = (env: Partial<Environment>): boolean =>
  Boolean(env.TEMPORAL_ADDRESS || env.TEMPORAL_PROFILE);

export const isCloud = (address = ''): boolean =>
  /\.(tmprl\.cloud|api\.temporal\.io):\d+$/.test(address);

export async function outsideTarget(
  env: Partial<Environment>,
): Promise<Required<ClientConnectConfig>> {
  if (!namesOutsideServer(env)) {
    throw new InputError(
      'No Temporal server is named.',
      'Set TEMPORAL_ADDRESS or TEMPORAL_PROFILE.',
    );
  }
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    // Compose files and CI pass on what is unset as empty, and an empty API key would turn TLS on.
    const set = Object.entries(env).filter((entry): entry is [string, string] => Boolean(entry[1]));
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({
      overrideEnvVars: Object.fromEntries(set),
    });
    return { connectionOptions, namespace };
  } catch (error) {
    throw new InputError(
      `Temporal's settings cannot be read. ${messageOf(error)}`,
      'Check TEMPORAL_PROFILE and the TEMPORAL_TLS variables.',
    );
  }
}

/** Permission denied, or unauthenticated: waiting cures neither. */
export const refusesCredentials = (error: unknown) => [7, 16].includes(Number(codeOf(error)));

/** The SDK says only that it failed to connect. What the server said is the error's cause. */
export function connectionFailure({ connectionOptions }: ClientConnectConfig, error: unknown) {
  const { address, tls } = connectionOptions;
  const cause = (error instanceof Error && error.cause) || error;
  const [problem, hint] = refusesCredentials(cause)
    ? [
        `Temporal at ${address} refuses these credentials`,
        'Check TEMPORAL_API_KEY and the client certificate.',
      ]
    : tls
      ? [
          `Temporal does not answer at ${address} over TLS`,
          'Check the address, and the TEMPORAL_TLS variables or the profile.',
        ]
      : [
          `Temporal does not answer at ${address}`,
          'Check TEMPORAL_ADDRESS, or unset it to use the embedded server.',
        ];
  return new QuintetError(`${problem}. (${messageOf(cause)})`, hint);
}
