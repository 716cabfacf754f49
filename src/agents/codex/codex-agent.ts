// Codex, through `codex app-server`.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { messageOf } from '../../domain/errors.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { talkOverStdio } from '../shared/agent-process.js';
import { isUuid, lostConversation, otherError, serverTrouble } from '../shared/failures.js';
import { handOffIn } from '../shared/json-answer.js';
import { type KeepAlive, startKeepAlive } from '../shared/keep-alive.js';
import { callTool, toolDeclaration } from '../shared/tools.js';
import { certificateWatcher } from './certificate.js';
import { type Connection, connect, Refusal } from './connection.js';
import { skillsFound } from './equipment.js';
import { failureOf, signInError } from './failure.js';
import { type Meter, usageMeter } from './meter.js';
import { chooseCodex } from './program.js';
import { showProgress } from './progress.js';
import type { Notification, RateLimits, TurnError, UserConfig } from './protocol.js';
import { START_OVERRIDES, threadSettings } from './settings.js';
import { type EnvironmentKey, environmentKey, KeyRefusal, signIn } from './sign-in.js';
import { steering } from './steering.js';
import { strictSchema } from './strict-schema.js';

const GONE = /no rollout found|not found|is archived|is empty/i;

const asInput = (text: string) => [{ type: 'text', text, text_elements: [] }];

export const codexAgent: Agent = {
  async turn(request, context) {
    context.signal.throwIfAborted();
    const { conversation, cwd } = request;
    if (conversation !== null && !isUuid(conversation)) return lostConversation(conversation);
    let program: string;
    let outputSchema: object;
    try {
      program = (await chooseCodex(context.env)).path;
      outputSchema = strictSchema(request.schema);
    } catch (error) {
      return otherError(messageOf(error));
    }

    const key = await environmentKey(program, context.env, context.signal);
    const overrides = [...START_OVERRIDES, ...(key?.overrides ?? [])].flatMap((one) => ['-c', one]);
    const keepAlive = startKeepAlive(context.emit);
    const meter = usageMeter((usage) => context.emit({ type: 'usage', usage }));
    const exited = new AbortController();
    try {
      const turn = { request, context, outputSchema, key, keepAlive, meter, exited: exited.signal };
      return await talkOverStdio(
        { name: 'Codex', command: [program, 'app-server', ...overrides], cwd },
        context,
        (child) => runTurn(child, turn),
      );
    } finally {
      keepAlive.stop();
      exited.abort();
      await meter.finish();
    }
  },
};

interface TurnSetup {
  request: TurnRequest;
  context: TurnContext;
  outputSchema: object;
  key: EnvironmentKey | undefined;
  keepAlive: KeepAlive;
  meter: Meter;
  /** Aborts when the program is gone, however the turn ended. */
  exited: AbortSignal;
}

async function runTurn(child: ChildProcessWithoutNullStreams, setup: TurnSetup): Promise<TurnEnd> {
  const { request, context, outputSchema, keepAlive, meter, exited } = setup;
  const { emit, tools = [] } = context;
  let threadId: string | undefined;
  let turnId: string | undefined;
  let config: UserConfig = {};
  let answer = '';
  let limits: RateLimits | undefined;
  let finish: (end: TurnEnd | Promise<TurnEnd>) => void;
  const finished = new Promise<TurnEnd>((resolve) => (finish = resolve));

  const watchCertificate = certificateWatcher(context.env);
  const { queue, observe, allSent } = steering((text, clientUserMessageId) =>
    codex.request('turn/steer', {
      threadId,
      expectedTurnId: turnId,
      clientUserMessageId,
      input: asInput(text),
    }),
  );
  exited.addEventListener('abort', () => queue.close());

  const explain = async (error: TurnError) =>
    (await watchCertificate(error, false, config)) ?? failureOf(error, limits);

  function notified(said: Notification): void {
    if (said.method === 'account/rateLimits/updated') limits = said.params.rateLimits;
    if (said.method === 'mcpServer/startupStatus/updated' && said.params.status === 'failed') {
      emit({ type: 'text', text: serverTrouble(said.params.name, said.params.error ?? 'failed') });
    }
    if (threadId && said.params.threadId !== threadId) return;
    meter.observe(said);
    if (!threadId) return;
    observe(said);
    showProgress(said, request.cwd, keepAlive, emit);
    if (said.method === 'turn/started') {
      turnId = said.params.turn.id;
      context.onSteerable?.(queue.steer);
    } else if (said.method === 'item/completed' && said.params.item.type === 'agentMessage') {
      answer = said.params.item.text;
    } else if (said.method === 'error' && said.params.willRetry) {
      void watchCertificate(said.params.error, true, config).then((end) => end && finish(end));
    } else if (said.method === 'turn/completed') {
      const { status, error } = said.params.turn;
      if (error) finish(explain(error));
      else if (status !== 'completed') finish(otherError(`Codex's turn was ${status}.`));
      else finish({ type: 'result', output: handOffIn(answer, request.schema) });
    }
  }

  const codex = connect(child, {
    notified,
    requests: {
      async 'item/tool/call'(call: { tool: string; arguments: unknown }) {
        const { text, failed } = await callTool(tools, call.tool, call.arguments);
        await allSent();
        return { contentItems: [{ type: 'inputText', text }], success: !failed };
      },
    },
  });

  async function run(): Promise<TurnEnd> {
    try {
      config = await initializeAgent(codex, setup);
      const thread = await openThread(codex, config, setup);
      threadId = thread.id;
      meter.threadFile = thread.path;
      emit({ type: 'conversation', id: threadId });
      const images = (context.images ?? []).map(({ path }) => ({ type: 'localImage', path }));
      const input = [...images, ...asInput(request.prompt)];
      await codex.request('turn/start', { threadId, input, outputSchema });
    } catch (error) {
      if (error instanceof KeyRefusal) return signInError(error.message);
      if (!(error instanceof Refusal)) throw error;
      const lost = !threadId && GONE.test(error.message) && request.conversation;
      return lost ? lostConversation(lost) : otherError(`Codex refused: ${error.message}`);
    }
    return finished;
  }
  return Promise.race([run(), codex.broken]);
}

async function initializeAgent(codex: Connection, { key }: TurnSetup): Promise<UserConfig> {
  await codex.request('initialize', {
    clientInfo: { name: 'quintet', title: 'Quintet', version: '1' },
    // For `dynamicTools` and `permissions`.
    capabilities: { experimentalApi: true },
  });
  codex.notify('initialized');
  const { config } = await codex.request<{ config: UserConfig }>('config/read', {});
  if (key) await signIn(codex, key, config);
  return config;
}

async function openThread(codex: Connection, config: UserConfig, { request, context }: TurnSetup) {
  const settings = threadSettings(request, config, context, await skillsFound(codex, request.cwd));
  // A thread keeps the tools that it began with.
  const dynamicTools = context.tools?.map((tool) => ({
    type: 'function',
    ...toolDeclaration(tool),
  }));
  const { thread } = await codex.request<{ thread: { id: string; path: string | null } }>(
    request.conversation === null ? 'thread/start' : 'thread/resume',
    request.conversation === null
      ? { ...settings, dynamicTools }
      : { ...settings, threadId: request.conversation, excludeTurns: true },
  );
  return thread;
}
