// The stand-in's calls for CI, reviews and merging.
import { git } from '../support/repo.js';
import { instanceOf } from './description.js';
import {
  type CiResult,
  type Handler,
  type Issue,
  NOT_FOUND,
  ok,
  onIssue,
  pullJson,
  REPO,
  type Review,
  type Site,
} from './site.js';

const PULL = `${REPO}/pulls/{pull_number}`;

const userOf = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

function latest(site: Site, commit: string, ofActions: boolean): CiResult[] {
  const all = site.results.filter((each) => each.commit === commit && 'log' in each === ofActions);
  return [...new Map(all.map((each) => [each.name, each])).values()];
}

function checkJson({ id, commit, name, state, description }: CiResult) {
  return instanceOf('check-run', {
    id,
    name,
    head_sha: commit,
    status: state === 'pending' ? 'queued' : 'completed',
    conclusion: state === 'pending' ? null : state,
    output: { title: description },
    app: { slug: 'github-actions', owner: instanceOf('simple-user', {}) },
  });
}

function commentJson(site: Site, issue: Issue, review: Review, each: Review['comments'][number]) {
  const { id, thread, ...rest } = each;
  return instanceOf('pull-request-review-comment', {
    ...rest,
    id,
    ...(thread !== id && { in_reply_to_id: thread }),
    pull_request_review_id: review.id,
    user: userOf(review.by),
    html_url: `${site.pageOf(issue)}#discussion_r${id}`,
  });
}

const onJob =
  (handle: (site: Site, job: CiResult) => ReturnType<Handler>): Handler =>
  (site, params) => {
    const job = site.results.find((each) => each.id === Number(params.job_id) && 'log' in each);
    return job ? handle(site, job) : NOT_FOUND;
  };

const merge = onIssue((site, issue, { sha }) => {
  const pull = issue.pull!;
  const [base, head] = [site.tipOf(pull.base), site.tipOf(pull.head)];
  const tree = site.mergedTree(base, head);
  const behind = site.requiresUpToDate && !site.hasInHistory(head, base);
  if (issue.state !== 'open' || pull.draft || !tree || behind) {
    return ok({ message: 'Pull Request is not mergeable' }, 405);
  }
  if (sha !== undefined && sha !== head) return ok({ message: 'Head branch was modified.' }, 409);
  const identity = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@github.invalid'];
  const parents = ['-p', base, '-p', head, '-m', `Merge pull request #${issue.number}`];
  const as = git(site.bare, ...identity, 'commit-tree', tree, ...parents);
  git(site.bare, 'update-ref', `refs/heads/${pull.base}`, as, base);
  Object.assign(issue, { state: 'closed' });
  pull.merged = { head, as };
  for (const [, number] of (issue.body ?? '').matchAll(/^Closes #(\d+)/gm)) {
    site.issues[Number(number) - 1]!.state = 'closed';
  }
  return ok({ sha: as, merged: true, message: 'Pull Request successfully merged' });
});

export const WATCH_ROUTES: Record<string, Handler> = {
  [`GET ${REPO}/commits/{ref}/status`]: (site, { ref }) => {
    const statuses = latest(site, ref!, false).map(({ id, name, state, description }) =>
      instanceOf('simple-commit-status', { id, state, description, context: name }),
    );
    const fields = { sha: ref, total_count: statuses.length, statuses };
    return ok(instanceOf('combined-commit-status', fields));
  },
  [`GET ${REPO}/commits/{ref}/check-runs`]: (site, { ref }) => {
    const check_runs = latest(site, ref!, true).map(checkJson);
    return ok({ total_count: check_runs.length, check_runs });
  },
  [`GET ${REPO}/actions/jobs/{job_id}/logs`]: onJob((site, { id }) => ({
    status: 302,
    body: undefined,
    headers: { location: `${site.url}/logs/${id}` },
  })),
  [`POST ${REPO}/actions/jobs/{job_id}/rerun`]: onJob((site, job) => {
    site.results.push({ ...job, id: site.nextId(), state: 'pending' });
    return ok({}, 201);
  }),
  [`GET ${REPO}/collaborators/{username}/permission`]: (site, { username }) => {
    if (username === 'nobody') return NOT_FOUND;
    const permission = site.writers.includes(username!) ? 'write' : 'read';
    return ok({ permission, role_name: permission, user: null });
  },

  [`GET ${PULL}/reviews`]: onIssue((site, issue) =>
    ok(
      (issue.pull?.reviews ?? []).map(({ id, by, state, commit, body }) =>
        instanceOf('pull-request-review', {
          id,
          state,
          body,
          user: userOf(by),
          commit_id: commit,
          html_url: `${site.pageOf(issue)}#pullrequestreview-${id}`,
        }),
      ),
    ),
  ),
  [`GET ${PULL}/comments`]: onIssue((site, issue) =>
    ok(
      (issue.pull?.reviews ?? []).flatMap((review) =>
        review.comments.map((each) => commentJson(site, issue, review, each)),
      ),
    ),
  ),
  [`POST ${PULL}/comments/{comment_id}/replies`]: (site, params, { body }) => {
    const issue = site.issues[Number(params.pull_number) - 1];
    const reviews = issue?.pull?.reviews ?? [];
    // A reply to a reply is not supported.
    const first = reviews
      .flatMap(({ comments }) => comments)
      .find(({ id, thread }) => id === Number(params.comment_id) && id === thread);
    if (!issue || !first) return NOT_FOUND;
    const reply = { ...first, id: site.nextId(), body };
    const commit = site.tipOf(issue.pull!.head);
    const fields = { by: 'tester', state: 'COMMENTED', body: '' } as const;
    const review = { ...fields, id: site.nextId(), commit, comments: [reply] };
    reviews.push(review);
    return ok(commentJson(site, issue, review, reply), 201);
  },
  [`PATCH ${PULL}`]: onIssue((site, issue, body) => ok(pullJson(site, Object.assign(issue, body)))),
  [`PUT ${PULL}/merge`]: merge,
};
