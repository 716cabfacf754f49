// The part of `codex app-server`'s protocol that Quintet reads. `codex app-server generate-ts
// --experimental` prints all of it.

import type { Tokens } from '../shared/tokens.js';

export type Item = { id: string } & (
  | { type: 'userMessage'; clientId: string | null }
  | { type: 'agentMessage'; text: string }
  | { type: 'commandExecution'; command: string; commandActions: { command: string }[] }
  | { type: 'fileChange'; changes: { path: string }[] }
  | { type: 'dynamicToolCall'; tool: string }
  | { type: 'mcpToolCall'; server: string; tool: string }
  | { type: 'webSearch'; query: string }
  | { type: 'reasoning' | 'contextCompaction' }
);

export interface TurnError {
  message: string;
  additionalDetails?: string | null;
  /** A name, or an object whose one key is the name. */
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export interface Turn {
  id: string;
  status: 'completed' | 'interrupted' | 'failed' | 'inProgress';
  error: TurnError | null;
}

export type RateLimits = Record<
  'primary' | 'secondary',
  { usedPercent: number; resetsAt: number | null } | null
>;

export type Notification = { params: { threadId?: string } } & (
  | { method: 'turn/started' | 'turn/completed'; params: { turn: Turn } }
  | { method: 'item/started' | 'item/completed'; params: { item: Item } }
  // Input includes cached tokens, and output includes reasoning.
  | { method: 'thread/tokenUsage/updated'; params: { tokenUsage: { total: Tokens; last: Tokens } } }
  | { method: 'account/rateLimits/updated'; params: { rateLimits: RateLimits } }
  | {
      method: 'mcpServer/startupStatus/updated';
      params: { name: string; status: string; error: string | null };
    }
  | { method: 'error'; params: { error: TurnError; willRetry: boolean } }
);

interface Provider {
  base_url?: string | null;
  env_key?: string | null;
  /** From a header's name to the variable that holds its value. */
  env_http_headers?: Record<string, string> | null;
}

export interface UserConfig {
  mcp_servers?: Record<string, unknown> | null;
  web_search?: string | null;
  model_provider?: string | null;
  model_providers?: Record<string, Provider> | null;
  cli_auth_credentials_store?: string | null;
  shell_environment_policy?: { exclude?: string[] | null; filters?: object | null } | null;
  sandbox_workspace_write?: { writable_roots?: string[]; network_access?: boolean } | null;
}
