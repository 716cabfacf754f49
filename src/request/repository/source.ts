// What a run takes from its repository, which is a checkout on this machine or a URL.
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import type { Checkpoint, RepoSpec, RunSpec } from '../../domain/run/spec.js';
import { type Git, gitIn } from '../../git/git.js';
import { Repository } from '../../git/repository.js';
import { requireRecentGit } from '../../git/version.js';
import type { Home } from '../../store/home.js';
import { type LoadedConfig, overUserConfig, readConfig } from '../files/config-file.js';
import { lookalikeNotice, lookalikesIn } from '../files/config-names.js';
import { checkpointRemote, configAt, namesRemote, openRemote } from './remote.js';
import {
  branchNamed,
  checkCopies,
  locateRepository,
  requireFreeNames,
  requireIdentity,
  resolveBase,
  uncommittedNotice,
} from './local.js';
import { commits, onlyVerifies, type RunRequest } from '../request.js';

/** Where a run is being started. */
export interface StartContext {
  env: Environment;
  home: Home;
  fleet: RunSpec['fleet'];
  onProgress?: (text: string) => void;
}

export interface Source {
  repo: RepoSpec;
  /** Git in the checkout, or in this home's mirror. */
  git: Git;
  base: Checkpoint;
  /** The local branch whose tip that is. */
  onto?: string;
  config: LoadedConfig;
  copy: string[];
  /** About the user's uncommitted changes, which are left out. */
  uncommitted: string[];
  notices: string[];
}

/** Like `Promise.all`, but the error is that of the first to be listed, not the first to come. */
async function inOrder<T extends readonly Promise<unknown>[] | []>(promises: T) {
  for (const result of await Promise.allSettled(promises)) {
    if (result.status === 'rejected') throw result.reason;
  }
  return Promise.all(promises);
}

async function fromCheckout(
  request: RunRequest,
  id: string,
  { env, fleet }: StartContext,
  configCommit?: string,
) {
  if (request.checkpoints !== undefined) {
    throw new InputError(
      '--checkpoints is for a repository that --repo gives by its URL.',
      'Leave it out.',
    );
  }
  const repo = await locateRepository(request.repo ?? '.', env);
  const git = gitIn(repo.root, { env });
  const configured = configCommit
    ? configAt(new Repository(repo, env), configCommit).then((file) => overUserConfig(env, file))
    : readConfig(repo.root, env, request.config, repo.startDir);
  const [base, config, uncommitted, onto] = await inOrder([
    // `verify` reads --base itself, and has more to say of one that is missing.
    resolveBase(git, onlyVerifies(request) ? undefined : request.base),
    configured,
    uncommittedNotice(git),
    commits(request) ? branchNamed(git, request.base) : Promise.resolve(undefined),
    commits(request) ? requireIdentity(git) : Promise.resolve(),
    configured.then(({ branch }) =>
      requireFreeNames(git, id, onlyVerifies(request) ? null : branch),
    ),
  ]);
  const { copy, notices } = await checkCopies(git, repo.root, config.copy);
  if (!request.config) notices.push(...lookalikesIn(repo.root, repo.startDir).map(lookalikeNotice));
  if (fleet?.near === null) {
    notices.push(
      `The run waits for a worker that has ${repo.root}. Start one here with \`quintet worker\`, or give --repo a git URL.`,
    );
  }
  return { repo, git, base, onto, config, copy, uncommitted, notices };
}

async function fromUrl(
  url: string,
  request: RunRequest,
  id: string,
  { env, home, fleet }: StartContext,
) {
  await requireRecentGit(env);
  const { repo, mirror } = await openRemote(url, home, env);
  const { git } = mirror;
  if (!request.base && !(await mirror.commitAt('refs/remotes/origin/HEAD'))) {
    throw new InputError(`${url} has no default branch.`, 'Name a branch with --base.');
  }
  const [base] = await inOrder([
    resolveBase(git, request.base),
    commits(request) ? requireIdentity(git) : Promise.resolve(),
  ]);
  const config = await (request.config
    ? readConfig(mirror.spec.root, env, request.config)
    : overUserConfig(env, await configAt(mirror, base.commit)));
  await requireFreeNames(git, id, config.branch);

  const given = request.checkpoints ?? (env.QUINTET_CHECKPOINTS || config.checkpoints);
  if (given === undefined && fleet) {
    throw new InputError(
      'Workers on other machines need a git remote for their checkpoints and the result.',
      'Set --checkpoints to origin to let them push under refs/quintet/ of the repository itself, or give another git URL.',
    );
  }
  if (given !== undefined && repo.remote) {
    repo.remote.checkpoints = await checkpointRemote(mirror, url, given, id);
  }
  const notices = config.copy.map(
    (file) => `copy: a URL has no ignored files, so ${file} is not copied.`,
  );
  return { repo, git, base, config, copy: [], uncommitted: [], notices };
}

/** With `configCommit`, a checkout's quintet.yaml is read from that commit. */
export function openSource(
  request: RunRequest,
  id: string,
  context: StartContext,
  configCommit?: string,
): Promise<Source> {
  return request.repo && namesRemote(request.repo)
    ? fromUrl(request.repo, request, id, context)
    : fromCheckout(request, id, context, configCommit);
}
