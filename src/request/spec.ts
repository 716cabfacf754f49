// Turns a request into a run's spec. Whatever is wrong with it is found here, before anything starts.
import type { Config } from '../domain/config.js';
import type { Plan } from '../domain/handoffs/handoffs.js';
import { instructionsCommit } from '../domain/equipment/given.js';
import { rolesIn } from '../domain/sandbox/status.js';
import { newRecipe } from '../domain/run/recipe.js';
import { branchOf, type RunSpec } from '../domain/run/spec.js';
import { Repository } from '../git/repository.js';
import { checkAttempts } from './attempts.js';
import { grantsFor } from './grants.js';
import { seatingOf } from './spec-parts/seating.js';
import { commandsIn, sandboxIn } from './files/config-file.js';
import { readAttachments, storeAttachments } from './attachments/attach.js';
import { takeUncommitted } from './repository/dirty.js';
import { missingFileNotices } from './repository/named-files.js';
import { checkCombinations } from './combinations.js';
import { checkGivenPlan, givenPlan } from './spec-parts/first-plan.js';
import { channelsFor } from './spec-parts/notifications.js';
import { checkOptions, inputFilesOf, onlyVerifies, type RunRequest } from './request.js';
import { judgingOf } from './spec-parts/given-change.js';
import type { StartContext } from './repository/source.js';
import { asWatchRequest } from './forge/watching.js';
import { type Opened, openSubject } from './spec-parts/subject.js';
import { taskOf, wordsOf } from './spec-parts/task.js';
import { teamFor } from './spec-parts/team.js';

function limitsOf(request: RunRequest, { limits }: Config): RunSpec['limits'] {
  return {
    rounds: limits.rounds,
    budgetUsd: request.budget ?? limits.budgetUsd ?? null,
    budgetTokens: request.budgetTokens ?? limits.budgetTokens ?? null,
    freeDiskBytes: limits.freeDisk,
    idleMs: limits.idle,
    hooksMs: limits.hooks,
    backoffMs: limits.backoff,
    checkpointMs: limits.checkpoint,
    historyEvents: limits.historyEvents,
  };
}

function proofOf(request: RunRequest, { proof }: Config): RunSpec['proof'] {
  const { require, time, allowSecrets } = proof;
  return { require: request.requireProof ?? require, timeMs: time, allowSecrets };
}

function panelOf(request: RunRequest, words: string, { target }: Opened): RunSpec['panel'] {
  if (!request.panel) return null;
  return {
    ...seatingOf(request.panel, target?.named ? '' : words),
    from: target?.from ?? null,
    gated: request.planApproval === 'human' && !request.yes,
  };
}

/** Says which change the run is given, or else what becomes of the uncommitted one. */
function changeNotices(request: RunRequest, { target, forge }: Opened, uncommitted: string[]) {
  if (target) return [`${onlyVerifies(request) ? 'Verifying' : 'Reviewing'} ${target.label}.`];
  return forge.subject?.change ? [] : uncommitted;
}

/** Reads what a request names, in the order in which its mistakes are reported. */
async function gather(request: RunRequest, context: StartContext) {
  checkCombinations(request);
  const given = await givenPlan(request);
  const words = await wordsOf(request, given?.plan);
  checkOptions(request);
  checkAttempts(request);
  const attached = await readAttachments(request.attach);

  const opened = await openSubject(request, words, context);
  const { source, forge, target } = opened;
  const { repo, git, config } = source;
  const dirty = request.dirty ? await takeUncommitted(request, source, context) : undefined;
  const task = await taskOf(request, words, given, forge.subject);
  const runsElsewhere = Boolean(repo.remote && context.fleet);
  const place = {
    // What other machines have installed, this one cannot tell.
    env: runsElsewhere ? {} : context.env,
    repo: repo.remote ? null : repo.root,
    onProgress: context.onProgress,
  };
  return {
    ...opened,
    dirty,
    task,
    runsElsewhere,
    agents: await teamFor(request, config, place, task.plan),
    judging: await judgingOf(git, request, target),
    panel: panelOf(request, words, opened),
    attachments: await storeAttachments(git, attached),
  };
}

type Gathered = Awaited<ReturnType<typeof gather>>;

/** All of the spec but the roles' equipment, which depends on the rest. */
function draftSpec(request: RunRequest, found: Gathered, context: StartContext): RunSpec {
  const { id, source, forge, target, dirty, task, agents, judging, panel, runsElsewhere } = found;
  const { config } = source;
  const pull = forge.subject?.change;
  const verified = onlyVerifies(request) ? judging?.verify : undefined;
  // A panel commits nothing, so the person's files can simply be its base.
  const base = (request.panel && dirty?.snapshot) ?? source.base;
  const sequential = request.sequential ?? false;
  const { tester } = config.proof;
  const startedAt = new Date().toISOString();
  const ticked = { decision: 'Allowed in advance.', by: 'a tick in the task', at: startedAt };
  return {
    id,
    task: { text: task.text || `Verify ${verified?.label}`, blob: null },
    repo: source.repo,
    base: verified?.base ?? (target ?? pull)?.to ?? base,
    branch: branchOf(id, config.branch),
    branchPattern: config.branch,
    // A pull request's head is not where the person's branch is.
    onto: pull ? undefined : source.onto,
    roles: agents.roles,
    ...commandsIn(config),
    reusesSetup: config.reuseSetup,
    copy: source.copy,
    sandbox: sandboxIn(config, (judging?.verify?.base ?? base).commit),
    reviewItems: config.review.items,
    stopConditions: task.conditions.map((each) => ({
      ...each,
      cleared: each.cleared ? ticked : null,
    })),
    sequential,
    recipe: judging?.recipe ?? newRecipe({ sequential, tester, quick: request.quick }),
    proof: proofOf(request, config),
    approveFirstPlan: request.yes ?? false,
    split: agents.split,
    attempts: agents.attempts,
    team: agents.team,
    parent: null,
    panel,
    attachments: found.attachments,
    uncommitted: request.panel ? undefined : dirty?.snapshot,
    verify: judging?.verify,
    github: forge.forgeSpec,
    notify: channelsFor(config, runsElsewhere ? null : context.env),
    fleet: runsElsewhere ? { near: null } : context.fleet,
    // No client can reach another machine's checkouts to close them, and the remote has it all.
    closeWhenDone:
      config.close === 'auto' ||
      Boolean(verified ?? (panel && forge.forgeSpec?.pull)) ||
      runsElsewhere,
    limits: limitsOf(request, config),
    startedAt,
    // A pull request's own commits instruct nobody, also when the run adds to them.
    equipment: pull && { commit: pull.from },
  };
}

/** Changes nothing but this home's mirror of a URL, and adds only objects to a repository. */
export async function buildSpec(
  asked: RunRequest,
  context: StartContext,
): Promise<{ spec: RunSpec; plan?: Plan; notices: string[] }> {
  const request = asWatchRequest(asked);
  const found = await gather(request, context);
  const { source, task } = found;
  const { plan } = task;
  const draft = draftSpec(request, found, context);
  if (plan && (request.plan !== undefined || draft.uncommitted)) checkGivenPlan(plan, draft);

  const granted = await grantsFor({
    config: source.config,
    named: request.config !== undefined,
    repo: new Repository(context.home.locate(source.repo), context.env),
    commit: instructionsCommit(draft),
    roles: draft.roles,
    used: rolesIn(draft),
    researches: draft.panel?.template === 'research',
    runsElsewhere: found.runsElsewhere,
  });
  const spec = { ...draft, equipment: { ...draft.equipment, ...granted.equipment } };
  const missing = await missingFileNotices(task.written, spec, {
    git: source.git,
    tree: (spec.uncommitted ?? spec.base).tree,
    inputs: inputFilesOf(request),
    env: context.env,
  });
  const notices = [
    ...task.notices,
    ...found.forge.notices,
    ...found.agents.notices,
    ...granted.notices,
    ...changeNotices(request, found, found.dirty?.notices ?? source.uncommitted),
    ...missing,
    ...source.notices,
  ];
  return { spec, plan, notices };
}
