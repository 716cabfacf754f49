// The activities after the commit: the push, the draft, and the comparison with an open pull request.
import type { Digest } from '../../domain/forge/digest.js';
import type { IssueRef } from '../../domain/forge/forge.js';
import { known } from '../../domain/errors.js';
import { oneLine } from '../../domain/text.js';
import type { ConnectedRun } from '../../forge/forge.js';
import { driftOf, type WholeChange } from '../../forge/text/drift.js';
import { inline } from '../../forge/text/markdown.js';
import { linksOf, pullBody } from '../../forge/text/pull-text.js';
import { templateAt } from '../../forge/text/template.js';
import { fetchPull, pushBranch } from '../../forge/transfer.js';
import { inClosingOrder } from '../../forge/writes/closing-order.js';
import { putDraft } from '../../forge/writes/marked-writes.js';
import { markOf } from '../../forge/writes/marks.js';
import { entries } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { forgeActivity, type ForgeDependencies } from './forge-activity.js';

/** `remoteRepo` is `repo` with the credentials for fetching and pushing. */
type WithGit = ForgeDependencies & { repo: Repository; remoteRepo: Repository };

export const push = forgeActivity(
  'push',
  async ({ forge, spec, forgeSpec }, { commit }: { commit: string }, deps: WithGit) => {
    const { remote } = forgeSpec.pushTo;
    const what = { remote, commit, branch: spec.branch, signal: deps.signal };
    await pushBranch(forge, deps.remoteRepo, what);
    return remote;
  },
);

export const openPull = forgeActivity(
  'pr',
  async (run, { digest, finished }: { digest: Digest; finished: IssueRef[] }, deps: WithGit) => {
    const { forge, spec, forgeSpec } = run;
    const { template } = await templateAt(forge.provider, deps.repo.git, spec.base.commit);
    return putDraft(forge, known(forgeSpec.origin, 'repository'), {
      head: { ...forgeSpec.pushTo, branch: spec.branch },
      base: forgeSpec.baseBranch,
      title: inline(digest.result?.subject ?? digest.description, 200),
      body: pullBody(
        digest,
        template,
        linksOf(forgeSpec, await inClosingOrder(forge, finished)),
        Boolean(forgeSpec.watch),
      ),
      mark: markOf(spec, 'pull request'),
    });
  },
);

/** The open pull request that the commit belongs to, unless the run has just opened it. */
async function continuedPull({ forge, spec, forgeSpec }: ConnectedRun, opened: string | null) {
  if (forgeSpec.pull) return forge.readPull(forgeSpec.pull);
  const origin = known(forgeSpec.origin, 'repository');
  for (const branch of [spec.branch, forgeSpec.baseBranch ?? []].flat()) {
    const pulls = await forge.listPulls(origin, { ...forgeSpec.pushTo, branch }, 'open');
    const found = pulls.find(({ ref }) => ref.url !== opened);
    if (found) return found;
  }
  return undefined;
}

async function changeBetween(repo: Repository, from: string, to: string): Promise<WholeChange> {
  const log = ['log', '-z', '--no-merges', '--no-show-signature', '--reverse', `${from}..${to}`];
  const [subjects, touched, changed] = await Promise.all([
    repo.git([...log, '--format=%s']).then(entries),
    repo.git([...log, '--format=', '--name-only', '--no-renames']).then(entries),
    repo.changedFiles(from, to),
  ]);
  const files = new Set(changed.map(({ path }) => path));
  const undone = [...new Set(touched)].filter((file) => !files.has(file));
  return { subjects: subjects.map((each) => oneLine(each)), files: [...files], undone };
}

export const comparePull = forgeActivity(
  null,
  async (run, { digest }: { digest: Digest }, { repo, remoteRepo, signal }: WithGit) => {
    const { forge, spec, forgeSpec } = run;
    const pull = forge.token ? await continuedPull(run, digest.pullRequest) : undefined;
    if (!pull?.open) return null;

    const { remote } = known(forgeSpec.origin, 'repository');
    const from = await fetchPull(forge, remoteRepo, { pull, remote, signal });
    const change = await changeBetween(repo, from, known(digest.commit, 'commit'));
    const { template } = await templateAt(forge.provider, repo.git, spec.base.commit);
    return driftOf({ ...pull, url: pull.ref.url }, change, { digest, template });
  },
);
