// How a host takes a run.
import { existsSync } from 'node:fs';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ApplicationFailureCategory } from '@temporalio/common';
import { isListed } from '../../domain/git-url.js';
import type { Lease, RepoSpec } from '../../domain/run/spec.js';
import type { Dependencies } from '../dependencies.js';

/** Why this host may not work on a repository, if it may not. */
export function refusalOf(host: Dependencies['host'], { root, remote }: RepoSpec): string | null {
  const unlisted = [root, remote?.checkpoints ?? root].find(
    (each) => host.repos && !isListed(each, host.repos),
  );
  return unlisted ? `${host.name} is limited to other repositories than ${unlisted}.` : null;
}

/** Why this host cannot begin work on a repository: it may not, or it lacks the folder. */
export function obstacleTo({ host }: Pick<Dependencies, 'host'>, repo: RepoSpec): string | null {
  const isHere = repo.remote || existsSync(repo.gitDir);
  return refusalOf(host, repo) ?? (isHere ? null : `${host.name} has no ${repo.root}.`);
}

export function createClaims(deps: Dependencies) {
  const { host, home, capacity } = deps;
  return {
    async claim({ id, repo }: { id: string; repo: RepoSpec }): Promise<Omit<Lease, 'epoch'>> {
      const byName = Context.current().info.taskQueue.endsWith(host.name);
      const refusal =
        obstacleTo(deps, repo) ?? (byName || capacity.hasRoom ? null : `${host.name} has no room.`);
      if (refusal) {
        // Temporal then offers the run again, to whichever host asks next.
        const category = ApplicationFailureCategory.BENIGN;
        throw ApplicationFailure.create({ message: refusal, category });
      }
      capacity.enter(id)();
      return { host: host.name, home: home.root, keepsInputs: true, proves: true };
    },
  };
}

export type Claims = ReturnType<typeof createClaims>;
