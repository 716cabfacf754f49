// Any agent that speaks the Agent Client Protocol.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate as updatesHandled } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Access } from '../../domain/run/turns/role.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { talkOverStdio } from '../shared/agent-process.js';
import { lostConversation, otherError } from '../shared/failures.js';
import { handOffIn } from '../shared/json-answer.js';
import { type KeepAlive, startKeepAlive } from '../shared/keep-alive.js';
import { grantedServers, WITHOUT_PROJECT_SETTINGS } from './equipment.js';
import { turnEndFor, failureOf } from './failure.js';
import { imageBlocks } from './images.js';
import { readSavedSession, saveSession } from './saved-session.js';
import {
  chooseModel,
  initializeAgent,
  newSession,
  resumeMethod,
  type Session,
  streamOf,
} from './session.js';
import { openToolBridge } from './tool-bridge.js';
import { followUpdates } from './updates.js';

export const HOW_TO_HAND_OFF =
  '\n\n# Your answer\n\nEnd your last message with the hand-off: one JSON object, in a `json` ' +
  'code block, that fits this JSON Schema.\n\n';

const WRITING: (acp.ToolKind | null | undefined)[] = ['edit', 'delete', 'move'];

// Token counts are not in the stable protocol yet, but agents send them.
const count = z.int().nonnegative().catch(0);
const withTokens = z.object({
  usage: z.object({
    inputTokens: count,
    cachedReadTokens: count,
    cachedWriteTokens: count,
    outputTokens: count,
    thoughtTokens: count,
  }),
});

export function acpAgent(command: [string, ...string[]]): Agent {
  return {
    async turn(request, context) {
      context.signal.throwIfAborted();
      const { conversation, cwd } = request;
      const began =
        conversation === null ? undefined : readSavedSession(context.stateDir, conversation);
      if (conversation !== null && began && began.cwd !== cwd) {
        return lostConversation(conversation);
      }

      const bridge = context.tools?.length ? await openToolBridge(context.tools) : undefined;
      const keepAlive = startKeepAlive(context.emit);
      try {
        const turn = { request, context, mcpServers: bridge ? [bridge.server] : [], keepAlive };
        const openings = { sockets: bridge ? [bridge.address] : [] };
        const env = { ...context.env, ...WITHOUT_PROJECT_SETTINGS };
        return await talkOverStdio({ command, cwd, openings }, { ...context, env }, (child) =>
          runTurn(child, turn),
        );
      } finally {
        keepAlive.stop();
        bridge?.close();
      }
    },
  };
}

interface TurnSetup {
  request: TurnRequest;
  context: TurnContext;
  mcpServers: acp.McpServer[];
  keepAlive: KeepAlive;
}

/** Answers for the absent person. It picks "once", so that the agent saves no lasting rule. */
function answerPermissionRequest(
  { toolCall, options }: acp.RequestPermissionRequest,
  access: Access,
): acp.RequestPermissionResponse {
  const wanted = access === 'read' && WRITING.includes(toolCall.kind) ? 'reject' : 'allow';
  const option = options.find(({ kind }) => kind === `${wanted}_once`);
  return {
    outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
  };
}

async function runTurn(child: ChildProcessWithoutNullStreams, setup: TurnSetup): Promise<TurnEnd> {
  const { request, context, keepAlive } = setup;
  /** Unset until the prompt is sent: what comes before is a replay of earlier turns. */
  let current: { id: string; follower: ReturnType<typeof followUpdates> } | undefined;
  const { agent } = acp
    .client({ name: 'quintet' })
    .onRequest(acp.methods.client.session.requestPermission, ({ params }) =>
      answerPermissionRequest(params, request.access),
    )
    .onNotification(acp.methods.client.session.update, ({ params }) => {
      if (params.sessionId === current?.id) current.follower.take(params.update);
    })
    .connect(streamOf(child));

  try {
    const initialized = await initializeAgent(agent);
    const session = await openSession(agent, initialized, setup);
    if (!session) return lostConversation(request.conversation ?? '');
    context.emit({ type: 'conversation', id: session.id });
    if (request.model !== null) await chooseModel(agent, session, request.model);

    await updatesHandled();
    current = {
      id: session.id,
      follower: followUpdates(session.id, request.cwd, context, keepAlive),
    };
    const text = request.prompt + HOW_TO_HAND_OFF + JSON.stringify(request.schema);
    const takesImages = initialized.agentCapabilities?.promptCapabilities?.image;
    const images = takesImages ? await imageBlocks(context.images) : [];
    const response = await agent
      .request(acp.methods.agent.session.prompt, {
        sessionId: session.id,
        prompt: [{ type: 'text', text }, ...images],
      })
      .finally(updatesHandled);
    reportTokens(response, context);
    return response.stopReason === 'end_turn'
      ? { type: 'result', output: handOffIn(current.follower.finish(), request.schema) }
      : otherError(`The agent stopped early: ${response.stopReason}.`);
  } catch (error) {
    return turnEndFor(error);
  } finally {
    current?.follower.finish();
  }
}

/** Undefined when the conversation cannot be continued. */
async function openSession(
  agent: acp.ClientContext,
  initialized: acp.InitializeResponse,
  { request: { cwd, conversation }, context, mcpServers: own }: TurnSetup,
): Promise<Session | undefined> {
  const resume = resumeMethod(initialized);
  const mcpServers = [...own, ...grantedServers(context, initialized)];
  if (conversation === null) {
    const session = await newSession(agent, { cwd, mcpServers });
    saveSession(context.stateDir, session.id, { cwd, costUsd: 0 });
    return session;
  }
  if (!resume) return undefined;
  try {
    const resumed = await agent.request(resume, { sessionId: conversation, cwd, mcpServers });
    return { id: conversation, options: resumed?.configOptions ?? [] };
  } catch (error) {
    // Agents have no common way to say that a session is gone.
    if (error instanceof acp.RequestError && failureOf(error).kind !== 'auth') return undefined;
    throw error;
  }
}

function reportTokens(response: unknown, { emit }: TurnContext): void {
  const used = withTokens.safeParse(response).data?.usage;
  if (!used) return;
  const inputTokens = used.inputTokens + used.cachedReadTokens + used.cachedWriteTokens;
  const outputTokens = used.outputTokens + used.thoughtTokens;
  emit({ type: 'usage', usage: { inputTokens, outputTokens, costUsd: null } });
}
