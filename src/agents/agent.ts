import type { Environment } from '../domain/environment.js';
import type { AttachedFile, ImageType } from '../domain/run/turns/attachments.js';
import type { Access, AgentErrorKind, Role } from '../domain/run/turns/role.js';
import type { AuthCause } from '../domain/run/turns/turn.js';
import type { Usage } from '../domain/run/turns/usage.js';
import type { Supervisor } from '../processes/supervisor.js';
import type { Confine } from '../processes/confine.js';
import type { FileRules, NetworkRules } from '../sandbox/policy.js';

export interface TurnRequest {
  role: Role;
  runId: string;
  /** The sub-issue's key, or null. */
  key: string | null;
  /** Under --attempts, the number of the attempt that this turn makes, from 1. */
  attempt?: number;
  round: number;
  cwd: string;
  access: Access;
  model: string | null;
  /** A conversation to continue, or null for a new one. */
  conversation: string | null;
  prompt: string;
  /** JSON Schema (draft 7) of the hand-off. */
  schema: Record<string, unknown>;
  /** Readable for the whole run. The prompt names them too. */
  attachments?: AttachedFile[];
}

export type AttachedImage = AttachedFile & { mediaType: ImageType };

export type AgentEvent =
  /** Sent as early as possible, so that a crashed turn can be resumed. */
  | { type: 'conversation'; id: string }
  | { type: 'text'; text: string }
  /** One line on what the agent is doing, such as "Edit src/login.ts". */
  | { type: 'action'; text: string }
  /** What was used since the last such event. The caller adds them up. */
  | { type: 'usage'; usage: Usage }
  /** A sign of life with nothing to show. Any event resets the idle limit. */
  | { type: 'alive' };

export type TurnEnd =
  /** `output` is not validated yet, and is undefined when the agent answered only in prose. */
  | { type: 'result'; output: unknown }
  | { type: 'error'; kind: AgentErrorKind; message: string; retryAt?: string; cause?: AuthCause };

export interface AgentTool {
  name: string;
  description: string;
  /** JSON Schema of an object. The input is not checked against it. */
  inputSchema: Record<string, unknown>;
  /** The message of a rejection goes back to the agent as the tool's error. */
  call(input: unknown): Promise<string>;
}

/**
 * Resolves true once the model has the message, and false when the turn ends without that being
 * known. It never rejects, and it has settled by the time the turn has.
 */
export type Steer = (text: string) => Promise<boolean>;

/** Its `env`, `headers`, arguments and address may hold secrets. `from` says whose file defines it. */
export type McpServer = { name: string; from: 'quintet' | 'claude' | 'codex' | 'repository' } & (
  | { command: [string, ...string[]]; env: Environment; cwd?: string }
  | {
      type: 'http' | 'sse';
      url: string;
      headers: Record<string, string>;
      /** Claude Code's own fields. */
      signIn: { oauth?: unknown; headersHelper?: string };
    }
);

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface ProjectHook {
  event: HookEvent;
  matcher?: string;
  timeoutMs: number;
  run(input: object): Promise<{ exitCode: number | null; stdout: string; stderr: string }>;
}

/** What the role has been granted, as far as `CAPABILITIES` says that its agent can take it. */
export interface Equipment {
  servers: McpServer[];
  web: boolean;
  hooks: ProjectHook[];
  /** The project's instructions for a file of the checkout that the agent has not had yet. */
  instructionsFor?: (file: string) => string;
}

export interface TurnContext {
  equipment?: Equipment;
  env: Environment;
  supervisor: Supervisor;
  /** A folder of the run's, outside the checkout, for what an adapter must know after a crash. */
  stateDir: string;
  /** For an agent with a sandbox of its own: what its commands may touch, and reach. */
  folders?: FileRules;
  network?: NetworkRules;
  /** Present when the agent's program is to be started in Quintet's sandbox. */
  confine?: Confine;
  /** The attached images that the conversation has yet to be shown. */
  images?: AttachedImage[];
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
  /** Called once with a result as soon as it is known, before the agent's processes are ended. */
  onResult: (output: unknown) => void;
  /** For reading roles too. Give the same in every turn: a conversation may keep its first ones. */
  tools?: AgentTool[];
  /** Called once, when the agent can take messages in mid-turn. Never, for one that cannot. */
  onSteerable?: (steer: Steer) => void;
}

export interface Agent {
  /**
   * Takes one turn. When it settles, none of the agent's processes is left, and the checkout holds
   * nothing of the adapter's own. It rejects only when `signal` aborts, with the signal's reason.
   */
  turn(request: TurnRequest, context: TurnContext): Promise<TurnEnd>;
  /**
   * Removes what a turn that died with its worker left in a checkout. `turn` does so too; call
   * this before taking a checkpoint of such a checkout.
   */
  tidy?(cwd: string): void;
  /** Starts the program in an empty folder, with no turn. Says why it failed, if it did. */
  startFault?(env: Environment, confine?: Confine): Promise<string | undefined>;
}
