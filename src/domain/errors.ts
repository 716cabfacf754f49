/** A failure that a person can act on. The message names the cause and the fix. */
export class QuintetError extends Error {
  override name = 'QuintetError';
}

/** Bad usage or input, found before anything was started. */
export class InputError extends QuintetError {
  override name = 'InputError';
}

/** Another run has left its work under this id. */
export class IdTakenError extends InputError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function codeOf(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/** The `code` of a refusal by the server: its gRPC status. */
export const NOT_FOUND = 5;
export const ALREADY_EXISTS = 6;

/** The type of the failure by which an activity asks for more free disk. */
export const LOW_DISK = 'LowDisk';

export class LowDiskError extends QuintetError {
  override name = LOW_DISK;
}

/** For what an earlier stage has made. It can only be missing through a bug in the process. */
export function known<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what} yet.`);
  return value;
}
