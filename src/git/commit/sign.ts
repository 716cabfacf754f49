// Signs a commit that confined hooks have passed, so that no hook needs the key.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { type CommandContext, runCommand } from '../../processes/run-command.js';
import type { Checkout } from '../checkout/checkout.js';
import { runRef } from '../repository.js';
import { parentsOf, settingsFor } from './commit.js';

const AUTHOR = ['GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL', 'GIT_AUTHOR_DATE'];

export async function signsCommits(checkout: Checkout): Promise<boolean> {
  const settings = await settingsFor(checkout);
  const given = settings.findLast((entry) => /^commit\.gpgsign(=|$)/.test(entry));
  return given !== undefined && !/=(false|no|off|0|)$/i.test(given);
}

/** Makes `commit` again with a signature, in the user's repository and with nothing of the checkout's. */
export async function signCommit(checkout: Checkout, commit: string, context: CommandContext) {
  const { repo, run } = checkout;
  const format = '--format=%an%x00%ae%x00%ad%x00%B';
  const shown = await repo.git(['log', '-1', '--no-show-signature', '--date=raw', format, commit]);
  const fields = shown.split('\0');
  const message = path.join(checkout.stateDir, 'message');
  writeFileSync(message, fields[AUTHOR.length] ?? '');
  const author = Object.fromEntries(AUTHOR.map((name, index) => [name, fields[index] ?? '']));

  let signed = '';
  const parents = parentsOf(checkout).flatMap((parent) => ['-p', parent]);
  const args = ['commit-tree', '-S', ...parents, '-F', message, `${commit}^{tree}`];
  const result = await runCommand(
    {
      command: ['git', ...(await settingsFor(checkout)), ...args],
      cwd: repo.spec.root,
      timeoutMs: run.limits.hooksMs,
    },
    {
      ...context,
      env: { ...repo.env, ...author, GIT_DIR: repo.spec.gitDir },
      onOutput(text, stream) {
        if (stream === 'stdout') signed += text;
        else context.onOutput?.(text, stream);
      },
    },
  );
  if (result.exitCode === 0) await repo.setRef(runRef(run.id, 'commit'), signed.trim());
  return { ...result, commit: signed.trim() };
}
