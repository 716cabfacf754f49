import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { entries, gitIn } from '../git.js';
import { QUINTET_IDENTITY } from '../repository.js';

export async function submodulesOf(dir: string, env: Environment) {
  if (!existsSync(path.join(dir, '.gitmodules'))) return [];
  const listed = await gitIn(dir, { env })(
    ['config', '-z', '--file', '.gitmodules', '--get-regexp', String.raw`^submodule\..*\.path$`],
    { allow: [1] },
  );
  return entries(listed).map((entry) => {
    const [key = '', where = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path: where };
  });
}

/**
 * Brings the submodules to the commits that the checkout's index names. Each is cloned from the
 * user's own copy when there is one, which needs no network and has their unpushed commits.
 */
export async function updateSubmodules(
  dir: string,
  gitDir: string,
  env: Environment,
  signal?: AbortSignal,
) {
  const git = gitIn(dir, { env });
  for (const { name, path: where } of await submodulesOf(dir, env)) {
    if (!(await git(['ls-files', '--stage', '--', where])).startsWith('160000')) continue;
    const update = ['submodule', 'update', '--init', '--force'];
    const local = path.join(gitDir, 'modules', name);
    const fromUser = { [`submodule.${name}.url`]: local, 'protocol.file.allow': 'always' };
    if (existsSync(local)) {
      await git([...update, '--checkout', '--', where], { config: fromUser, signal });
    }
    // The user does without this one, so if it is out of reach, so can the run.
    else await git([...update, '--', where], { allow: [1, 128], signal });
    await updateSubmodules(path.join(dir, where), local, env, signal);
  }
}

/**
 * Undoes edits and new commits inside submodules, which no checkpoint can hold, and saves each as a
 * patch in the folder `keepIn`. Returns the submodules' paths.
 */
export async function setAsideSubmoduleEdits(
  dir: string,
  env: Environment,
  keepIn: string,
): Promise<string[]> {
  const edited: string[] = [];
  for (const { path: where } of await submodulesOf(dir, env)) {
    const inside = path.join(dir, where);
    if (!existsSync(path.join(inside, '.git'))) continue;
    const nested = await setAsideSubmoduleEdits(inside, env, path.join(keepIn, where));
    edited.push(...nested.map((each) => path.join(where, each)));

    const git = gitIn(inside, { env: { ...env, ...QUINTET_IDENTITY } });
    const recorded = await gitIn(dir, { env })(
      ['rev-parse', '--quiet', '--verify', `HEAD:${where}`],
      { allow: [1] },
    );
    // Moving to a commit that exists elsewhere is a change like any other; making one is not.
    if (
      recorded &&
      (await git(['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags', recorded]))
    ) {
      await git(['reset', '--soft', recorded]);
    }
    if (!(await git(['status', '--porcelain', '--ignore-submodules']))) continue;
    const folder = path.join(keepIn, where);
    mkdirSync(folder, { recursive: true });
    await git(['add', '--all']);
    await git([
      'diff-index',
      '--cached',
      '--binary',
      `--output=${path.join(folder, `${Date.now()}.patch`)}`,
      'HEAD',
    ]);
    await git(['reset', '--hard']);
    edited.push(where);
  }
  return edited;
}
