import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection } from '@temporalio/worker';
import pRetry from 'p-retry';
import { messageOf, QuintetError } from '../domain/errors.js';
import { refusesCredentials } from '../local/outside.js';

export type Target = Required<ClientConnectConfig>;

const CONNECT_TIMEOUT_MS = 60_000;
const ANSWER_MS = 2000;

/** The server may be starting at the same time as we are. */
export async function connect({ connectionOptions, namespace }: Target): Promise<NativeConnection> {
  const retrying = <T>(attempt: () => Promise<T>) =>
    pRetry(attempt, {
      retries: Infinity,
      factor: 1,
      minTimeout: 100,
      maxRetryTime: CONNECT_TIMEOUT_MS,
      shouldRetry: ({ error }) => !refusesCredentials(error),
    });
  try {
    const connection = await retrying(() => NativeConnection.connect(connectionOptions));
    await retrying(() => connection.workflowService.describeNamespace({ namespace }));
    return connection;
  } catch (error) {
    throw new QuintetError(
      `Temporal does not serve the namespace ${namespace} at ${connectionOptions.address}. (${messageOf(error)})`,
      'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials.',
    );
  }
}

export async function answers(connection: NativeConnection, namespace: string): Promise<boolean> {
  const asked = connection.withDeadline(Date.now() + ANSWER_MS, () =>
    connection.workflowService.describeNamespace({ namespace }),
  );
  // The SDK's retries outlast the deadline of one call.
  return Boolean(await Promise.race([asked.catch(() => false), sleep(ANSWER_MS, false)]));
}
