import type { Payload as Bytes, PayloadCodec } from '@temporalio/common';
import { mapValues } from '../../domain/map-values.js';
import type { Payload, PayloadKeys } from './keys.js';

const toText = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
const toBytes = (text: string) => Buffer.from(text, 'base64');

function through(change: (payload: Payload) => Payload) {
  return async (payloads: Bytes[]): Promise<Bytes[]> =>
    payloads.map((payload) => {
      const given = {
        metadata: mapValues(payload.metadata ?? {}, toText),
        data: toText(payload.data ?? new Uint8Array()),
      };
      const changed = change(given);
      if (changed === given) return payload;
      return {
        metadata: mapValues(changed.metadata ?? {}, toBytes),
        data: toBytes(changed.data ?? ''),
      };
    });
}

/**
 * Use it even with no key. A worker then refuses an encrypted run, and leaves it to one that has
 * the key.
 */
export function payloadCodec(keys: PayloadKeys): PayloadCodec {
  return {
    encode: through((payload) => keys.seal(payload)),
    decode: through((payload) => keys.open(payload)),
  };
}
