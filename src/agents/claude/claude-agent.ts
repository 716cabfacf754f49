// Claude Code, through the Claude Agent SDK.
import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Options, SDKMessage, SpawnOptions } from '@anthropic-ai/claude-agent-sdk';
import { runEnvironment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { endAndDrain } from '../../processes/run-command.js';
import { findSandbox } from '../../sandbox/find-sandbox.js';
import { makePrivateDir } from '../../store/files.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { type AgentProcess, startProcess } from '../shared/agent-process.js';
import { isUuid, lostConversation, otherError } from '../shared/failures.js';
import { MessageQueue } from '../shared/message-queue.js';
import { turnEndWatcher } from './turn-end.js';
import { withImages } from './images.js';
import { serverWatcher, withEquipment } from './equipment.js';
import { usageMeter } from './meter.js';
import { optionsFor } from './options.js';
import { ignoreStaging, removePlaceholders } from './placeholders.js';
import { loadSdk, prepareClaude } from './program.js';
import { showProgress } from './progress.js';
import { noSandboxNotice } from './sandbox.js';
import { messageDelivery, toolOptions } from './team-tools.js';

/** How long Claude Code gets after its result to save the conversation and exit by itself. */
const GRACE_MS = 5000;

export const claudeAgent: Agent = {
  tidy: removePlaceholders,

  async turn(request, context) {
    context.signal.throwIfAborted();
    const id = request.conversation ?? randomUUID();
    // Claude Code would look up any other id as the title of one of the user's own conversations.
    if (!isUuid(id)) return lostConversation(id);
    context.emit({ type: 'conversation', id });

    const progress = showProgress(request.cwd, context.emit);
    const meter = usageMeter(context.stateDir, { id, isNew: !request.conversation }, (usage) =>
      context.emit({ type: 'usage', usage }),
    );
    const queue = new MessageQueue();
    const delivery = messageDelivery(queue);
    try {
      removePlaceholders(request.cwd);
      ignoreStaging(request.cwd);
      makePrivateDir(context.stateDir);
      const onProgress = (text: string) => context.emit({ type: 'text', text });
      const program = await prepareClaude({ env: context.env, onProgress });
      if (program.notice) sayOnce('claude-replaced', program.notice, context);
      const usual = optionsFor(request, context, await hasSandbox(context));
      const options: Options = {
        ...usual,
        ...(await toolOptions(context.tools)),
        hooks: { ...usual.hooks, ...(context.onSteerable && delivery.hooks) },
        ...(request.conversation ? { resume: id } : { sessionId: id }),
        pathToClaudeCodeExecutable: program.path,
      };
      context.onSteerable?.(queue.steer);
      const observers = [progress, meter, delivery, serverWatcher(context)];
      return await runQuery(
        request,
        withEquipment(options, request.cwd, context),
        context,
        observers,
      );
    } catch (error) {
      context.signal.throwIfAborted();
      return otherError(`Could not start Claude Code: ${messageOf(error)}`);
    } finally {
      queue.close();
      progress.stop();
      removePlaceholders(request.cwd);
    }
  },
};

/** Once for a run. `name` is of the file that shows that it has been said. */
function sayOnce(name: string, text: string, { stateDir, emit }: TurnContext): void {
  const said = path.join(stateDir, name);
  if (existsSync(said)) return;
  emit({ type: 'text', text });
  writeFileSync(said, '');
}

async function hasSandbox(context: TurnContext): Promise<boolean> {
  // It needs the same programs as Quintet's own.
  const { sandbox, fault } = await findSandbox(context.env);
  if (sandbox) return true;
  sayOnce('claude-no-sandbox', noSandboxNotice(fault), context);
  return false;
}

interface Observer {
  observe(message: SDKMessage): void;
  killed?(): void;
}

async function runQuery(
  { prompt, cwd }: TurnRequest,
  options: Options,
  { supervisor, signal, onResult, images, env: shell }: TurnContext,
  observers: Observer[],
): Promise<TurnEnd> {
  const { query } = await loadSdk({ env: shell });
  let started: AgentProcess | undefined;
  function spawnClaudeCodeProcess({ command, args, env }: SpawnOptions) {
    signal.throwIfAborted();
    started = startProcess(
      { name: 'Claude Code', command: [command, ...args], cwd },
      { supervisor, env: runEnvironment(env), signal },
    );
    return started.child;
  }

  const turnEndOf = turnEndWatcher();
  let end: TurnEnd | undefined;
  let failure: unknown;
  try {
    for await (const message of query({
      prompt: withImages(prompt, images),
      options: { ...options, spawnClaudeCodeProcess },
    })) {
      for (const observer of observers) observer.observe(message);
      if (end || signal.aborted) continue;
      end = turnEndOf(message);
      if (end?.type === 'result') onResult(end.output);
      if (end) started?.stopAfter(message.type === 'result' ? GRACE_MS : 0);
    }
  } catch (error) {
    failure = error; // The SDK also throws after every error that it has already reported.
  }
  if (started) await endAndDrain(started);

  if (end) return end;
  signal.throwIfAborted();
  if (!started) throw failure;
  if (started.child.signalCode === 'SIGKILL') for (const each of observers) each.killed?.();
  return started.failure(failure === undefined ? undefined : messageOf(failure));
}
