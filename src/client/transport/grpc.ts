// For any other server than the embedded one: the SDK knows its TLS and keys.
import type { ConnectionOptions } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { codeOf } from '../../domain/errors.js';
import { isLoopback } from '../../domain/network.js';
import type { Calls, Transport } from './transport.js';

/** Resource exhausted, aborted and unavailable. */
const TRANSIENT_CODES = [8, 10, 14];
const RETRIES = { retries: 6, minTimeout: 100, randomize: true };

type Service = Record<keyof Calls, (request: object) => Promise<{ toJSON(): object }>>;

export function withChannelArgs(options: ConnectionOptions): ConnectionOptions {
  const host = (options.address ?? 'localhost').replace(/:\d+$/, '');
  const channelArgs = {
    // One page can hold a whole history, of up to 50 MiB. The default is 4 MiB.
    'grpc.max_receive_message_length': 128 * 2 ** 20,
    // gRPC would send even a call to this machine through the shell's proxy.
    ...(isLoopback(host) && { 'grpc.enable_http_proxy': 0 }),
  };
  return { ...options, channelArgs };
}

export async function grpcTransport({
  connectionOptions,
  namespace,
}: ClientConnectConfig): Promise<Transport> {
  const [{ Connection }, { default: pRetry }] = await Promise.all([
    import('@temporalio/client'),
    import('p-retry'),
  ]);
  const connection = await Connection.connect({
    ...withChannelArgs(connectionOptions),
    // The SDK's own retry throws from a timer when the connection is closed meanwhile.
    interceptors: [],
  });
  const closed = new AbortController();
  const service = connection.workflowService as unknown as Service;
  return {
    async call(name, request, signal) {
      // Protobuf messages take bytes as base64, and give them so in `toJSON`, as the HTTP API does.
      const send = () => service[name]({ namespace, ...request });
      // A signal for each call, because the SDK never removes its listener.
      const stop = AbortSignal.any([closed.signal, ...(signal ? [signal] : [])]);
      const response = await pRetry(() => connection.withAbortSignal(stop, send), {
        ...RETRIES,
        signal: stop,
        shouldRetry: ({ error }) => TRANSIENT_CODES.includes(Number(codeOf(error))),
      });
      return response.toJSON() as never;
    },
    close() {
      closed.abort();
      return connection.close();
    },
  };
}
