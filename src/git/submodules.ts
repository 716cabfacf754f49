import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { entries, gitIn } from './git.js';

async function submodulesOf(dir: string, env: Environment) {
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
export async function updateSubmodules(dir: string, gitDir: string, env: Environment) {
  const git = gitIn(dir, { env });
  for (const { name, path: where } of await submodulesOf(dir, env)) {
    if (!(await git(['ls-files', '--stage', '--', where])).startsWith('160000')) continue;
    const update = ['submodule', 'update', '--init', '--checkout', '--force', '--', where];
    const local = path.join(gitDir, 'modules', name);
    const fromUser = { [`submodule.${name}.url`]: local, 'protocol.file.allow': 'always' };
    await git(update, { config: existsSync(local) ? fromUser : {} });
    await updateSubmodules(path.join(dir, where), local, env);
  }
}

/** Stashes, inside each submodule, edits that no checkpoint can hold. Returns their paths. */
export async function stashSubmoduleEdits(dir: string, env: Environment): Promise<string[]> {
  const edited: string[] = [];
  for (const { path: where } of await submodulesOf(dir, env)) {
    const inside = path.join(dir, where);
    if (!existsSync(path.join(inside, '.git'))) continue;
    const nested = await stashSubmoduleEdits(inside, env);
    edited.push(...nested.map((each) => path.join(where, each)));
    const git = gitIn(inside, {
      env,
      config: { 'user.name': 'Quintet', 'user.email': 'quintet@localhost' },
    });
    if (!(await git(['status', '--porcelain', '--ignore-submodules']))) continue;
    await git(['stash', 'push', '--include-untracked']);
    edited.push(where);
  }
  return edited;
}
