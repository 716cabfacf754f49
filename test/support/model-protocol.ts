// A request to the model server and its answer, in one form for both APIs.
import type { IncomingHttpHeaders } from 'node:http';

export interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
  is_error?: boolean;
  source?: { media_type: string; data: string };
}

export interface Message {
  role: string;
  content: string | Block[];
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

export interface ModelRequest {
  api: 'messages' | 'responses';
  model: string;
  headers: IncomingHttpHeaders;
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  messages: Message[];
  /** Every prompt of the conversation, oldest first, without the agent's own reminders. */
  prompts: string[];
  /** The latest of them. */
  prompt: string;
  /** Every image that came with them, as a data URL. */
  images: string[];
  /** The results of the tools called since that prompt. Their count is the step of a script. */
  toolResults: ToolResult[];
}

export type Answer =
  /** `compacts`: it answers the request of Codex's default provider for a compaction. */
  (
    | { type: 'text'; text: string; compacts?: boolean }
    // Codex has an MCP server's tools in a namespace.
    | { type: 'tool'; name: string; input: unknown; namespace?: string }
  ) & { usage?: { inputTokens: number; outputTokens: number } };
