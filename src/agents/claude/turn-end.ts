// Works out from Claude Code's messages when a turn has ended, and how.
import type {
  SDKAssistantMessageError,
  SDKMessage,
  SDKRateLimitInfo,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { AgentErrorKind } from '../../domain/run/turns/role.js';
import type { TurnEnd } from '../agent.js';
import {
  billingError,
  certificateError,
  isAboutBilling,
  isAboutCertificate,
} from '../shared/failures.js';

const KINDS: Partial<Record<SDKAssistantMessageError, AgentErrorKind>> = {
  authentication_failed: 'auth',
  oauth_org_not_allowed: 'auth',
  account_on_hold: 'auth',
  verification_required: 'auth',
  cloud_credential_error: 'auth',
  rate_limit: 'overloaded',
  overloaded: 'overloaded',
  server_error: 'overloaded',
};

const SIGN_IN = 'Set a valid ANTHROPIC_API_KEY, or sign in with `claude`.';

interface Observed {
  /** Whether the key came from the environment. Other credentials can be renewed by a retry. */
  fixedKey?: boolean;
  failure?: SDKAssistantMessageError;
  /** The names that the API and Claude Code give the failure. */
  codes?: string;
  limit?: SDKRateLimitInfo;
  lastHandOff?: unknown;
}

/** The SDK's types leave these fields out, so the message's words are read as well. */
function codesOf(message: object): string {
  const { error, api_error, api_error_code, api_error_type } = message as Record<string, string>;
  return [error, api_error, api_error_code, api_error_type].join(' ');
}

/**
 * Returns a function to call with each message of a turn. That returns the turn's end once a
 * message decides it.
 */
export function turnEndWatcher(): (message: SDKMessage) => TurnEnd | undefined {
  const observed: Observed = {};
  return (message) => {
    if (message.type === 'result') return turnEndOf(message, observed);
    if (message.type === 'rate_limit_event') observed.limit = message.rate_limit_info;
    if (message.type === 'assistant') {
      observed.failure = message.error;
      observed.codes = codesOf(message);
      for (const block of message.message.content) {
        if (block.type === 'tool_use' && block.name === 'StructuredOutput') {
          observed.lastHandOff = block.input;
        }
      }
    }
    if (message.type !== 'system') return undefined;
    if (message.subtype === 'init') {
      observed.fixedKey = message.apiKeySource === 'ANTHROPIC_API_KEY';
    }
    if (message.subtype === 'api_retry' && message.error_status === 401 && observed.fixedKey) {
      return { type: 'error', kind: 'auth', message: `The API refused the key (401). ${SIGN_IN}` };
    }
    return undefined;
  };
}

function turnEndOf(result: SDKResultMessage, observed: Observed): TurnEnd {
  if (result.subtype === 'error_max_structured_output_retries') {
    // The caller says what is wrong with it, as for any other agent.
    return { type: 'result', output: observed.lastHandOff };
  }
  if (result.subtype !== 'success') {
    const message = result.errors.join('\n') || result.subtype;
    const kind = message.includes('No conversation found') ? 'conversation_lost' : 'other';
    return { type: 'error', kind, message };
  }
  if (!result.is_error) return { type: 'result', output: result.structured_output };
  return failureOf(result.result, result.api_error_status, observed);
}

function failureOf(
  message: string,
  status: number | null | undefined,
  { failure, codes = '', limit }: Observed,
): TurnEnd {
  const limited = failure === 'rate_limit' && limit?.status === 'rejected' && !limit.isUsingOverage;
  const overage = limited && limit.rateLimitType === 'overage';
  // A subscription's own window opens again, even when Claude Code speaks of credit.
  if (limited && limit.resetsAt && !overage) {
    const retryAt = new Date(limit.resetsAt * 1000).toISOString();
    return { type: 'error', kind: 'usage_limit', message, retryAt };
  }
  if (overage || status === 402 || isAboutBilling(`${codes} ${message}`)) {
    return billingError(message);
  }
  if (limited) return { type: 'error', kind: 'usage_limit', message };
  if (!status && (/\b(tls|ssl)_(cert|untrusted)/.test(codes) || isAboutCertificate(message))) {
    return certificateError(message, 'NODE_EXTRA_CA_CERTS');
  }
  // Claude Code gives advice for these itself.
  if (/org_disabled|provider_credentials/.test(codes)) {
    return { type: 'error', kind: 'auth', message };
  }
  const kind = (failure && KINDS[failure]) ?? 'other';
  const advice = failure === 'authentication_failed' ? `\n${SIGN_IN}` : '';
  return { type: 'error', kind, message: message + advice };
}
