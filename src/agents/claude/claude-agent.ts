// Claude Code, through the Claude Agent SDK.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Options, SDKMessage, SpawnOptions } from '@anthropic-ai/claude-agent-sdk';
import { runEnvironment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { endAndDrain } from '../../processes/run-command.js';
import type { Supervised } from '../../processes/supervisor.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { watchExit } from '../exit.js';
import { isUuid, lostConversation, otherError } from '../failures.js';
import { Mailbox } from '../mailbox.js';
import { endingWatcher } from './ending.js';
import { usageMeter } from './meter.js';
import { optionsFor } from './options.js';
import { ignoreStaging, removePlaceholders } from './placeholders.js';
import { chooseClaude } from './program.js';
import { showProgress } from './progress.js';
import { findSandbox, noSandboxNotice } from './sandbox.js';
import { courier, toolOptions } from './teamwork.js';

/** How long Claude Code gets after its result to save the conversation and exit by itself. */
const GRACE_MS = 5000;

export const claudeAgent: Agent = {
  tidy: removePlaceholders,

  async turn(request, context) {
    context.signal.throwIfAborted();
    const id = request.conversation ?? randomUUID();
    // Claude Code would take anything else for the title of one of the user's own conversations.
    if (!isUuid(id)) return lostConversation(id);
    context.emit({ type: 'conversation', id });

    const progress = showProgress(request.cwd, context.emit);
    const meter = usageMeter(context.stateDir, { id, isNew: !request.conversation }, (usage) =>
      context.emit({ type: 'usage', usage }),
    );
    const mailbox = new Mailbox();
    const post = courier(mailbox);
    try {
      removePlaceholders(request.cwd);
      ignoreStaging(request.cwd);
      mkdirSync(context.stateDir, { recursive: true, mode: 0o700 });
      const program = await chooseClaude(context.env);
      if (program.notice) sayOnce('claude-replaced', program.notice, context);
      const usual = optionsFor(request, context, await hasSandbox(context));
      const options: Options = {
        ...usual,
        ...(await toolOptions(context.tools)),
        hooks: { ...usual.hooks, ...(context.onSteerable && post.hooks) },
        ...(request.conversation ? { resume: id } : { sessionId: id }),
        pathToClaudeCodeExecutable: program.path,
      };
      context.onSteerable?.(mailbox.steer);
      return await converse(request, options, context, {
        observe(message) {
          progress.show(message);
          meter.observe(message);
          post.observe(message);
        },
        killed: () => meter.killed(),
      });
    } catch (error) {
      context.signal.throwIfAborted();
      return otherError(`Could not start Claude Code: ${messageOf(error)}`);
    } finally {
      mailbox.close();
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
  const sandbox = await findSandbox(context.env);
  if (sandbox.kind !== 'none') return true;
  sayOnce('claude-no-sandbox', noSandboxNotice(sandbox.reason), context);
  return false;
}

async function converse(
  { prompt, cwd }: TurnRequest,
  options: Options,
  { supervisor, signal, onResult }: TurnContext,
  { observe, killed }: { observe: (message: SDKMessage) => void; killed: () => void },
): Promise<TurnEnd> {
  const { query } = await import('@anthropic-ai/claude-agent-sdk');
  let started: { process: Supervised; explainExit: () => Promise<string> } | undefined;
  const stop = () => void started?.process.end();

  function spawnClaudeCodeProcess({ command, args, env }: SpawnOptions) {
    signal.throwIfAborted();
    const process = supervisor.spawn(command, args, { cwd, env: runEnvironment(env) });
    started = { process, explainExit: watchExit('Claude Code', process) };
    // The SDK reads until the pipes close, and a descendant may be holding them.
    void process.exited.then(() => process.end());
    return process.child;
  }

  const endingOf = endingWatcher();
  let end: TurnEnd | undefined;
  let grace: NodeJS.Timeout | undefined;
  let failure: unknown;
  signal.addEventListener('abort', stop);
  try {
    for await (const message of query({
      prompt,
      options: { ...options, spawnClaudeCodeProcess },
    })) {
      observe(message);
      if (end || signal.aborted) continue;
      end = endingOf(message);
      if (end?.type === 'result') onResult(end.output);
      if (end) grace = setTimeout(stop, message.type === 'result' ? GRACE_MS : 0);
    }
  } catch (error) {
    failure = error; // The SDK also throws after every error that it has already reported.
  }
  signal.removeEventListener('abort', stop);
  clearTimeout(grace);
  if (started) await endAndDrain(started.process);

  if (end) return end;
  signal.throwIfAborted();
  if (!started) throw failure;
  if (started.process.child.signalCode === 'SIGKILL') killed();
  const detail = failure === undefined ? '' : `\n${messageOf(failure)}`;
  return otherError((await started.explainExit()) + detail);
}
