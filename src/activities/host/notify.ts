import { existsSync } from 'node:fs';
import { type Notice, WEBHOOK_VARIABLE } from '../../domain/render/notice.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { known } from '../../domain/errors.js';
import { sendNotice } from '../../notifications/send.js';
import type { Workspace } from '../workspace.js';

/** Returns a warning for each channel that failed. */
export async function notify(
  workspace: Workspace,
  { spec, notice }: { spec: RunSpec; notice: Notice },
): Promise<string[]> {
  const { env, ownEnv, signal, deps } = workspace;
  const warnings = await sendNotice(workspace.redacted(notice), known(spec.notify, 'channels'), {
    supervisor: deps.supervisor,
    env,
    signal,
    cwd: existsSync(spec.repo.root) ? spec.repo.root : deps.home.root,
    webhookUrl: ownEnv[WEBHOOK_VARIABLE],
  });
  return workspace.redacted(warnings);
}
