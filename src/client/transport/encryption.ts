import type { Payload, PayloadKeys } from '../../store/payloads/keys.js';
import type { Transport } from './transport.js';

/** A copy of a message with each payload changed. The server must be able to read what it indexes. */
function mapPayloads(value: unknown, change: (payload: Payload) => Payload): unknown {
  if (Array.isArray(value)) return value.map((each) => mapPayloads(each, change));
  if (typeof value !== 'object' || value === null) return value;
  if ((value as Payload).metadata?.encoding) return change(value);
  return Object.fromEntries(
    Object.entries(value).map(([name, each]) => [
      name,
      name === 'searchAttributes' ? each : mapPayloads(each, change),
    ]),
  );
}

export function encrypting(transport: Transport, keys: PayloadKeys): Transport {
  return {
    ...transport,
    async call(name, request, signal) {
      const sealed = mapPayloads(request, (payload) => keys.seal(payload)) as typeof request;
      const response = await transport.call(name, sealed, signal);
      return mapPayloads(response, (payload) => keys.open(payload)) as typeof response;
    },
  };
}
