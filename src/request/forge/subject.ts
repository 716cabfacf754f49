// Reads the issue or the pull request that a run starts from.
import { InputError } from '../../domain/errors.js';
import { type ForgeSpec, referenceTo, sameRepo } from '../../domain/forge/forge.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { known } from '../../domain/run/state.js';
import { plural } from '../../domain/text.js';
import type { IssueCondition } from '../../domain/gates/written-conditions.js';
import type { Repository } from '../../git/repository.js';
import { itemNamed } from '../../forge/github/address.js';
import { connect, type GitHub } from '../../forge/github/client.js';
import { readIssue } from '../../forge/github/issues.js';
import { pullMaterial, titleOf } from '../../forge/text/material.js';
import { readPull } from '../../forge/github/pulls.js';
import { unresolvedThreads } from '../../forge/github/threads.js';
import { TOKEN_MEND } from '../../forge/github/token.js';
import { fetchPull } from '../../forge/transfer.js';
import { unlessMissing } from '../../forge/github/errors.js';
import { readTree } from './issue-tree.js';
import { resolveBase } from '../repository/local.js';
import type { RunRequest } from '../request.js';
import type { ReviewTarget } from '../repository/review-target.js';

export interface Subject {
  /** What it adds to the run's place on GitHub. */
  github: Partial<ForgeSpec>;
  /** The task's first line, and what follows the person's own words. */
  title: string;
  material: string;
  conditions: IssueCondition[];
  plan?: Plan;
  /** A pull request's change, whose end is the run's base. */
  change?: ReviewTarget;
  notices: string[];
}

function missing(github: GitHub, what: string): InputError {
  const mend = github.token ? 'Check the number, and that your token may read it.' : TOKEN_MEND;
  return new InputError(`${github.host} shows no ${what}. ${mend}`);
}

async function fromIssue(github: GitHub, place: ForgeSpec, request: RunRequest): Promise<Subject> {
  const { number, repo } = itemNamed('--issue', request.issue ?? '', place.host);
  const item = { ...(repo ?? known(place.origin, 'repository')), number };
  const name = referenceTo(item);
  const issue = await unlessMissing(readIssue(github, item));
  if (!issue) throw missing(github, `issue ${name}`);
  if (issue.isPull) throw new InputError(`${name} is a pull request. Use --pr ${number}.`);

  const read = await readTree(github, issue, request.panel || request.graph ? null : LIMITS.depth);
  const { plan, ...ticket } = read.ticket;
  return {
    github: { ticket },
    title: titleOf(issue),
    material: read.material,
    conditions: request.panel ? [] : read.conditions,
    plan,
    notices: [
      ...(issue.open ? [] : [`${name} is closed.`]),
      ...read.blockers.map(
        ({ ref }) => `${name} is blocked by ${referenceTo(ref)}, which is open.`,
      ),
      ...read.notices,
    ],
  };
}

async function fromPull(
  github: GitHub,
  place: ForgeSpec,
  request: RunRequest,
  repository: Repository,
): Promise<Subject> {
  const origin = known(place.origin, 'repository');
  const { number, repo = origin } = itemNamed('--pr', request.pr ?? '', place.host);
  const name = referenceTo({ ...repo, number });
  if (!sameRepo(repo, origin)) {
    throw new InputError(
      `${name} is not of ${origin.owner}/${origin.repo}. Give --repo a clone of it.`,
    );
  }
  if (!github.token && !request.panel) {
    throw new InputError(`GitHub shows review threads only to a token. ${TOKEN_MEND}`);
  }
  const pull = await unlessMissing(readPull(github, { ...origin, number }));
  if (!pull) throw missing(github, `pull request ${name}`);
  const threads = github.token ? await unresolvedThreads(github, pull.ref) : [];
  if (threads.length === 0 && !request.panel && !request.task?.trim() && !request.file) {
    throw new InputError(
      `${name} has no unresolved review thread. Say what to do: quintet run --pr ${number} "TASK"`,
    );
  }
  const from = await fetchPull(github, repository, { pull, remote: origin.remote });
  const to = await resolveBase(repository.git, pull.head.commit);
  const errand = request.panel
    ? 'About'
    : threads.length > 0
      ? `Address ${plural(threads.length, 'review thread')} of`
      : 'Continue';
  const runsCode = !request.panel || request.panel.template === 'debug';
  return {
    // A fork's branch is not in this repository, so new work can only aim where it aims.
    github: { pull: pull.ref, baseBranch: (pull.fromFork ? pull.base : pull.head).branch },
    title: `${errand} #${number}: ${titleOf(pull)}`,
    material: pullMaterial(pull, threads),
    conditions: [],
    change: { from, to, label: name },
    notices: [
      ...(pull.open ? [] : [`${name} is closed.`]),
      ...(pull.fromFork && runsCode
        ? [`${name} comes from a fork. Its set-up and checks run here with your rights.`]
        : []),
    ],
  };
}

/** `writesHere` is false when the writes will be made elsewhere, with a worker's token. */
export async function readSubject(
  place: ForgeSpec,
  request: RunRequest,
  repository: Repository,
  writesHere: boolean,
): Promise<Subject | undefined> {
  const github = await connect(repository.env);
  const needs = place.allow.filter((name) => name !== 'push');
  if (needs.length > 0 && writesHere && !github.token) {
    throw new InputError(
      `Allowing ${needs.join(', ')} takes a token for ${place.host}. ${TOKEN_MEND}`,
    );
  }
  if (request.issue !== undefined) return fromIssue(github, place, request);
  return request.pr === undefined ? undefined : fromPull(github, place, request, repository);
}
