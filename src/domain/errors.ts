/** A failure that a person can act on. Its message is the problem, and then the hint. */
export class QuintetError extends Error {
  override name = 'QuintetError';
  /** What is wrong. */
  readonly problem: string;
  /** What to do next. Empty if the error was made without one. */
  readonly hint: string;

  constructor(problem: string, hint: string, options?: ErrorOptions);
  /** @deprecated Say what to do next: give the problem, and then a hint. */
  constructor(message?: string, options?: ErrorOptions);
  constructor(problem = '', second?: string | ErrorOptions, options?: ErrorOptions) {
    const [hint, given] = typeof second === 'string' ? [second, options] : ['', second];
    super(withHint(problem, hint), given);
    this.problem = problem;
    this.hint = hint;
  }
}

/** For a rule that says why something cannot be done. Spread it into an error, or into `withHint`. */
export type Explanation = [problem: string, hint: string];

/** After a program's output or a list, the hint starts a line of its own. */
export function withHint(problem: string, hint: string): string {
  if (!hint) return problem;
  return `${problem}${problem.includes('\n') ? '\n' : ' '}${hint}`;
}

/** Bad usage or input, found before anything was started. */
export class InputError extends QuintetError {
  override name = 'InputError';
}

/**
 * An activity's failure that the workflow acts on, mostly by opening a gate. It has no hint,
 * because the gate's choices say what to do.
 */
export class AsksWorkflowError extends QuintetError {
  constructor(text: string) {
    super(text, '');
  }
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

/**
 * Asserts that an earlier step has produced this value. Only a bug in the workflow can leave it
 * missing.
 */
export function known<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what} yet.`);
  return value;
}
