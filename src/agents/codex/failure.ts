// From Codex's typed errors to Quintet's.
import type { AgentErrorKind } from '../../domain/run/turns/role.js';
import {
  billingError,
  certificateError,
  type Failure,
  isAboutBilling,
} from '../shared/failures.js';
import type { RateLimits, TurnError } from './protocol.js';

const KINDS: Record<string, AgentErrorKind> = {
  unauthorized: 'auth',
  usageLimitExceeded: 'usage_limit',
  rateLimitExceeded: 'overloaded',
  serverOverloaded: 'overloaded',
  flexUnavailable: 'overloaded',
  internalServerError: 'overloaded',
  httpConnectionFailed: 'overloaded',
  responseStreamConnectionFailed: 'overloaded',
  responseStreamDisconnected: 'overloaded',
  responseTooManyFailedAttempts: 'overloaded',
};

const SIGN_IN =
  'Sign in with `codex login`, or set CODEX_API_KEY, which comes before a login, or the key that your Codex provider names.';

/** These come as a usage limit, but never reset. */
const NO_QUOTA = /^(Quota exceeded|To use Codex with your)/;

function typeOf({ codexErrorInfo: info }: TurnError): { name: string; status?: number | null } {
  if (typeof info === 'string') return { name: info };
  const [name = '', detail] = Object.entries(info ?? {})[0] ?? [];
  return { name, status: detail?.httpStatusCode };
}

function kindOf(error: TurnError): AgentErrorKind {
  if (error.message.startsWith('Missing environment variable')) return 'auth';
  const { name, status } = typeOf(error);
  if (!status) return KINDS[name] ?? 'other';
  if (status === 401 || status === 403) return 'auth';
  return status === 408 || status === 429 || status >= 500 ? 'overloaded' : 'other';
}

/** When the last of the windows that are used up opens again. */
function resetOf(limits?: RateLimits): { retryAt?: string } {
  const resets = [limits?.primary, limits?.secondary].flatMap((window) =>
    window?.resetsAt && window.usedPercent >= 100 ? window.resetsAt : [],
  );
  return resets.length > 0 ? { retryAt: new Date(Math.max(...resets) * 1000).toISOString() } : {};
}

export function failureOf(error: TurnError, limits?: RateLimits): Failure {
  const { message } = error;
  const { name, status } = typeOf(error);
  const kind = kindOf(error);
  const reset = kind === 'usage_limit' ? resetOf(limits) : {};
  // A subscription's own window opens again, even when Codex speaks of credit.
  const billing = status === 402 || NO_QUOTA.test(message) || isAboutBilling(`${name} ${message}`);
  if (billing && !reset.retryAt) return billingError(message);
  return kind === 'auth' ? signInError(message) : { type: 'error', kind, message, ...reset };
}

export function signInError(message: string): Failure {
  return { type: 'error', kind: 'auth', message: `${message}\n${SIGN_IN}` };
}

export const untrustedServer = (said: string) => certificateError(said, 'CODEX_CA_CERTIFICATE');
