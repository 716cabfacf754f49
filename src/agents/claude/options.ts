// How Claude Code is started for a turn: what it loads, what it may do, and what it can see.
import { realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { HookCallback, Options } from '@anthropic-ai/claude-agent-sdk';
import { DEFAULT_COMMAND_TIMEOUT_MS } from '../../domain/verdicts/check.js';
import type { Environment } from '../../domain/environment.js';
import type { TurnContext, TurnRequest } from '../agent.js';
import { modelCredentials } from '../shared/credentials.js';
import { GIT_ONLY, rule, type Scope, type ToolInput, toolsFor } from './permissions.js';
import { fileRules, portBridges, sandboxFor } from './sandbox.js';

// Set when Quintet is started from inside Claude Code. They would tie the agent to that session.
const OF_A_SESSION =
  /^(CLAUDECODE|AI_AGENT|SANDBOX_RUNTIME|CLAUDE_(PID|EFFORT|PROJECT_DIR|AGENT_SDK_.*)|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(CHILD|SESSION|MESSAGING|HOST|STARTER|BRIDGE|REMOTE|RETRY_WATCHDOG)(_.*)?))$/;

const SANDBOX_NOTE =
  'The sandbox shows empty stand-ins such as .bashrc, .mcp.json and .claude/ in the checkout. ' +
  'They are not part of the project or of any change: leave them alone and do not report them.';

export function optionsFor(
  request: TurnRequest,
  context: TurnContext,
  sandboxed: boolean,
): Options {
  const checkout = realpathSync(request.cwd);
  const scope: Scope = { checkout, rules: fileRules(context), access: request.access, sandboxed };
  const note = sandboxed ? SANDBOX_NOTE : request.access === 'read' ? GIT_ONLY : undefined;

  return {
    cwd: request.cwd,
    model: request.model ?? undefined,
    env: ownEnvironment(context, sandboxed ? portBridges(context) : ''),
    systemPrompt: { type: 'preset', preset: 'claude_code', append: note },
    outputFormat: { type: 'json_schema', schema: request.schema },
    includePartialMessages: true,
    // A task's "@file" or "/command" is only text.
    verbatimPrompts: true,

    // The user's settings carry the sign-in. A repository's could run commands, so none is loaded.
    settingSources: ['user'],
    strictMcpConfig: true,
    settings: { disableAllHooks: true, autoMemoryEnabled: false, includeGitInstructions: false },
    // The settings hold no secret, and every version of Claude Code reads them from its arguments.
    settingsDelivery: 'argv',

    permissionMode: 'dontAsk',
    tools: toolsFor(request.access),
    hooks: { PreToolUse: [{ hooks: [permissionHook(scope)] }] },
    sandbox: sandboxed ? sandboxFor(scope, context) : { enabled: false },
  };
}

function ownEnvironment({ env, stateDir }: TurnContext, prelude: string): Environment {
  const beforeEachCommand = path.join(stateDir, 'claude-shell.sh');
  writeFileSync(beforeEachCommand, `unset ${modelCredentials(env).join(' ')}\n${prelude}`);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !OF_A_SESSION.test(name))),
    CLAUDE_ENV_FILE: beforeEachCommand,
    // Long waits are left to the workflow, where they survive a crash and show in the status.
    CLAUDE_CODE_MAX_RETRIES: '2',
    // Nothing outlives a turn, and a background task would hold its result back.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    BASH_MAX_TIMEOUT_MS: String(DEFAULT_COMMAND_TIMEOUT_MS),
  };
}

function permissionHook(scope: Scope): HookCallback {
  return async (event) => {
    if (event.hook_event_name !== 'PreToolUse') return {};
    const ruling = rule(event.tool_name, event.tool_input as ToolInput, event.cwd, scope);
    if (ruling.type === 'pass') return {};
    return {
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: ruling.type,
        ...(ruling.type === 'allow'
          ? { updatedInput: ruling.input }
          : { permissionDecisionReason: ruling.reason }),
      },
    };
  };
}
