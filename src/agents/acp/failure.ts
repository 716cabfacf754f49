// ACP has a code for a missing sign-in, and for nothing else that a model's API can say. The rest
// is read from the message, which agents pass on from their provider.
import { RequestError } from '@agentclientprotocol/sdk';
import { QuintetError } from '../../domain/errors.js';
import type { AgentErrorKind } from '../../domain/run/turns/role.js';
import type { TurnEnd } from '../agent.js';
import {
  billingError,
  certificateError,
  type Failure,
  isAboutBilling,
  isAboutCertificate,
  otherError,
} from '../shared/failures.js';

const CODES: Record<number, AgentErrorKind> = {
  [-32_000]: 'auth',
  // Some agents use the HTTP status.
  401: 'auth',
  403: 'auth',
  429: 'overloaded',
};

const WORDS: [RegExp, AgentErrorKind][] = [
  [/usage.limit|daily (quota|limit)/i, 'usage_limit'],
  [/rate.?limit|too many requests|overloaded|resource.exhausted/i, 'overloaded'],
  [/api.?key|unauthori[sz]ed|authenticat|\b401\b/i, 'auth'],
  [
    /service unavailable|bad gateway|internal server error|(cannot|unable to) connect|ECONN|\b(429|50[0234]|529)\b/i,
    'overloaded',
  ],
];

interface AcpError {
  code: number;
  message: string;
  data?: unknown;
}

export function failureOf({ code, message, data }: AcpError): Failure {
  const said = data === undefined || data === null ? message : `${message} ${JSON.stringify(data)}`;
  if (code === 402 || isAboutBilling(said)) return billingError(said);
  if (isAboutCertificate(said)) {
    return certificateError(said, 'NODE_EXTRA_CA_CERTS or SSL_CERT_FILE');
  }
  const kind = WORDS.find(([words]) => words.test(said))?.[1] ?? CODES[code] ?? 'other';
  const advice = kind === 'auth' ? "\nSign in with the agent's own command, or set its key." : '';
  return { type: 'error', kind, message: said + advice };
}

/**
 * The turn's end for a refusal by the agent. Any other error is a broken connection, and is
 * rethrown.
 */
export function turnEndFor(error: unknown): TurnEnd {
  if (error instanceof RequestError) return failureOf(error);
  if (error instanceof QuintetError) return otherError(error.message);
  throw error;
}
