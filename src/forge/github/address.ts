// Which GitHub, which repository, and which issue: read from the environment, remotes and arguments.
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import type { RepoName } from '../../domain/forge/forge.js';
import { isLoopback } from '../../domain/network.js';

const NAME = String.raw`(?!\.{1,2}(?:/|$))[\w.-]+`;
const OWNER_AND_REPO = new RegExp(`^/?(${NAME})/(${NAME}?)(?:\\.git)?/?$`);
const ITEM_PATH = new RegExp(String.raw`^/(${NAME})/(${NAME})/(issues|pull)/([1-9]\d{0,8})(?:/|$)`);
const SHORT_ITEM = new RegExp(String.raw`^(?:(${NAME})/(${NAME})#|#)?([1-9]\d{0,8})$`);

const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

const apiIn = (env: Environment) =>
  env.GITHUB_API_URL?.trim().replace(/\/+$/, '') || 'https://api.github.com';

export function addressProblem(env: Environment): string | undefined {
  const url = urlOf(apiIn(env));
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password
    ? undefined
    : 'GITHUB_API_URL must be the address of an API, such as https://github.example.com/api/v3.';
}

/** The API's address, and the host that remotes and pages have. */
export function addressIn(env: Environment): { api: string; host: string } {
  const problem = addressProblem(env);
  if (problem) throw new InputError(problem);
  const api = apiIn(env);
  return { api, host: new URL(api).hostname.replace(/^api\./, '') };
}

/** An API on this machine is a proxy or a stand-in, and so serves github.com's repositories too. */
function isOn(hostname: string, host: string): boolean {
  const plain = hostname.toLowerCase().replace(/^(www|ssh)\./, '');
  return plain === host || (plain === 'github.com' && isLoopback(host));
}

/** Reads `owner/repo`. */
export function repoNamed(text: string): RepoName | undefined {
  const [, owner, repo] = OWNER_AND_REPO.exec(text) ?? [];
  return owner && repo ? { owner, repo } : undefined;
}

/** The repository that a remote's URL names, if it is on `host`. */
export function repoAt(remoteUrl: string, host: string): RepoName | undefined {
  const url = urlOf(remoteUrl.replace(/^([^/:]+):(?!\/\/)\/?/, 'ssh://$1/'));
  return url && isOn(url.hostname, host) ? repoNamed(url.pathname) : undefined;
}

/** Reads the argument of `--issue` or `--pr`: 142, #142, owner/repo#142 or a URL on `host`. */
export function itemNamed(
  option: '--issue' | '--pr',
  given: string | number,
  host?: string,
): { number: number; repo?: RepoName } {
  const text = String(given).trim();
  const [, owner, repo, number] = SHORT_ITEM.exec(text) ?? [];
  if (number) return { number: Number(number), repo: owner && repo ? { owner, repo } : undefined };

  const url = urlOf(/^https?:/i.test(text) ? text : `https://${text}`);
  const path = ITEM_PATH.exec(url?.pathname ?? '');
  if (!url || !path?.[1] || !path[2]) {
    throw new InputError(`${option} takes a number, owner/repo#number or a URL, not "${text}".`);
  }
  if (host && !isOn(url.hostname, host)) {
    throw new InputError(
      `That URL is on ${url.hostname}, but Quintet talks to ${host}. Set GITHUB_API_URL to the API of ${url.hostname}.`,
    );
  }
  return { number: Number(path[4]), repo: { owner: path[1], repo: path[2] } };
}
