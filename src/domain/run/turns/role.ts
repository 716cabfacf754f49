/** The roles that an agent plays. The fifth of the team, the verifier, is not a model. */
export const ROLES = [
  'explorer',
  'planner',
  'implementer',
  'reviewer',
  'lead',
  'panelist',
  'tester',
] as const;
export type Role = (typeof ROLES)[number];

export type Access = 'read' | 'write';

export function accessOf(role: Role): Access {
  return role === 'implementer' || role === 'tester' ? 'write' : 'read';
}

/** The program behind a role. */
export type AgentSpec =
  | { type: 'claude'; name: string }
  | { type: 'codex'; name: string }
  /** Supplied by the program that starts the worker. */
  | { type: 'worker'; name: string }
  /** Without `sandbox`, an ACP agent is confined, and a command agent is not. */
  | { type: 'acp'; name: string; command: [string, ...string[]]; sandbox?: boolean }
  | { type: 'command'; name: string; command: [string, ...string[]]; sandbox?: boolean };

export const AGENT_ERROR_KINDS = [
  'overloaded',
  'usage_limit',
  'auth',
  'conversation_lost',
  'other',
] as const;
export type AgentErrorKind = (typeof AGENT_ERROR_KINDS)[number];
