// Encrypts what Temporal stores, with AES-256-GCM. The client and the worker share this format.
import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { InputError, QuintetError } from '../../domain/errors.js';

/** A payload as Temporal's JSON has it, with every value in base64. */
export interface Payload {
  metadata?: Record<string, string>;
  data?: string;
}

const CIPHER = 'aes-256-gcm';
const [KEY_BYTES, NONCE_BYTES, TAG_BYTES] = [32, 12, 16];
const ENCRYPTED = btoa('binary/encrypted');
const KEY_ID = 'encryption-key-id';

const idOf = (key: Buffer) => btoa(hash('sha256', key).slice(0, 12));

export class PayloadKeys {
  /** The first encrypts. The others only read what they once encrypted. */
  private readonly keys: Buffer[];

  constructor(listed = '') {
    const texts = listed.split(/[\s,]+/).filter(Boolean);
    this.keys = texts.map((text) => Buffer.from(text, 'base64'));
    if (this.keys.every(({ length }) => length === KEY_BYTES)) return;
    throw new InputError(
      `QUINTET_PAYLOAD_KEY must be ${KEY_BYTES} bytes in base64.`,
      `Make one with: openssl rand -base64 ${KEY_BYTES}`,
    );
  }

  seal(payload: Payload): Payload {
    const [key] = this.keys;
    if (!key) return payload;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const plain = [
      `${JSON.stringify(payload.metadata ?? {})}\n`,
      Buffer.from(payload.data ?? '', 'base64'),
    ];
    const sealed = [...plain.map((part) => cipher.update(part)), cipher.final()];
    return {
      metadata: { encoding: ENCRYPTED, [KEY_ID]: idOf(key) },
      data: Buffer.concat([nonce, cipher.getAuthTag(), ...sealed]).toString('base64'),
    };
  }

  /** What is not encrypted passes as it is, such as a signal from the Temporal UI. */
  open(payload: Payload): Payload {
    if (payload.metadata?.encoding !== ENCRYPTED) return payload;
    const key = this.keys.find((each) => idOf(each) === payload.metadata?.[KEY_ID]);
    if (!key) {
      throw new QuintetError(
        'A run is encrypted with a key that is not in QUINTET_PAYLOAD_KEY.',
        'Add that key.',
      );
    }
    const data = Buffer.from(payload.data ?? '', 'base64');
    const decipher = createDecipheriv(CIPHER, key, data.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(data.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const plain = Buffer.concat([
      decipher.update(data.subarray(NONCE_BYTES + TAG_BYTES)),
      decipher.final(),
    ]);
    const end = plain.indexOf('\n');
    return {
      metadata: JSON.parse(plain.toString('utf8', 0, end)) as Payload['metadata'],
      data: plain.toString('base64', end + 1),
    };
  }
}
