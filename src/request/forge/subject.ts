// Reads the issue or the pull request that a run starts from.
import { InputError, known } from '../../domain/errors.js';
import { type ForgeSpec, referenceTo, sameRepo } from '../../domain/forge/forge.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { plural } from '../../domain/text.js';
import type { IssueCondition } from '../../domain/gates/written-conditions.js';
import type { Repository } from '../../git/repository.js';
import { unlessMissing } from '../../forge/errors.js';
import type { Forge } from '../../forge/forge.js';
import { connect } from '../../forge/providers.js';
import { pullMaterial, titleOf } from '../../forge/text/material.js';
import { fetchPull } from '../../forge/transfer.js';
import { itemNamed } from './addresses.js';
import { readIssueTree } from './issue-tree.js';
import { resolveBase } from '../repository/local.js';
import type { RunRequest } from '../request.js';
import type { ReviewTarget } from '../repository/review-target.js';

export interface Subject {
  /** What it adds to the run's ForgeSpec. */
  forgeSpec: Partial<ForgeSpec>;
  /** The task's first line, and what follows the person's own words. */
  title: string;
  material: string;
  conditions: IssueCondition[];
  plan?: Plan;
  /** A pull request's change, whose end is the run's base. */
  change?: ReviewTarget;
  notices: string[];
}

function missing(forge: Forge, what: string): InputError {
  const hint = forge.token
    ? 'Check the number, and that your token may read it.'
    : forge.provider.tokenHint;
  return new InputError(`${forge.host} shows no ${what}. ${hint}`);
}

async function fromIssue(forge: Forge, spec: ForgeSpec, request: RunRequest): Promise<Subject> {
  const { number, repo } = itemNamed('--issue', request.issue ?? '', forge);
  const item = { ...(repo ?? known(spec.origin, 'repository')), number };
  const name = referenceTo(item);
  const issue = await unlessMissing(forge.readIssue(item));
  if (!issue) throw missing(forge, `issue ${name}`);
  if (issue.isPull) throw new InputError(`${name} is a pull request. Use --pr ${number}.`);

  const read = await readIssueTree(
    forge,
    issue,
    request.panel || request.graph ? null : LIMITS.depth,
  );
  const { plan, ...ticket } = read.ticket;
  return {
    forgeSpec: { ticket },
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
  forge: Forge,
  spec: ForgeSpec,
  request: RunRequest,
  repository: Repository,
): Promise<Subject> {
  const origin = known(spec.origin, 'repository');
  const { number, repo = origin } = itemNamed('--pr', request.pr ?? '', forge);
  const name = referenceTo({ ...repo, number });
  if (!sameRepo(repo, origin)) {
    throw new InputError(
      `${name} is not of ${origin.owner}/${origin.repo}. Give --repo a clone of it.`,
    );
  }
  const readsThreads = forge.token || !forge.provider.capabilities.threadsNeedToken;
  if (!readsThreads && !request.panel) {
    throw new InputError(
      `${forge.provider.name} shows review threads only to a token. ${forge.provider.tokenHint}`,
    );
  }
  const pull = await unlessMissing(forge.readPull({ ...origin, number }));
  if (!pull) throw missing(forge, `pull request ${name}`);
  const threads = readsThreads ? await forge.unresolvedThreads(pull.ref) : [];
  if (threads.length === 0 && !request.panel && !request.task?.trim() && !request.file) {
    throw new InputError(
      `${name} has no unresolved review thread. Say what to do: quintet run --pr ${number} "TASK"`,
    );
  }
  const from = await fetchPull(forge, repository, { pull, remote: origin.remote });
  const to = await resolveBase(repository.git, pull.head.commit);
  const verb = request.panel
    ? 'About'
    : threads.length > 0
      ? `Address ${plural(threads.length, 'review thread')} of`
      : 'Continue';
  const runsCode = !request.panel || request.panel.template === 'debug';
  return {
    // A fork's branch is not in this repository, so new work targets the pull request's base.
    forgeSpec: { pull: pull.ref, baseBranch: (pull.fromFork ? pull.base : pull.head).branch },
    title: `${verb} #${number}: ${titleOf(pull)}`,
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
  spec: ForgeSpec,
  request: RunRequest,
  repository: Repository,
  writesHere: boolean,
): Promise<Subject | undefined> {
  const forge = await connect(repository.env, spec.choice);
  const needs = spec.allow.filter((name) => name !== 'push');
  if (needs.length > 0 && writesHere && !forge.token) {
    throw new InputError(
      `Allowing ${needs.join(', ')} takes a token for ${spec.host}. ${forge.provider.tokenHint}`,
    );
  }
  if (request.issue !== undefined) return fromIssue(forge, spec, request);
  return request.pr === undefined ? undefined : fromPull(forge, spec, request, repository);
}
