import type { Environment } from '../domain/environment.js';
import { messageOf } from '../domain/errors.js';
import type { Notice } from '../domain/render/notice.js';
import type { NotifySpec } from '../domain/run/spec.js';
import { oneLine } from '../domain/text.js';
import { type CommandContext, type Invocation, runCommand } from '../processes/run-command.js';
import { desktopLaunch } from './desktop.js';
import { postWebhook } from './webhook.js';

const TIMEOUT_MS = 30_000;

export interface NoticeContext extends CommandContext {
  cwd: string;
  webhookUrl: string | undefined;
}

/** The notice reaches a command in variables alone, so no shell ever reads it as code. */
function variablesOf(notice: Notice): Environment {
  return {
    QUINTET_EVENT: notice.event,
    QUINTET_RUN: notice.runId,
    QUINTET_GATE: notice.gate ?? '',
    QUINTET_TITLE: notice.title,
    QUINTET_DESCRIPTION: notice.description,
    QUINTET_TEXT: notice.text,
    QUINTET_COMMAND: notice.command,
  };
}

async function launch(
  { command, env }: { command: Invocation['command']; env?: Environment },
  context: NoticeContext,
): Promise<void> {
  const { exitCode, timedOut, output } = await runCommand(
    { command, cwd: context.cwd, timeoutMs: TIMEOUT_MS },
    { ...context, env: { ...context.env, ...env } },
  );
  if (timedOut) throw new Error(`It took more than ${TIMEOUT_MS / 1000} s.`);
  if (exitCode !== 0) throw new Error(`Exit code ${exitCode}. ${output}`);
}

/** Sends a notice on every channel, and returns a warning for each that failed. */
export async function sendNotice(
  notice: Notice,
  { desktop, webhook, command }: NotifySpec,
  context: NoticeContext,
): Promise<string[]> {
  const channels = {
    'desktop notice': desktop && (async () => launch(desktopLaunch(notice, context.env), context)),
    webhook: webhook && (() => postWebhook(notice, context.webhookUrl, context)),
    'notify command': command && (() => launch({ command, env: variablesOf(notice) }, context)),
  };
  const warnings = await Promise.all(
    Object.entries(channels).map(async ([name, send]) => {
      try {
        if (send) await send();
        return [];
      } catch (error) {
        context.signal.throwIfAborted();
        return `The ${name} failed. ${messageOf(error)}`;
      }
    }),
  );
  return warnings.flat().map((warning) => oneLine(warning, 9000));
}
