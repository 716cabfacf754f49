// A trusted repository's hooks. Quintet runs them, because Claude Code would do so outside the sandbox.
import type {
  HookCallbackMatcher,
  HookEvent,
  HookJSONOutput,
} from '@anthropic-ai/claude-agent-sdk';
import { parseJson } from '../../domain/json.js';
import type { ProjectHook } from '../agent.js';

const BLOCKS = 2;
const SECONDS_TO_END = 10;

interface Answer {
  decision?: string;
  reason?: string;
  hookSpecificOutput?: {
    permissionDecision?: string;
    permissionDecisionReason?: string;
    additionalContext?: string;
  };
}

/** A hook can refuse, and can add to what the agent knows. It cannot allow or rewrite a call. */
export function outputOf(
  event: HookEvent,
  { exitCode, stdout, stderr }: Awaited<ReturnType<ProjectHook['run']>>,
): HookJSONOutput {
  if (exitCode !== 0 && exitCode !== BLOCKS) return {};
  const answer = stdout.trimStart().startsWith('{') ? parseJson<Answer>(stdout) : undefined;
  const { permissionDecision, permissionDecisionReason, additionalContext } =
    answer?.hookSpecificOutput ?? {};
  // `ask` counts as a refusal, because no person is there to answer.
  const refuses =
    answer?.decision === 'block' || ['deny', 'ask'].includes(permissionDecision ?? '');
  if (exitCode === BLOCKS || refuses) {
    const reason = String(permissionDecisionReason ?? answer?.reason ?? stderr);
    return event === 'PreToolUse'
      ? {
          hookSpecificOutput: {
            hookEventName: event,
            permissionDecision: 'deny',
            permissionDecisionReason: reason,
          },
        }
      : { decision: 'block', reason };
  }
  const context = event === 'UserPromptSubmit' && !answer ? stdout.trim() : additionalContext;
  if (!context || event === 'Stop') return {};
  return {
    hookSpecificOutput: { hookEventName: event, additionalContext: context },
  } as HookJSONOutput;
}

function startsOn({ matcher }: ProjectHook, source: string): boolean {
  return (
    !matcher || matcher === '*' || matcher.split(/[|,]/).some((each) => each.trim() === source)
  );
}

export function projectHooks(
  hooks: ProjectHook[],
  resumes: boolean,
): [HookEvent, HookCallbackMatcher][] {
  const source = resumes ? 'resume' : 'startup';
  return hooks.flatMap((hook): [HookEvent, HookCallbackMatcher][] => {
    // A session has started before Quintet can hear of it, so these run with its prompt.
    const atStart = hook.event === 'SessionStart';
    if (atStart && !startsOn(hook, source)) return [];
    const event = atStart ? 'UserPromptSubmit' : hook.event;
    const matcher: HookCallbackMatcher = {
      matcher: atStart ? undefined : hook.matcher,
      timeout: hook.timeoutMs / 1000 + SECONDS_TO_END,
      hooks: [
        async (input) => {
          // This tool carries the hand-off, which the project's hooks must not block.
          if ('tool_name' in input && input.tool_name === 'StructuredOutput') return {};
          const result = await hook.run({
            ...input,
            hook_event_name: hook.event,
            ...(atStart && { source }),
          });
          return atStart && result.exitCode !== 0 ? {} : outputOf(event, result);
        },
      ],
    };
    return [[event, matcher]];
  });
}
