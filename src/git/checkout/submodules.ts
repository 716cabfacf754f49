import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { realPath } from '../../store/files.js';
import { entries, gitIn } from '../git.js';
import { QUINTET_IDENTITY } from '../repository.js';

export async function submodulesOf(dir: string, env: Environment) {
  if (!existsSync(path.join(dir, '.gitmodules'))) return [];
  const listed = await gitIn(dir, { env })(
    ['config', '-z', '--file', '.gitmodules', '--get-regexp', String.raw`^submodule\..*\.path$`],
    { allow: [1] },
  );
  const all = entries(listed).map((entry) => {
    const [key = '', where = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path: where };
  });
  // The file is the candidate's, and a path of it could lead to another repository.
  const real = realPath(dir);
  return all.filter((each) => realPath(path.join(dir, each.path)).startsWith(`${real}/`));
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
  const git = gitIn(dir, { env }).with({ signal });
  for (const { name, path: where } of await submodulesOf(dir, env)) {
    if (!(await git(['ls-files', '--stage', '--', where])).startsWith('160000')) continue;
    const update = ['--init', '--force'];
    const local = path.join(gitDir, 'modules', name);
    const fromUser = { [`submodule.${name}.url`]: local, 'protocol.file.allow': 'always' };
    if (existsSync(local)) {
      await git.with({ config: fromUser }).submoduleUpdate([...update, '--checkout', '--', where]);
    }
    // The user has not cloned this submodule, so the run goes on if it cannot be fetched.
    else await git.with({ allow: [1, 128] }).submoduleUpdate([...update, '--', where]);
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
  const outer = gitIn(dir, { env }).with({ allow: [1] });
  const edited: string[] = [];
  for (const { path: where } of await submodulesOf(dir, env)) {
    const inside = path.join(dir, where);
    if (!existsSync(path.join(inside, '.git'))) continue;
    const nested = await setAsideSubmoduleEdits(inside, env, path.join(keepIn, where));
    edited.push(...nested.map((each) => path.join(where, each)));

    const git = gitIn(inside, { env: { ...env, ...QUINTET_IDENTITY } });
    const recorded = await outer.revparse(['--quiet', '--verify', `HEAD:${where}`]);
    // Moving to a commit that exists elsewhere is a change like any other; making one is not.
    const madeHere = ['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags', recorded];
    if (recorded && (await git(madeHere))) await git.reset(['--soft', recorded]);
    if (!(await git(['status', '--porcelain', '--ignore-submodules']))) continue;
    const patch = path.join(keepIn, where, `${Date.now()}.patch`);
    mkdirSync(path.dirname(patch), { recursive: true });
    await git.add(['--all']);
    await git(['diff-index', '--cached', '--binary', `--output=${patch}`, 'HEAD']);
    await git.reset(['--hard']);
    edited.push(where);
  }
  return edited;
}
