// Finds which repository of which forge a run belongs to, and what it may write there.
import { randomBytes } from 'node:crypto';
import type { Config } from '../../domain/config.js';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { forgeName, type ForgeSpec } from '../../domain/forge/forge.js';
import { type Authority, AUTHORITY_NAMES } from '../../domain/forge/authority.js';
import { providerOf } from '../../forge/providers.js';
import { entries, type Git } from '../../git/git.js';
import type { LoadedConfig } from '../files/config-file.js';
import { commits, onlyVerifies, type RunRequest } from '../request.js';
import type { StartContext, Source } from '../repository/source.js';
import { itemNamed, repoAt, repoNamed } from './addresses.js';
import { choiceOf, forWorkers } from './choice.js';
import type { Subject } from './subject.js';
import { watchTermsOf, withinWatch } from './watching.js';

export const NO_REPOSITORY_HINT =
  'In quintet.yaml, set `github: { repo: OWNER/NAME }`, or name your server under `forge`.';

/** Each remote's URLs: as written, and as `insteadOf` rewrites them. Either may be the forge's. */
async function remotesOf(git: Git): Promise<Map<string, string[]>> {
  const pattern = String.raw`^remote\..*\.url$`;
  const written = entries(await git(['config', '-z', '--get-regexp', pattern], { allow: [1] }));
  const rewritten = written.length > 0 ? await git(['remote', '--verbose']) : '';
  const pairs = [
    ...written.map((entry) => /^remote\.(.*)\.url\n(.*)/.exec(entry)),
    ...rewritten.matchAll(/^(\S+)\t(.*) \(fetch\)/gm),
  ];
  const remotes = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, name = '', url = ''] = pair ?? [];
    remotes.set(name, [...(remotes.get(name) ?? []), url]);
  }
  return remotes;
}

/** Null for a commit or a tag, and for a mirror's HEAD, which does not say what it stands for. */
async function branchNamed(git: Git, base = 'HEAD'): Promise<string | null> {
  const args = ['rev-parse', '--quiet', '--verify', '--symbolic-full-name', '--end-of-options'];
  const fullName = (name: string) => git([...args, name], { allow: [1, 128] });
  // As for the base itself, a branch need not have been checked out here.
  const ref = (await fullName(base)) || (await fullName(`refs/remotes/origin/${base}`));
  return /^refs\/(?:heads|remotes\/[^/]+)\/(?!HEAD$)(.+)$/.exec(ref)?.[1] ?? null;
}

function authorityOf(request: RunRequest, config: Config): Authority[] {
  const given = request.allow ?? config.github.allow;
  const unknown = given.find((name) => !AUTHORITY_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--allow takes ${AUTHORITY_NAMES.join(', ')} or none, not "${unknown}".`,
      'Write it as in --allow push,pr.',
    );
  }
  if (onlyVerifies(request) && !request.watch) return [];
  if (request.panel) {
    if (request.allow?.some((name) => name !== 'comment')) {
      throw new InputError(
        'A panel changes nothing, so it takes only --allow comment.',
        'Leave the others out.',
      );
    }
    return given.filter((name) => name === 'comment');
  }
  if (given.includes('pr') && !given.includes('push')) {
    const name = forgeName(config.forge.type);
    throw new InputError(
      `A pull request needs its branch on ${name}.`,
      'Allow both: --allow push,pr',
    );
  }
  return withinWatch(
    request,
    AUTHORITY_NAMES.filter((name) => given.includes(name)),
  );
}

/** Undefined for a run that has nothing to do with a forge. `asked` is for a command about the forge. */
export async function findForgeSpec(
  git: Git,
  request: RunRequest,
  config: LoadedConfig,
  env: Environment,
  purpose?: 'asked',
): Promise<ForgeSpec | undefined> {
  const settings = config.github;
  const allow = authorityOf(request, config);
  const item = request.issue ?? request.pr;
  const asked = item !== undefined || allow.length > 0;
  const sync = purpose !== undefined || (settings.sync && commits(request));
  const remotes = asked || sync ? await remotesOf(git) : new Map<string, string[]>();
  if (!asked && remotes.size === 0) return undefined;

  const byHand =
    purpose !== undefined || item !== undefined || Boolean(request.allow?.length || request.watch);
  const choice = choiceOf(config, {
    namedConfig: request.config !== undefined,
    remotes: byHand ? [...remotes.values()].flat() : [],
  });
  const provider = providerOf(choice);
  let host: string;
  try {
    host = provider.host(env, choice);
  } catch (error) {
    // A bad address must not stop a run that never asked for the forge.
    if (asked) throw error;
    return undefined;
  }
  const repoOf = (remote: string) =>
    remotes.get(remote)?.flatMap((url) => repoAt(url, { provider, host }) ?? [])[0];
  // In a fork, issues and pull requests are upstream.
  const preferred = ['upstream', choice.type, 'origin'].filter((name) => remotes.has(name));
  const names = [...preferred, ...remotes.keys()];
  const pushRemote = settings.remote ?? (remotes.has('origin') ? 'origin' : names[0]) ?? 'origin';
  const remote = names.find(repoOf) ?? pushRemote;
  const option = request.issue === undefined ? '--pr' : '--issue';
  const repo =
    repoNamed(settings.repo ?? '') ??
    repoOf(remote) ??
    (item === undefined ? undefined : itemNamed(option, item, { provider, host }).repo);

  if (allow.includes('push') && !remotes.has(pushRemote)) {
    throw new InputError(
      `There is no remote "${pushRemote}" to push to.`,
      'Add it, or name another in quintet.yaml as github.remote.',
    );
  }
  if (!repo && !asked) return undefined;
  if (!repo && (item !== undefined || allow.some((name) => name !== 'push'))) {
    throw new InputError(`No remote of this repository is on ${host}.`, NO_REPOSITORY_HINT);
  }
  const pushed = repoOf(pushRemote) ?? repo;
  return {
    choice,
    host,
    origin: repo ? { ...repo, remote } : null,
    pushTo: { remote: pushRemote, owner: pushed?.owner ?? null, repo: pushed?.repo },
    allow,
    ticket: null,
    above: [],
    pull: null,
    baseBranch: await branchNamed(git, request.base),
    watch: watchTermsOf(request, config),
    sync: sync && repo !== undefined,
    salt: randomBytes(8).toString('hex'),
  };
}

/** A run that neither starts from the forge nor writes to it makes no request, and loads no client. */
export async function readForge(
  request: RunRequest,
  { repo, git, config }: Source,
  context: StartContext,
): Promise<{ forgeSpec?: ForgeSpec; subject?: Subject; notices: string[] }> {
  const found = await findForgeSpec(git, request, config, context.env);
  if (!found || ((request.issue ?? request.pr) === undefined && found.allow.length === 0)) {
    return { forgeSpec: found, notices: [] };
  }
  const { readSubject } = await import('./subject.js');
  const read = await readSubject(found, request, repo, context);
  if (context.fleet && repo.remote) read.forgeSpec.choice = forWorkers(found.choice);
  return read;
}
