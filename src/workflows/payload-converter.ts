import { defaultPayloadConverter, type PayloadConverter } from '@temporalio/common';

/** A signal that is not even JSON would otherwise fail every workflow task from then on. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Parameters<PayloadConverter['fromPayload']>[0]) {
    try {
      return defaultPayloadConverter.fromPayload<T>(payload);
    } catch {
      return undefined as T;
    }
  },
};
