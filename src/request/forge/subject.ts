// Reads the issue or the pull request that a run starts from.
import { InputError, known } from '../../domain/errors.js';
import { type ForgeSpec, referenceTo, sameRepo } from '../../domain/forge/forge.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import type { RepoSpec } from '../../domain/run/spec.js';
import { plural } from '../../domain/text.js';
import type { IssueCondition } from '../../domain/gates/written-conditions.js';
import { Repository } from '../../git/repository.js';
import { unlessMissing } from '../../forge/errors.js';
import type { Forge } from '../../forge/forge.js';
import { connect } from '../../forge/providers.js';
import { pullMaterial, titleOf } from '../../forge/text/material.js';
import { fetchPull } from '../../forge/transfer.js';
import { itemNamed } from './addresses.js';
import { readIssueTree } from './issue-tree.js';
import { resolveBase } from '../repository/local.js';
import { commits, onlyVerifies, type RunRequest } from '../request.js';
import type { ReviewTarget } from '../repository/review-target.js';
import type { StartContext } from '../repository/source.js';
import { addsToPull, ownBranchOf, watchNotices } from './watching.js';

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

function missing({ host, token, provider }: Forge, what: string): InputError {
  const hint = token ? 'Check the number, and that your token may read it.' : provider.tokenHint;
  return new InputError(`${host} shows no ${what}.`, hint);
}

async function fromIssue(forge: Forge, spec: ForgeSpec, request: RunRequest): Promise<Subject> {
  const { number, repo } = itemNamed('--issue', request.issue ?? '', forge);
  const item = { ...(repo ?? known(spec.origin, 'repository')), number };
  const name = referenceTo(item);
  const issue = await unlessMissing(forge.readIssue(item));
  if (!issue) throw missing(forge, `issue ${name}`);
  if (issue.isPull) throw new InputError(`${name} is a pull request.`, `Use --pr ${number}.`);

  const levels = request.panel || request.graph ? null : LIMITS.depth;
  const read = await readIssueTree(forge, issue, levels);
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
      `${name} is not of ${origin.owner}/${origin.repo}.`,
      'Give --repo a clone of it.',
    );
  }
  const { name: site, tokenHint, capabilities } = forge.provider;
  const readsThreads = forge.token || !capabilities.threadsNeedToken;
  if (!readsThreads && commits(request)) {
    throw new InputError(`${site} shows review threads only to a token.`, tokenHint);
  }
  const pull = await unlessMissing(forge.readPull({ ...origin, number }));
  if (!pull) throw missing(forge, `pull request ${name}`);
  const own = addsToPull(request) ? await ownBranchOf(forge, spec, pull.ref) : undefined;
  // A watcher reads the threads itself, and only those of people who may give it work.
  const threads =
    readsThreads && !onlyVerifies(request) && !request.watch
      ? await forge.unresolvedThreads(pull.ref)
      : [];
  if (threads.length === 0 && commits(request) && !request.task?.trim() && !request.file) {
    throw new InputError(
      `${name} has no unresolved review thread.`,
      `Say what to do: quintet run --pr ${number} "TASK"`,
    );
  }
  const from = await fetchPull(forge, repository, { pull, remote: origin.remote });
  const to = await resolveBase(repository.git, pull.head.commit);
  const work = threads.length > 0 && `Address ${plural(threads.length, 'review thread')} of`;
  const judges = request.watch ? 'Watch' : 'Verify';
  const verb = request.panel ? 'About' : request.verify ? judges : work || 'Continue';
  const runsCode = !request.panel || request.verify || request.panel.template === 'debug';
  return {
    // A fork's branch is not in this repository, so new work targets the pull request's base.
    forgeSpec: {
      pull: pull.ref,
      baseBranch: (pull.fromFork ? pull.base : pull.head).branch,
      ...own,
    },
    title: `${verb} #${number}: ${titleOf(pull)}`,
    material: pullMaterial(pull, threads),
    conditions: [],
    change: { from, to, baseTip: pull.base.commit, label: name },
    notices: [
      ...(pull.open ? [] : [`${name} is closed.`]),
      ...(pull.fromFork && runsCode
        ? [`${name} comes from a fork. Its set-up and checks run here with your rights.`]
        : []),
    ],
  };
}

/** For a run that starts from the forge, or may write to it. */
export async function readSubject(
  spec: ForgeSpec,
  request: RunRequest,
  repo: RepoSpec,
  { env, home, fleet }: StartContext,
) {
  const forge = await connect(env, spec.choice);
  const { name, tokenHint } = forge.provider;
  const needs = spec.allow.filter((each) => each !== 'push' || addsToPull(request)).join(', ');
  // On a fleet, the writes are made elsewhere, with a worker's token.
  if (needs && !(fleet && repo.remote) && !forge.token) {
    throw new InputError(`Allowing ${needs} takes a token for ${spec.host}.`, tokenHint);
  }
  let subject: Subject | undefined;
  if (request.issue !== undefined) subject = await fromIssue(forge, spec, request);
  if (request.pr !== undefined) {
    subject = await fromPull(forge, spec, request, new Repository(home.locate(repo), env));
  }
  const notices = [...(subject?.notices ?? [])];
  if (!request.allow && spec.allow.length > 0) {
    notices.push(`The configuration allows this on ${name}: ${spec.allow.join(', ')}.`);
  }
  if (!subject && request.allow?.includes('comment')) {
    notices.push('With no --issue or --pr, this run has nothing to comment on.');
  }
  const forgeSpec = { ...spec, ...subject?.forgeSpec };
  return { forgeSpec, subject, notices: [...notices, ...watchNotices(forgeSpec)] };
}
