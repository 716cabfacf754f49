import { may } from '../../domain/forge/forge.js';
import { unreadTemplate } from '../../forge/text/template.js';
import { Memory } from '../../memory/memory.js';
import { unreadConventions } from './conventions.js';
import type { Workspace } from '../workspace.js';

/** A warning for each file that the person wrote for this run to read, and that it cannot. */
export async function unreadFiles({ spec, repo, work, deps }: Workspace): Promise<string[]> {
  // Its lead has warned of them.
  if (spec.parent) return [];
  const opensPull = spec.github && may(spec.github, 'pr');
  return [
    ...unreadConventions(work.dir, spec.repo.startDir),
    ...new Memory(deps.home).warnings(spec.repo.gitDir),
    ...(opensPull ? await unreadTemplate(repo.git, spec.base.commit) : []),
  ];
}
