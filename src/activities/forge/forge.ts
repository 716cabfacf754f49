// A run's dealings with GitHub. Trouble is an answer and not an error: the workflow decides how long
// to wait. Each write checks its own authority, whatever the workflow asked for.
import type { Digest } from '../../domain/forge/digest.js';
import { QuintetError } from '../../domain/errors.js';
import type { Gate } from '../../domain/gates/gate.js';
import {
  type Attempted,
  type Authority,
  type ForgeSpec,
  type IssueRef,
  may,
  threadOf,
} from '../../domain/forge/forge.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { known } from '../../domain/run/state.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { oneLine } from '../../domain/text.js';
import { entries } from '../../git/git.js';
import { differences, tick } from '../../forge/text/boxes.js';
import { connect, type GitHub } from '../../forge/github/client.js';
import { putComment } from '../../forge/writes/comments.js';
import { driftOf } from '../../forge/text/drift.js';
import { readIssue } from '../../forge/github/issues.js';
import { inline } from '../../forge/text/markdown.js';
import { markOf } from '../../forge/writes/marks.js';
import { linksOf, pullBody } from '../../forge/text/pull-text.js';
import { openDraft, pullsFrom, readPull } from '../../forge/github/pulls.js';
import { endReport, gateReport, statusComment } from '../../forge/text/reports.js';
import { createSubIssues, type Wanted } from '../../forge/writes/sub-issues.js';
import { templateAt } from '../../forge/text/template.js';
import { fetchPull, pushBranch } from '../../forge/transfer.js';
import { troubleOf } from '../../forge/github/errors.js';
import type { Workspace } from '../workspace.js';

interface Scene {
  github: GitHub;
  place: ForgeSpec;
  workspace: Workspace;
}

function needing<Input extends object, Output>(
  authority: Authority | null,
  work: (scene: Scene, input: Input) => Promise<Output>,
) {
  return async (
    workspace: Workspace,
    input: Input & { spec: RunSpec },
  ): Promise<Attempted<Output>> => {
    const place = known(input.spec.github, 'place on GitHub');
    try {
      if (authority && !may(place, authority)) {
        throw new QuintetError(`"${authority}" is not allowed.`);
      }
      const github = await connect(workspace.ownEnv, workspace.signal);
      if (github.host !== place.host) {
        throw new QuintetError(
          `The run is on ${place.host}, but GITHUB_API_URL now leads to ${github.host}.`,
        );
      }
      return { value: await work({ github, place, workspace }, workspace.redacted(input)) };
    } catch (error) {
      workspace.signal.throwIfAborted();
      return { trouble: workspace.redacted(troubleOf(error)) };
    }
  };
}

export type Comment =
  { kind: 'status' } | { kind: 'gate'; gate: Gate } | { kind: 'end'; findings: string | null };

function textOf(comment: Comment, digest: Digest): string {
  if (comment.kind === 'status') return statusComment(digest);
  return comment.kind === 'gate'
    ? gateReport(digest, comment.gate)
    : endReport(digest, comment.findings);
}

/** There is only ever one comment of a `name`. */
export const postComment = needing(
  'comment',
  ({ github, place, workspace }, input: { name: string; comment: Comment; digest: Digest }) =>
    putComment(github, known(threadOf(place), 'issue'), {
      mark: markOf(workspace.spec, input.name),
      text: textOf(input.comment, input.digest),
      update: input.comment.kind === 'status',
    }),
);

export const tickBox = needing(
  'issues',
  async ({ github, place }, input: { condition: StopCondition }) => {
    await tick(github, known(place.ticket, 'issue').issue, input.condition);
    return null;
  },
);

export const compareBoxes = needing(
  null,
  async ({ github, place }, input: { record: StopCondition[] }) => {
    const { issue, conditions } = known(place.ticket, 'issue');
    return differences((await readIssue(github, issue)).body, input.record, conditions);
  },
);

export const fileSubIssues = needing(
  'issues',
  ({ github, place, workspace }, input: Pick<Wanted, 'subIssues' | 'existing'>) => {
    const parent = place.ticket?.issue ?? null;
    const repo = parent ?? known(place.origin, 'repository');
    return createSubIssues(github, workspace.spec, { ...input, repo, parent });
  },
);

export const push = needing(
  'push',
  async ({ github, place, workspace }, { commit }: { commit: string }) => {
    const { remote } = place.pushTo;
    const { spec, signal } = workspace;
    await pushBranch(github, workspace.remoteRepo, { remote, commit, branch: spec.branch, signal });
    return remote;
  },
);

export const openPull = needing(
  'pr',
  async (
    { github, place, workspace },
    { digest, finished }: { digest: Digest; finished: IssueRef[] },
  ) => {
    const { spec, repo } = workspace;
    const template = await templateAt(repo.git, spec.base.commit);
    const { owner, repo: name } = place.pushTo;
    return openDraft(github, known(place.origin, 'repository'), {
      head: `${owner}:${spec.branch}`,
      from: owner && name ? { owner, repo: name } : undefined,
      base: place.baseBranch,
      title: inline(digest.result?.subject ?? digest.description, 200),
      body: pullBody(digest, template, linksOf(place, finished)),
      mark: markOf(spec, 'pull request'),
    });
  },
);

/** The open pull request that the commit belongs to, unless the run has just opened it. */
async function continuedPull({ github, place, workspace }: Scene, opened: string | null) {
  if (place.pull) return readPull(github, place.pull);
  for (const branch of [workspace.spec.branch, place.baseBranch ?? []].flat()) {
    const pulls = await pullsFrom(
      github,
      known(place.origin, 'repository'),
      `${place.pushTo.owner}:${branch}`,
      'open',
    );
    const found = pulls.find(({ ref }) => ref.url !== opened);
    if (found) return found;
  }
  return undefined;
}

export const comparePull = needing(null, async (scene, { digest }: { digest: Digest }) => {
  const { github, place, workspace } = scene;
  const pull = github.token ? await continuedPull(scene, digest.pullRequest) : undefined;
  if (!pull?.open) return null;

  const { spec, repo, signal } = workspace;
  const { remote } = known(place.origin, 'repository');
  const from = await fetchPull(github, workspace.remoteRepo, { pull, remote, signal });
  const commit = known(digest.commit, 'commit');
  const log = [
    'log',
    '-z',
    '--no-merges',
    '--no-show-signature',
    '--reverse',
    `${from}..${commit}`,
  ];
  const [subjects, touched, changed, template] = await Promise.all([
    repo.git([...log, '--format=%s']).then(entries),
    repo.git([...log, '--format=', '--name-only', '--no-renames']).then(entries),
    repo.changedFiles(from, commit),
    templateAt(repo.git, spec.base.commit),
  ]);
  const files = new Set(changed.map(({ path }) => path));
  const undone = [...new Set(touched)].filter((file) => !files.has(file));
  const change = { subjects: subjects.map((each) => oneLine(each)), files: [...files], undone };
  return driftOf({ ...pull, url: pull.ref.url }, change, { digest, template });
});
