// The failures by which an activity asks for a `sandbox` gate.
import { QuintetError } from '../errors.js';

export const NO_SANDBOX_HERE = 'NoSandbox';
export const FAILS_IN_SANDBOX = 'FailsInSandbox';

export class NoSandboxError extends QuintetError {
  override name = NO_SANDBOX_HERE;
}

export class FailsInSandboxError extends QuintetError {
  override name = FAILS_IN_SANDBOX;
}
