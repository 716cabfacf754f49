import type { Config } from '../../domain/config.js';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { WEBHOOK_VARIABLE } from '../../domain/render/notice.js';
import type { NotifySpec } from '../../domain/run/spec.js';
import { hasDesktop } from '../../notifications/desktop.js';
import { webhookProblem } from '../../notifications/webhook.js';

/**
 * A run's channels, or undefined when it has none. `env` is null when the run will have a worker's
 * environment, of which nothing is known here.
 */
export function channelsFor({ notify }: Config, env: Environment | null): NotifySpec | undefined {
  const url = env?.[WEBHOOK_VARIABLE];
  const { desktop = env !== null && hasDesktop(env), webhook = Boolean(url) } = notify;
  const problem = webhook && env && webhookProblem(url);
  if (problem) throw new InputError(problem, 'Mend it, or set notify.webhook to false.');
  const { command = null, remind: remindMs = null } = notify;
  return desktop || webhook || command ? { desktop, webhook, command, remindMs } : undefined;
}
