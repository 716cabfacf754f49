import { clip, printable } from '../../domain/text.js';
import { entries } from '../../git/git.js';
import { UNCOMMITTED } from '../../git/repository.js';
import type { Commits } from '../../roles/sections/given-change.js';
import { hideSecretsOf, type SecretDeps } from '../judging/secrets.js';

const SHOWN_COMMITS = 30;
const MESSAGE_CHARS = 1500;

/** As much of a change's messages as a prompt has room for. */
export async function commitsBetween(
  { repo: { git }, secrets }: SecretDeps,
  from: string,
  to: string,
): Promise<Commits | undefined> {
  // A snapshot of uncommitted changes has only Quintet's words.
  const written = [
    '--no-merges',
    '--invert-grep',
    '--basic-regexp',
    `--grep=^${UNCOMMITTED}$`,
    `${from}..${to}`,
  ];
  const format = ['--no-commit-header', '--format=%h%n%B%x00', '--encoding=UTF-8'];
  const [total, log] = await Promise.all([
    git(['rev-list', '--count', ...written]),
    git(['rev-list', `--max-count=${SHOWN_COMMITS}`, '--reverse', ...format, ...written]),
  ]);
  await hideSecretsOf({ secrets }, log);
  const shown = entries(log).flatMap((entry) => {
    const [hash, ...message] = entry.trim().split('\n');
    return hash
      ? { hash, message: clip(printable(secrets.hide(message.join('\n'))), MESSAGE_CHARS) }
      : [];
  });
  return shown.length > 0 ? { shown, total: Number(total) } : undefined;
}
