// From Codex's typed errors to Quintet's.
import type { AgentErrorKind } from '../../domain/role.js';
import type { TurnEnd } from '../agent.js';
import type { RateLimits, TurnError } from './protocol.js';

const KINDS: Record<string, AgentErrorKind> = {
  unauthorized: 'auth',
  // Like a bad key, these need a person, and waiting does not help.
  apiKeySpendLimitExceeded: 'auth',
  projectSpendLimitExceeded: 'auth',
  organizationSpendLimitExceeded: 'auth',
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

const SIGN_IN = 'Sign in with `codex login`, or set the key that your Codex provider names.';

function kindOf({ codexErrorInfo: info, message }: TurnError): AgentErrorKind {
  // Neither has a type of its own: the second comes as a usage limit, but never resets.
  if (/^(Missing environment variable|Quota exceeded)/.test(message)) return 'auth';
  if (typeof info === 'string') return KINDS[info] ?? 'other';
  const [name = '', detail] = Object.entries(info ?? {})[0] ?? [];
  const status = detail?.httpStatusCode;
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

export function failureOf(error: TurnError, limits?: RateLimits): TurnEnd {
  const kind = kindOf(error);
  const message = kind === 'auth' ? `${error.message}\n${SIGN_IN}` : error.message;
  return { type: 'error', kind, message, ...(kind === 'usage_limit' && resetOf(limits)) };
}
