// What --dirty takes of the user's checkout, which it only reads.
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import { InputError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { covers } from '../../domain/team/globs.js';
import { plural, someOf } from '../../domain/text.js';
import { entries, type Git } from '../../git/git.js';
import { Repository } from '../../git/repository.js';
import { CONFIG_FILE } from '../files/config-names.js';
import { commits, inputFilesOf, type RunRequest } from '../request.js';
import { resolveBase } from './local.js';
import { uncommitted } from './review-target.js';
import type { Source, StartContext } from './source.js';

const UNMERGED = /^(U.|.U|AA|DD)$/;
const ELSE = 'Delete what the run does not need, or list it in .gitignore or .git/info/exclude.';

async function changedFiles(git: Git) {
  const status = await git(['status', '-z', '--no-renames', '--untracked-files=all']);
  return entries(status).map((entry) => ({
    code: entry.slice(0, 2),
    file: entry.slice(3).replace(/\/$/, ''),
  }));
}

async function requireNoMerge(git: Git, changed: { code: string }[]): Promise<void> {
  const merging = await git(['rev-parse', '--quiet', '--verify', 'MERGE_HEAD'], { allow: [1] });
  if (!merging && !changed.some(({ code }) => UNMERGED.test(code))) return;
  throw new InputError(
    'Your checkout is in the middle of a merge, or has conflicts.',
    'Finish or abort that before --dirty.',
  );
}

function sizeAt(file: string): number {
  try {
    return lstatSync(file).size;
  } catch {
    return 0;
  }
}

/** Before git reads any of them. */
function requireWithinLimits(root: string, files: string[]): void {
  if (files.length > LIMITS.dirtyFiles) {
    const folders = [...new Set(files.map((file) => file.split('/', 1).join()))];
    throw new InputError(
      `--dirty takes ${LIMITS.dirtyFiles} files at most, and there are ${files.length}, in ${someOf(folders)}.`,
      ELSE,
    );
  }
  const sized = files.map((file) => ({ file, size: sizeAt(path.join(root, file)) }));
  if (sized.reduce((sum, { size }) => sum + size, 0) <= LIMITS.dirtyBytes) return;
  const [largest] = sized.toSorted((a, b) => b.size - a.size);
  throw new InputError(
    `--dirty takes ${LIMITS.dirtyBytes} bytes at most. The largest file is ${largest?.file}.`,
    ELSE,
  );
}

/** The proof would find them too, but only after agents had read them. */
async function requireNoSecrets(repo: Repository, source: Source, candidate: string) {
  const [{ readChange }, { newSecrets }] = await Promise.all([
    import('../../proof/diff/change.js'),
    import('../../proof/diff/secrets.js'),
  ]);
  const base = source.base.tree;
  const scanned = (await readChange(repo, base, candidate)).filter(
    (change) => !source.config.proof.allowSecrets.some((glob) => covers(glob, change.path)),
  );
  const found = await newSecrets(repo, { base, candidate }, scanned);
  if (found.length === 0) return;
  const places = found.map((secret) => `${secret.path}:${secret.line} (${secret.kind})`);
  throw new InputError(
    `Your uncommitted changes seem to hold a secret: ${someOf(places, 5)}.`,
    'Take it out, or have git ignore the file. If it is made up, list the file under proof.allowSecrets.',
  );
}

/** An untracked file that is given to the run in another way is no part of its change. */
function isInput(request: RunRequest, { repo, copy }: Source): (file: string) => boolean {
  const given = inputFilesOf(request)
    .filter((file) => existsSync(file))
    .map((file) => path.join(realpathSync(path.dirname(file)), path.basename(file)))
    .map((file) => path.relative(repo.root, file));
  const all = [CONFIG_FILE, ...copy, ...given];
  return (file) => all.some((each) => contains(each, file));
}

/** `snapshot` is a commit on top of HEAD, and absent when there is nothing to take. */
export async function takeUncommitted(
  request: RunRequest,
  source: Source,
  { env }: StartContext,
): Promise<{ snapshot?: Checkpoint; notices: string[] }> {
  const { git, base, repo } = source;
  if (repo.remote) throw new InputError('A URL has no uncommitted changes.', 'Leave out --dirty.');
  if (request.base !== undefined && (await resolveBase(git)).commit !== base.commit) {
    throw new InputError(
      '--dirty starts from HEAD, so it takes no other --base.',
      'Leave one out.',
    );
  }
  const changed = await changedFiles(git);
  await requireNoMerge(git, changed);

  const given = isInput(request, source);
  const inputs = changed.flatMap(({ code, file }) => (code === '??' && given(file) ? file : []));
  const files = changed.map(({ file }) => file);
  const nested = files.filter((file) => existsSync(path.join(repo.root, file, '.git')));
  const leftOut = new Set([...inputs, ...nested]);
  requireWithinLimits(
    repo.root,
    files.filter((file) => !leftOut.has(file)),
  );

  const snapshot = await uncommitted(git, base, [...leftOut]);
  const notices = nested.map(
    (dir) => `${dir} is a repository of its own, so the edits in it are left out.`,
  );
  if (snapshot.tree === base.tree) {
    return {
      notices: ['There is no uncommitted change, so the run starts from HEAD.', ...notices],
    };
  }
  const repository = new Repository(repo, env);
  await requireNoSecrets(repository, source, snapshot.tree);
  const taken = await repository.changedPaths(base.tree, snapshot.tree);
  const what = `The run starts from your uncommitted changes to ${plural(taken.length, 'file')} (${someOf(taken, 10)}).`;
  const fate = commits(request) ? ' They are judged and committed with its own.' : '';
  return { snapshot, notices: [what + fate, ...notices] };
}
