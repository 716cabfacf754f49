// Commits to and from the forge. Both go by URL, so that no remote-tracking ref of the user's moves.
import type { Environment } from '../domain/environment.js';
import { messageOf } from '../domain/errors.js';
import { gitCertificateMend } from '../domain/network.js';
import { oneLine } from '../domain/text.js';
import { timeLimit } from '../domain/time-limit.js';
import type { Repository } from '../git/repository.js';
import { ForgeError } from './errors.js';
import type { Forge, Pull } from './forge.js';

const TIMEOUT_MS = 10 * 60_000;
const NO_CREDENTIALS = /could not read (Username|Password)/;
/** Anything else, such as a refusal or a bad key, needs a person. */
const TRANSIENT =
  /could not resolve|timed out|timeout|couldn't connect|failed to connect|connection (refused|reset|closed)|network is unreachable|error: (5\d\d|429)|HTTP 5\d\d|early EOF|unexpected disconnect|internal server error/i;

/** The token as a header for this one URL. It is in no argument, and no credential helper stores it. */
function withLogin(url: string, login: string, env: Environment): Environment {
  const index = Number(env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: String(index + 1),
    [`GIT_CONFIG_KEY_${index}`]: `http.${url}.extraHeader`,
    [`GIT_CONFIG_VALUE_${index}`]: `Authorization: Basic ${btoa(login)}`,
  };
}

/** With the user's own credentials for git, or else with the token. */
async function transfer(
  { token, host, provider }: Forge,
  repo: Repository,
  { url, args, signal }: { url: string; args: string[]; signal?: AbortSignal },
): Promise<void> {
  const limit = timeLimit(TIMEOUT_MS, signal);
  const attempt = (env?: Environment) => repo.git(args, { env, signal: limit });
  try {
    await attempt().catch((error: unknown) => {
      const ours = URL.canParse(url) && provider.takesToken(host, new URL(url));
      if (!token || !ours || !NO_CREDENTIALS.test(messageOf(error))) throw error;
      return attempt(withLogin(url, `${provider.capabilities.gitUser}:${token}`, repo.env));
    });
  } catch (error) {
    signal?.throwIfAborted();
    const said = messageOf(error).replaceAll(/^hint:.*|(?<=:\/\/)[^/\s]+@/gm, '');
    const message = oneLine(said, 1000);
    const hint = gitCertificateMend(said);
    if (hint) throw new ForgeError({ message: `${message} ${hint}`, lasting: true });
    throw new ForgeError({ message, lasting: !TRANSIENT.test(message) });
  }
}

/** With no `+`, git refuses to replace what the remote has. A repeat changes nothing. */
export async function pushBranch(
  forge: Forge,
  repo: Repository,
  what: { remote: string; commit: string; branch: string; signal: AbortSignal },
): Promise<void> {
  const url = await repo.git(['remote', 'get-url', '--push', '--', what.remote]);
  const options = ['--quiet', '--no-follow-tags', '--recurse-submodules=no'];
  const args = ['push', ...options, '--', url, `${what.commit}:refs/heads/${what.branch}`];
  await transfer(forge, repo, { url, args, signal: what.signal });
}

/** Fetches those that the repository lacks, under no ref. */
export async function fetchCommits(
  forge: Forge,
  repo: Repository,
  { remote, commits, signal }: { remote: string; commits: string[]; signal?: AbortSignal },
): Promise<void> {
  const wanted = [];
  for (const commit of commits) {
    if (!/^[\da-f]{40,64}$/.test(commit)) {
      throw new ForgeError({ message: `"${oneLine(commit)}" is no commit.`, lasting: true });
    }
    if ((await repo.find(commit)) === 'missing') wanted.push(commit);
  }
  if (wanted.length === 0) return;
  const url = await repo.git(['remote', 'get-url', '--', remote]);
  const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  await transfer(forge, repo, { url, args: ['fetch', ...options, '--', url, ...wanted], signal });
}

/** Fetches a pull request's commits, under no ref. Returns the merge base of its head and its base. */
export async function fetchPull(
  forge: Forge,
  repo: Repository,
  { pull, remote, signal }: { pull: Pull; remote: string; signal?: AbortSignal },
): Promise<string> {
  const ends = [pull.base.commit, pull.head.commit];
  const mergeBase = () =>
    repo.git(['merge-base', '--end-of-options', ...ends], { allow: [1, 128] });
  const known = await mergeBase();
  if (known) return known;

  await fetchCommits(forge, repo, { remote, commits: ends, signal });
  const found = await mergeBase();
  if (found) return found;
  const message = `${pull.ref.url} has no history in common with its base here. In a shallow clone, run: git fetch --unshallow`;
  throw new ForgeError({ message, lasting: true });
}
