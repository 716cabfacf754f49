import { existsSync } from 'node:fs';
import { type Notice, WEBHOOK_VARIABLE } from '../../domain/render/notice.js';
import { known } from '../../domain/errors.js';
import { sendNotice } from '../../notifications/send.js';
import type { Supervisor } from '../../processes/supervisor.js';
import type { RunEnvironment } from '../run/environment.js';
import type { RunFiles } from '../run/files.js';

type NotifyDeps = RunFiles & RunEnvironment & { supervisor: Supervisor; signal: AbortSignal };

/** Returns a warning for each channel that failed. */
export async function notify(deps: NotifyDeps, { notice }: { notice: Notice }): Promise<string[]> {
  const { spec, home, env, ownEnv, redacted, supervisor, signal } = deps;
  const cwd = existsSync(spec.repo.root) ? spec.repo.root : home.root;
  const context = { supervisor, env, signal, cwd, webhookUrl: ownEnv[WEBHOOK_VARIABLE] };
  return redacted(await sendNotice(redacted(notice), known(spec.notify, 'channels'), context));
}
