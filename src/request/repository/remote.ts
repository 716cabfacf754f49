// A repository that is given by its URL. It is read here through this home's mirror of it.
import { existsSync } from 'node:fs';
import type { Environment } from '../../domain/environment.js';
import { IdTakenError, InputError, messageOf } from '../../domain/errors.js';
import { isGitUrl } from '../../domain/git-url.js';
import { LIMITS } from '../../domain/limits.js';
import type { Remote, RepoSpec } from '../../domain/run/spec.js';
import { notUtf8, writtenText } from '../../domain/written-text.js';
import { CheckpointRemote } from '../../git/remote/checkpoint-remote.js';
import { entries } from '../../git/git.js';
import { ensureMirror, updateMirror } from '../../git/remote/mirror.js';
import { QUINTET_IDENTITY, Repository } from '../../git/repository.js';
import type { Home } from '../../store/home.js';
import { type ConfigFile, parseConfigFile } from '../files/config-file.js';
import { CONFIG_FILE, looksLikeConfig, refuseLookalikes } from '../files/config-names.js';

/** A user's name is short. A token in its place is not. */
const CREDENTIALS = /^\w+:\/\/([^/@:]*:[^/@]*|[^/@]{31,})@/;

export const namesRemote = (repo = ''): boolean => isGitUrl(repo) && !existsSync(repo);

function requireNoCredentials(url: string): void {
  if (!CREDENTIALS.test(url)) return;
  throw new InputError(
    "The URL holds a password or a token, which would be kept in the run's history.",
    'Leave it out, and give git a credential helper or an SSH key.',
  );
}

async function authorIn({ git }: Repository): Promise<Remote['author']> {
  const config = { 'user.useConfigOnly': 'true' };
  const ident = await git(['var', 'GIT_AUTHOR_IDENT'], { config, allow: [128] });
  const [, name = QUINTET_IDENTITY.GIT_AUTHOR_NAME, email = QUINTET_IDENTITY.GIT_AUTHOR_EMAIL] =
    /^(.*) <(.*)>/.exec(ident) ?? [];
  return { name, email };
}

/** Brings the mirror up to date. `repo` is for the run's spec, and `mirror` is for reading it here. */
export async function openRemote(url: string, home: Home, env: Environment) {
  requireNoCredentials(url);
  const remote: Remote = { url, checkpoints: null, author: { name: '', email: '' } };
  const repo: RepoSpec = { root: url, gitDir: url, startDir: '.', remote };
  const mirror = new Repository(home.locate(repo), env);
  await ensureMirror(mirror, url);
  await updateMirror(mirror).catch((error: unknown) => {
    throw new InputError(
      `${url} cannot be fetched.\n${messageOf(error)}`,
      'Check the URL, and that `git ls-remote` can read it without asking for a password.',
    );
  });
  remote.author = await authorIn(mirror);
  return { repo, mirror };
}

export async function configAt(
  mirror: Repository,
  commit: string,
): Promise<ConfigFile | undefined> {
  const input = `${commit}:${CONFIG_FILE}\n`;
  const found = await mirror.git(['cat-file', '--batch-check', '--follow-symlinks'], { input });
  const [, object, size] = /^([\da-f]+) blob (\d+)$/.exec(found) ?? [];
  if (!object) {
    if (!found.endsWith(' missing')) {
      throw new InputError(
        `${CONFIG_FILE} at ${commit.slice(0, 7)} leads to no file of that commit.`,
        'Name one with --config.',
      );
    }
    const names = entries(await mirror.git(['ls-tree', '-z', '--name-only', commit]));
    refuseLookalikes(names.filter(looksLikeConfig));
    return undefined;
  }
  if (Number(size) > LIMITS.configBytes) {
    throw new InputError(`${CONFIG_FILE} is over ${LIMITS.configBytes} bytes.`, 'Shorten it.');
  }
  const text = writtenText(`${await mirror.readText(object)}\n`);
  if (text === undefined) throw notUtf8(CONFIG_FILE);
  return parseConfigFile(text, CONFIG_FILE);
}

/** The URL that `given` names, once it is known to answer and to hold no run with this id. */
export async function checkpointRemote(
  mirror: Repository,
  url: string,
  given: string,
  id: string,
): Promise<string> {
  const checkpoints = given === 'origin' ? url : given;
  if (!isGitUrl(checkpoints)) {
    throw new InputError(
      `"${given}" is no place for checkpoints.`,
      'Give `origin`, for the repository itself, or a git URL.',
    );
  }
  requireNoCredentials(checkpoints);
  const used = await new CheckpointRemote(mirror, checkpoints, id)
    .isUsed()
    .catch((error: unknown) => {
      throw new InputError(
        `The checkpoint remote ${checkpoints} cannot be read.\n${messageOf(error)}`,
        'Check the URL, or make that repository.',
      );
    });
  if (used) {
    throw new IdTakenError(
      `${checkpoints} already holds the work of a run "${id}".`,
      'Choose another --id.',
    );
  }
  return checkpoints;
}
