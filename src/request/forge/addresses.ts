// Repositories, issues and pull requests, as remotes and arguments name them.
import { InputError } from '../../domain/errors.js';
import type { RepoName } from '../../domain/forge/forge.js';
import type { Forge } from '../../forge/forge.js';
import { PROVIDERS } from '../../forge/providers.js';

type Server = Pick<Forge, 'provider' | 'host'>;

const NAME = String.raw`(?!\.{1,2}(?:/|$))[\w.-]+`;
const OWNER_AND_REPO = new RegExp(`^/?(${NAME})/(${NAME}?)(?:\\.git)?/?$`);
const ITEM_WORDS = [
  'issues',
  ...Object.values(PROVIDERS).map((each) => each.capabilities.pullPath),
];
const ITEM_PATH = new RegExp(
  String.raw`/(${NAME})/(${NAME})/(${ITEM_WORDS.join('|')})/([1-9]\d{0,8})(?:/|$)`,
);
const SHORT_ITEM = new RegExp(String.raw`^(?:(${NAME})/(${NAME})#|#)?([1-9]\d{0,8})$`);

const OTHER_SERVER_HINT =
  'For a Gitea, set `forge: { type: gitea, url: URL }` in quintet.yaml; for GitHub Enterprise, GITHUB_API_URL.';

const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

/** Reads `owner/repo`. */
export function repoNamed(text: string): RepoName | undefined {
  const [, owner, repo] = OWNER_AND_REPO.exec(text) ?? [];
  return owner && repo ? { owner, repo } : undefined;
}

/** Also reads SSH's short form, `git@host:path`. */
export const urlOfRemote = (text: string) =>
  urlOf(text.replace(/^([^/:]+):(?!\/\/)\/?/, 'ssh://$1/'));

/** The repository that a remote's URL names, if it is on this server. */
export function repoAt(remoteUrl: string, { provider, host }: Server): RepoName | undefined {
  const url = urlOfRemote(remoteUrl);
  return url && repoNamed(provider.pathOn(host, url) ?? '');
}

/** Reads the argument of `--issue` or `--pr`: 142, #142, owner/repo#142 or a URL on `server`. */
export function itemNamed(
  option: '--issue' | '--pr',
  given: string | number,
  server?: Server,
): { number: number; repo?: RepoName } {
  const text = String(given).trim();
  const [, owner, repo, number] = SHORT_ITEM.exec(text) ?? [];
  if (number) return { number: Number(number), repo: owner && repo ? { owner, repo } : undefined };

  const url = urlOf(/^https?:/i.test(text) ? text : `https://${text}`);
  const served = url && server?.provider.pathOn(server.host, url);
  const path = ITEM_PATH.exec(served ?? url?.pathname ?? '');
  if (!url || !path?.[1] || !path[2]) {
    throw new InputError(
      `${option} takes a number, owner/repo#number or a URL, not "${text}".`,
      `Write it as in ${option} 42.`,
    );
  }
  if (server && (served === undefined || path.index > 0)) {
    const site = `${url.host}${url.pathname.slice(0, url.pathname.indexOf(path[0]))}`;
    throw new InputError(
      `That URL is on ${site}, but Quintet talks to ${server.host}.`,
      OTHER_SERVER_HINT,
    );
  }
  return { number: Number(path[4]), repo: { owner: path[1], repo: path[2] } };
}
