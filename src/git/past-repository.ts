// Repositories of Quintet's own, made from a user's without writing to it.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { makePrivateDir } from '../store/files.js';
import { removeTree } from '../store/removal.js';
import { gitIn, lines } from './git.js';
import { QUINTET_IDENTITY, Repository } from './repository.js';

/** A partial clone would otherwise fetch what it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1' };

/** Commits here are nobody's: no key signs them, and no hook of the user's hears of them. */
const SETTINGS = {
  'user.name': QUINTET_IDENTITY.GIT_AUTHOR_NAME,
  'user.email': QUINTET_IDENTITY.GIT_AUTHOR_EMAIL,
  'commit.gpgSign': 'false',
  'core.hooksPath': '/dev/null',
};

export const bareAt = (gitDir: string, env: Environment) =>
  new Repository({ root: gitDir, gitDir, startDir: '.' }, { ...env, ...OFFLINE });

function copyIfThere(from: string, to: string, name: string): void {
  if (!existsSync(path.join(from, name))) return;
  mkdirSync(path.dirname(path.join(to, name)), { recursive: true });
  copyFileSync(path.join(from, name), path.join(to, name));
}

async function initLike(source: string, gitDir: string, env: Environment): Promise<Repository> {
  const format = await bareAt(source, env).git(['rev-parse', '--show-object-format']);
  makePrivateDir(gitDir);
  await gitIn(gitDir, { env })(['init', '--bare', `--object-format=${format}`]);
  for (const name of ['info/exclude', 'info/attributes']) copyIfThere(source, gitDir, name);
  return bareAt(gitDir, env);
}

/** Reads all the objects of `source`, and keeps for itself what is written to it. */
export async function borrowing(source: string, tip: string, gitDir: string, env: Environment) {
  const repo = await initLike(source, gitDir, env);
  writeFileSync(path.join(gitDir, 'objects/info/alternates'), `${source}/objects\n`);
  copyIfThere(source, gitDir, 'shallow');
  // Git takes commits from a shallow repository only if a ref here leads to where that begins.
  await repo.setRef('refs/heads/main', tip);
  return repo;
}

/** Replaces whatever is at `gitDir`. Nothing in the new repository leads to `source`. */
export async function emptyLike(source: string, gitDir: string, env: Environment) {
  await removeTree(gitDir);
  const repo = await initLike(source, gitDir, env);
  for (const [key, value] of Object.entries(SETTINGS)) await repo.git.addConfig(key, value);
  return repo;
}

/** A fetch sends only what the commit leads to, where a clone may link whole packs. */
export async function takeCommit(repo: Repository, source: string, commit: string, depth?: number) {
  const git = repo.git.with({
    config: { 'protocol.file.allow': 'always', 'protocol.version': '2' },
  });
  const quiet = ['--quiet', '--no-write-fetch-head', '--no-auto-gc', '--no-write-commit-graph'];
  const only = ['--no-tags', '--no-recurse-submodules', ...(depth ? [`--depth=${depth}`] : [])];
  await git.fetch([...quiet, ...only, source, `+${commit}:refs/heads/main`]);
}

/** Copies all that runs have left in `source`. A fetch that leaves a ref out may still exit with 0. */
export async function takeRunRefs(repo: Repository, source: Repository): Promise<void> {
  const places = ['refs/quintet/', 'refs/heads/quintet/'];
  const refsIn = async ({ git }: Repository) => lines(await git(['for-each-ref', ...places]));
  await repo.fetchLocal(
    source.spec.gitDir,
    places.map((each) => `+${each}*:${each}*`),
  );
  const taken = new Set(await refsIn(repo));
  const lost = (await refsIn(source)).find((ref) => !taken.has(ref));
  if (lost) throw new Error(`git fetch left out ${lost}`);
}
