// A Temporal server that is not the embedded one.
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { InputError, messageOf } from '../domain/errors.js';

type Variables = Record<string, string | undefined>;

export const namesOutsideServer = (env: Variables): boolean =>
  Boolean(env.TEMPORAL_ADDRESS || env.TEMPORAL_PROFILE);

export async function outsideTarget(env: Variables): Promise<Required<ClientConnectConfig>> {
  if (!namesOutsideServer(env)) {
    throw new InputError('No Temporal server is named. Set TEMPORAL_ADDRESS or TEMPORAL_PROFILE.');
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
      `Temporal's settings cannot be read. Check TEMPORAL_PROFILE and the TEMPORAL_TLS variables. ${messageOf(error)}`,
    );
  }
}
