// Most of a turn's input is what the last turn's was. So a large input is cut into parts, each named
// by its hash, and carries only those that the host has not been sent.
import { mapValues } from '../map-values.js';

/** Smaller values stay where they are. */
const PART_CHARS = 2000;

/** The error of a host that lacks a part, after which the input is sent whole. */
export const PART_MISSING = 'InputPartMissing';

export interface PackedInput {
  /** The input, with `{$part: name}` for each part. Parts hold such names too. */
  packed: unknown;
  /** As JSON, by name. */
  parts: Record<string, string>;
}

function mapChildren(value: unknown, change: (each: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  if (typeof value !== 'object' || value === null) return value;
  return mapValues(value as Record<string, unknown>, change);
}

const isSmall = (value: unknown) => (JSON.stringify(value) ?? '').length < PART_CHARS;

/** `store` takes a part's JSON, and returns its name. */
export function pack(value: unknown, store: (json: string) => string): unknown {
  if (isSmall(value)) return value;
  const rest = mapChildren(value, (each) => pack(each, store));
  return isSmall(rest) ? rest : { $part: store(JSON.stringify(rest)) };
}

export function unpack(value: unknown, load: (name: string) => string): unknown {
  const name = (value as { $part?: unknown } | null | undefined)?.$part;
  const rest: unknown = typeof name === 'string' ? JSON.parse(load(name)) : value;
  return mapChildren(rest, (each) => unpack(each, load));
}
