import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection } from '@temporalio/worker';
import pRetry from 'p-retry';
import { codeOf, messageOf, QuintetError } from '../domain/errors.js';

export type Target = Required<ClientConnectConfig>;

const CONNECT_PATIENCE_MS = 60_000;
const ANSWER_MS = 2000;
/** Permission denied, and unauthenticated: waiting mends neither. */
const REFUSALS = [7, 16];

/** The server may be starting at the same time as we are. */
export async function connect({ connectionOptions, namespace }: Target): Promise<NativeConnection> {
  const patiently = <T>(attempt: () => Promise<T>) =>
    pRetry(attempt, {
      retries: Infinity,
      factor: 1,
      minTimeout: 100,
      maxRetryTime: CONNECT_PATIENCE_MS,
      shouldRetry: ({ error }) => !REFUSALS.includes(Number(codeOf(error))),
    });
  try {
    const connection = await patiently(() => NativeConnection.connect(connectionOptions));
    await patiently(() => connection.workflowService.describeNamespace({ namespace }));
    return connection;
  } catch (error) {
    throw new QuintetError(
      `Temporal does not serve the namespace ${namespace} at ${connectionOptions.address}. Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials. (${messageOf(error)})`,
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
