// A run's copy of the project's instructions and skills, made once on each host.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { instructionsCommit } from '../../domain/equipment/given.js';
import { BaseFiles, gitWriting } from '../../equipment/base-files.js';
import {
  type Instruction,
  loadInstructions,
  type UserCheckout,
} from '../../equipment/instructions.js';
import { loadProjectSkills, type Skill } from '../../equipment/skills.js';
import { gitIn } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { userFolders } from '../../sandbox/needs/folders.js';
import { makePrivateDir, readJson, realPath, writeJson } from '../../store/files.js';
import type { Locks } from '../host/locks.js';
import { runFile, type RunFiles } from '../run/files.js';

export type GuidanceDeps = RunFiles & { repo: Repository; locks: Locks };

export interface Guidance {
  /** Each has a `copy` that agents may read. */
  instructions: (Instruction & { copy: string })[];
  skills: Skill[];
  warnings: string[];
}

/** Fills a folder of the notes from the commit, unless that is done. */
function fillOnce<Made>(
  deps: GuidanceDeps,
  name: string,
  make: (dir: string, commit: string) => Promise<Made>,
) {
  const commit = instructionsCommit(deps.spec);
  const dir = runFile(deps, 'notes', name);
  const record = path.join(dir, 'made.json');
  return deps.locks.alone(dir, async () => {
    const before = readJson<{ commit: string; made: Made }>(record);
    if (before?.commit === commit) return before.made;
    rmSync(dir, { recursive: true, force: true });
    makePrivateDir(dir);
    const made = await make(dir, commit);
    writeJson(record, { commit, made });
    return made;
  });
}

function userCheckout({ spec, repo }: GuidanceDeps): UserCheckout | undefined {
  const { root, remote } = spec.repo;
  if (remote || !existsSync(root)) return undefined;
  const git = gitIn(root, repo);
  const { commit } = spec.verify?.candidate ?? spec.uncommitted ?? spec.base;
  // On a disk that ignores case, a tracked claude.local.md opens as CLAUDE.local.md.
  const tracked = (file: string) =>
    git(['ls-files', '--recurse-submodules', '--', `:(literal,icase)${file}`], { allow: [128] });
  const isShared = async (file: string) =>
    Boolean(
      (await tracked(file)) ||
      (await repo.git(['cat-file', '-t', `${commit}:${file}`], { allow: [128] })),
    );
  return { root: realPath(root), home: userFolders(repo.env).home, isShared };
}

export function guidanceOf(deps: GuidanceDeps): Promise<Guidance> {
  return fillOnce(deps, 'project', async (dir, commit) => {
    const { startDir } = deps.spec.repo;
    const base = await BaseFiles.open(deps.repo, commit, path.join(dir, 'files'));
    const loaded = await loadInstructions(base, startDir, userCheckout(deps));
    const { skills, warnings } = await loadProjectSkills(base, startDir);
    const instructions = loaded.instructions.map((each, index) => {
      const copy = path.join(dir, `instructions-${index + 1}.md`);
      writeFileSync(copy, each.text);
      return { ...each, copy };
    });
    // A host of an earlier release takes them from here.
    writeJson(
      runFile(deps, 'instructions.json'),
      loaded.instructions.filter(({ paths }) => !paths),
    );
    return { instructions, skills, warnings: [...loaded.warnings, ...warnings] };
  });
}

/** All the files of the base, for a trusted repository's servers and hooks. It is not set up. */
export function baseFolderOf(deps: GuidanceDeps): Promise<string> {
  return fillOnce(deps, 'base', async (dir, commit) => {
    const files = path.join(dir, 'files');
    await (
      await gitWriting(deps.repo, commit, files)
    )(['checkout-index', '--all']);
    return files;
  });
}

/** A folder with those of `names` that the base has. */
export function baseGuidesOf(deps: GuidanceDeps, names: string[]): Promise<string> {
  return fillOnce(deps, 'guides', async (dir, commit) => {
    const base = await BaseFiles.open(deps.repo, commit, path.join(dir, 'files'));
    const found = await Promise.all(names.map((name) => base.file(name)));
    makePrivateDir(base.dir);
    await base.copy(found.filter((file) => file !== undefined));
    return base.dir;
  });
}
