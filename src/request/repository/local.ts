// Questions about the user's checkout, all of them read-only.
import { existsSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { IdTakenError, InputError, messageOf } from '../../domain/errors.js';
import { branchOf, type Checkpoint, type RepoSpec } from '../../domain/run/spec.js';
import { plural, someOf } from '../../domain/text.js';
import { branchProblem } from '../../git/branches.js';
import { entries, type Git, gitIn } from '../../git/git.js';
import { runRef } from '../../git/repository.js';
import { requireRecentGit } from '../../git/version.js';

/** No shell has expanded a `~` that comes from a form, a tool call or `--repo=~/blog`. */
export function withHome(given: string, env: Environment): string {
  return given.replace(/^~(?=\/|$)/, () => env.HOME ?? os.homedir());
}

export const resolveFolder = (given: string, env: Environment) =>
  path.resolve(withHome(given, env));

export async function locateRepository(given: string, env: Environment): Promise<RepoSpec> {
  const dir = resolveFolder(given, env);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${dir} is not a folder.`, 'Give --repo the path of a git repository.');
  }
  await requireRecentGit(env);
  const questions = [
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
    '--show-prefix',
  ];
  const answer = await gitIn(dir, { env })(['rev-parse', ...questions]).catch((error: unknown) => {
    const said = messageOf(error);
    throw said.includes('not a git repository')
      ? new InputError(
          `${dir} is not a git repository.`,
          'Give --repo the path of one, or run `git init` there.',
        )
      : new InputError(
          `${dir} is not a checkout that git can use. ${said}`,
          'Give --repo the path of one.',
        );
  });
  const [root = '', gitDir = '', prefix = ''] = answer.split('\n');
  return { root, gitDir, startDir: prefix.replace(/\/$/, '') || '.' };
}

export async function resolveBase(git: Git, ref?: string): Promise<Checkpoint> {
  // A branch may never have been checked out here, as is true of all in a mirror.
  for (const name of ref === undefined ? ['HEAD'] : [ref, `refs/remotes/origin/${ref}`]) {
    const input = `${name}^{commit}\n${name}^{tree}\n`;
    const found = await git(['cat-file', '--batch-check=%(objectname)'], { input, allow: [128] });
    const [, commit, tree] = /^([\da-f]+)\n([\da-f]+)$/.exec(found) ?? [];
    if (commit && tree) return { commit, tree };
  }
  throw ref === undefined
    ? new InputError(
        'The repository has no commits on this branch.',
        'Make a first commit, so that a run has a base.',
      )
    : new InputError(
        `The base "${ref}" is not a commit of this repository.`,
        'Give --base a branch, tag or hash.',
      );
}

/** The local branch that `ref` names, if it names one. */
export async function branchNamed(git: Git, ref = 'HEAD'): Promise<string | undefined> {
  const ask = ['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', ref];
  return /^refs\/heads\/(.+)$/.exec(await git(ask, { allow: [1, 128] }))?.[1];
}

export async function requireIdentity(git: Git): Promise<void> {
  // Without useConfigOnly, git may invent an address from the host's name.
  const ask = (who: string) => git(['var', who], { config: { 'user.useConfigOnly': 'true' } });
  await Promise.all([ask('GIT_AUTHOR_IDENT'), ask('GIT_COMMITTER_IDENT')]).catch(() => {
    throw new InputError(
      'Git has no identity for you, and the commit is made in your name.',
      'Set one:\n  git config --global user.name "Your Name"\n  git config --global user.email you@example.com',
    );
  });
}

/** `pattern` is null for a run that makes no branch. */
export async function requireFreeNames(
  git: Git,
  id: string,
  pattern?: string | null,
): Promise<void> {
  const [problem, work] = await Promise.all([
    pattern === null ? null : branchProblem(git, branchOf(id, pattern)),
    git(['for-each-ref', runRef(id, 'work'), runRef(id, 'commit')]),
  ]);
  if (problem && !problem.exists) {
    throw new InputError(pattern ? `branch: ${problem.text}` : problem.text, problem.hint);
  }
  if (problem || work) {
    const what = work ? `This repository already holds the work of a run "${id}".` : problem?.text;
    throw new IdTakenError(`${what}`, 'Choose another --id.');
  }
}

export async function uncommittedNotice(git: Git): Promise<string[]> {
  const changed = entries(await git(['status', '-z', '--no-renames', '--untracked-files=normal']))
    .map((entry) => entry.slice(3))
    .filter((file) => file !== 'quintet.yaml');
  return changed.length === 0
    ? []
    : [
        `Your uncommitted changes to ${plural(changed.length, 'file')} (${someOf(changed)}) are left out of this run. To start from them, pass --dirty.`,
      ];
}

/** Checks the `copy` list, and gives its paths in their plain form. */
export async function checkCopies(git: Git, root: string, files: string[]) {
  const copy = files.map((file) => path.posix.normalize(file).replace(/\/$/, ''));
  const outside = copy.find((file) => /^(\/|\.\.?(\/|$)|\.git(\/|$))/.test(file));
  if (outside) {
    throw new InputError(
      `copy: ${outside} is not a file of the repository.`,
      'Give a path below its root.',
    );
  }

  const literal = copy.map((file) => `:(literal)${file}`);
  const [tracked] = copy.length > 0 ? entries(await git(['ls-files', '-z', '--', ...literal])) : [];
  if (tracked) {
    throw new InputError(
      `copy: ${tracked} is tracked, so every checkout has it.`,
      'List only ignored files.',
    );
  }

  const missing = copy.filter((file) => !existsSync(path.join(root, file)));
  return {
    copy,
    notices: missing.map((file) => `copy: ${file} does not exist, so it is not copied.`),
  };
}
