// Any error as a problem and a next step. The CLI, the board and MCP all show errors through this.
import { codeOf, type Explanation, messageOf, QuintetError } from '../errors.js';

const FREE_DISK =
  'Make room on the disk, and try again. `quintet gc` removes what ended runs left.';
const NO_RIGHTS = 'Check who owns that path, and that you may write there.';
const NO_SERVER =
  'Run `quintet up`, and try again. With a server of your own, check TEMPORAL_ADDRESS.';
const BAD_CREDENTIALS = 'Check TEMPORAL_API_KEY, TEMPORAL_NAMESPACE and the client certificate.';
const UNEXPECTED =
  'Try again, and run `quintet doctor`. If it stays, it is a bug in Quintet: QUINTET_DEBUG=1 prints the stack for a report.';

/** By the code of a system error, or by the gRPC status of a refusal by Temporal. */
const BY_CODE = new Map<unknown, string>([
  ['ENOSPC', FREE_DISK],
  ['EDQUOT', FREE_DISK],
  ['EACCES', NO_RIGHTS],
  ['EPERM', NO_RIGHTS],
  ['EROFS', NO_RIGHTS],
  ['ENOENT', 'Check that this path exists, and the folder that you are in.'],
  ['ENOTDIR', 'A file is where a folder should be. Move it away, or give another path.'],
  ['EMFILE', 'Raise the limit on open files (ulimit -n), and try again.'],
  ['ECONNREFUSED', NO_SERVER],
  ['ECONNRESET', NO_SERVER],
  [4, NO_SERVER],
  [7, BAD_CREDENTIALS],
  [8, 'The Temporal server is over one of its limits. Try again later.'],
  [14, NO_SERVER],
  [16, BAD_CREDENTIALS],
]);

/** Quintet runs git with LC_ALL=C, so its messages are in English. */
const BY_GIT_MESSAGE: [RegExp, string][] = [
  [/No space left on device|Disk quota exceeded/, FREE_DISK],
  [/\.lock': File exists/, 'Wait for the other git command. If none is running, remove that file.'],
  [
    /Authentication failed|could not read Username|Permission denied \(publickey/,
    'Give git a credential helper or an SSH key, so that `git ls-remote` asks for no password.',
  ],
  [/Permission denied|insufficient permission|Read-only file system/, NO_RIGHTS],
  [/corrupt|bad object|unable to read/, 'Check the repository with `git fsck`.'],
];

function hintFor(error: unknown): string {
  if (error instanceof Error && error.name === 'GitError') {
    const known = BY_GIT_MESSAGE.find(([pattern]) => pattern.test(error.message));
    return known?.[1] ?? 'Mend what git reports, and try again.';
  }
  // Temporal's SDK and `fetch` keep the code in the cause.
  const cause = error instanceof Error ? error.cause : undefined;
  return BY_CODE.get(codeOf(error)) ?? BY_CODE.get(codeOf(cause)) ?? UNEXPECTED;
}

/** What went wrong, and what to do next. The hint is never empty. */
export function explainError(error: unknown): Explanation {
  if ((error as NodeJS.ErrnoException | undefined)?.syscall === 'uv_cwd') {
    return ['The folder that you are in is gone, or cannot be read.', 'Change to another one.'];
  }
  if (!(error instanceof QuintetError)) return [messageOf(error), hintFor(error)];
  return [error.problem, error.hint || 'Mend that, and try again.'];
}
