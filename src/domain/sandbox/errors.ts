// The failures by which an activity asks for a `sandbox` gate.
import { AsksWorkflowError } from '../errors.js';

export const NO_SANDBOX_HERE = 'NoSandbox';
const FAILS_IN_SANDBOX = 'FailsInSandbox';
const HOOK_DENIED = 'HookDenied';

/** An answer holds only for the question that it was given to. */
export const SANDBOX_QUESTIONS = [NO_SANDBOX_HERE, FAILS_IN_SANDBOX, HOOK_DENIED] as const;

export class NoSandboxError extends AsksWorkflowError {
  override name = NO_SANDBOX_HERE;
}

export class FailsInSandboxError extends AsksWorkflowError {
  override name = FAILS_IN_SANDBOX;
}

export class HookDeniedError extends AsksWorkflowError {
  override name = HOOK_DENIED;
}
