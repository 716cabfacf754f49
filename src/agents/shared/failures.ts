// The errors with which any adapter may end a turn.
import type { TurnEnd } from '../agent.js';

export type Failure = Extract<TurnEnd, { type: 'error' }>;

export function otherError(message: string): Failure {
  return { type: 'error', kind: 'other', message };
}

export function lostConversation(id: string): Failure {
  return { type: 'error', kind: 'conversation_lost', message: `No conversation is named ${id}.` };
}

export const serverTrouble = (name: string, why: string) =>
  `The MCP server ${name} is not available in this turn (${why}).`;

/**
 * Claude Code's and Codex's conversation ids are UUIDs. Any other id counts as a lost conversation.
 */
export function isUuid(id: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);
}

// The message of a brief rate limit may mention credit too, so each pattern requires that something
// ran out.
const BILLING = [
  /spend(ing)?.?(limit|cap)|API usage (limits|threshold)|billing.(error|hard.limit|not.active|disabled)/i,
  /credit.balance|out of (\w+ )?(credits|usage)|insufficient.(quota|credits?|balance|funds)/i,
  /credits.(are )?required|payment required|budget (has been )?exceeded|exceeded.?budget/i,
];

/** Whether a provider's or gateway's words or code say that the account may spend no more. */
export const isAboutBilling = (said: string) => BILLING.some((words) => words.test(said));

const CERTIFICATE =
  /\b(self.signed|invalid peer|local issuer|verify the first|SSL|TLS|CA) certificate|certificate (has |is )?(expired|revoked|not yet valid|verif|hostname)|[A-Z]_CERT(_|\b)|\bCERT_[A-Z]|UNABLE_TO_VERIFY_LEAF|cert's altnames/i;

export const isAboutCertificate = (said: string) => CERTIFICATE.test(said);

/** Like a bad key, it needs a person, and waiting does not help. */
export function billingError(said: string): Failure {
  const message = `${said}\nAdd credit or raise the spending limit with the model's provider, or use another account.`;
  return { type: 'error', kind: 'auth', cause: 'billing', message };
}

/** `variable` is where the program looks for more authorities to trust. */
export function certificateError(said: string, variable: string): Failure {
  const message = `${said}\nName the file of the certificate's authority in ${variable}, or have an expired or misnamed certificate replaced.`;
  return { type: 'error', kind: 'auth', cause: 'certificate', message };
}
