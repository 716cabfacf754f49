// Turns a request into a run's spec. Whatever is wrong with it is found here, before anything starts.
import type { Config } from '../domain/config.js';
import { IdTakenError, InputError } from '../domain/errors.js';
import type { Plan } from '../domain/handoffs/handoffs.js';
import { LIMITS } from '../domain/limits.js';
import { instructionsCommit } from '../domain/equipment/given.js';
import { rolesIn } from '../domain/sandbox/status.js';
import { newRecipe } from '../domain/run/recipe.js';
import { branchOf, type RunSpec } from '../domain/run/spec.js';
import { paragraphs } from '../domain/text.js';
import { PLAN } from '../domain/gates/conditions-markdown.js';
import { readStopConditions, unreadNotice } from '../domain/gates/written-conditions.js';
import { keepAttachments } from '../git/attachments.js';
import { CheckpointRemote } from '../git/remote/checkpoint-remote.js';
import { Repository, runRef } from '../git/repository.js';
import { itemNamed } from './forge/addresses.js';
import { attemptsFor, checkAttempts } from './attempts.js';
import { grantsFor } from './grants.js';
import { checkAgents, checkedRoles, unusedRoles } from './role-config.js';
import { seatingOf } from './seating.js';
import { configToJudgeBy } from './files/base-config.js';
import { commandsIn, sandboxIn } from './files/config-file.js';
import { readAttachments, storeAttachments } from './attachments/attach.js';
import { takeUncommitted } from './repository/dirty.js';
import { missingFileNotices } from './repository/named-files.js';
import { checkCombinations } from './combinations.js';
import { checkGivenPlan, givenPlan, quickPlan } from './first-plan.js';
import { readForge } from './forge/forge-spec.js';
import { channelsFor } from './notify-spec.js';
import { checkOptions, givenTask, inputFilesOf, onlyVerifies, type RunRequest } from './request.js';
import { givenChange, judgingOf } from './given-change.js';
import { checkRunId, newRunId } from './run-id.js';
import { openSource, type Source, type StartContext } from './repository/source.js';
import type { Subject } from './forge/subject.js';
import { asWatchRequest } from './forge/watching.js';

/** The person's own words. A run that starts from an issue or a pull request needs none. */
async function wordsOf(request: RunRequest, plan?: Plan): Promise<string> {
  const text = (await givenTask(request)) || plan?.description;
  if (!text && !onlyVerifies(request) && (request.issue ?? request.pr) === undefined) {
    throw new InputError(
      'The task is empty.',
      'Say what to do: quintet run "Reject empty passwords", or use --file.',
    );
  }
  return text ?? '';
}

function taskOf(words: string, subject?: Subject): string {
  const text = paragraphs(subject?.title, words, subject?.material);
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw new InputError(`The task is over ${LIMITS.taskBytes} bytes.`, 'Shorten it.');
  }
  return text;
}

function idFor(request: RunRequest, words: string): string {
  const { id, issue, pr, verify } = request;
  if (id !== undefined) return checkRunId(id);
  if (issue !== undefined) return newRunId(`issue ${itemNamed('--issue', issue).number}`);
  const pull = pr === undefined ? undefined : `pr ${itemNamed('--pr', pr).number}`;
  return newRunId(
    onlyVerifies(request) && !request.watch
      ? `verify ${pull ?? verify?.ref ?? ''}`
      : (pull ?? words),
  );
}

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

function rolesFor(request: RunRequest, config: Config, place: Parameters<typeof checkedRoles>[2]) {
  if (!onlyVerifies(request) || request.watch) return checkedRoles(config, request, place);
  return request.verify?.review
    ? checkedRoles(config, request, place, 'reviewer')
    : unusedRoles(config);
}

/** Tries another generated id when the repository has used this one before. */
async function openUnderFreeId(request: RunRequest, words: string, context: StartContext) {
  for (;;) {
    const id = idFor(request, words);
    try {
      return { id, source: await openSource(request, id, context) };
    } catch (error) {
      if (!(error instanceof IdTakenError) || request.id !== undefined) throw error;
    }
  }
}

/** The repository, the forge's issue or pull request, and the change that the run is given, if any. */
async function openSubject(request: RunRequest, words: string, context: StartContext) {
  async function read(source: Source) {
    const forge = await readForge(request, source, context);
    const target = await givenChange(source.git, request, words, forge.subject?.change);
    return { source, forge, target };
  }
  const { id, source } = await openUnderFreeId(request, words, context);
  const first = await read(source);
  const change = first.target ?? first.forge.subject?.change;
  const { commit, notices = [] } = change ? await configToJudgeBy(request, source, change) : {};
  // The configuration also says which forge to ask, so all is read again.
  const found = commit ? await read(await openSource(request, id, context, commit)) : first;
  found.source.notices.push(...notices);
  return { id, ...found };
}

/** Changes nothing but this home's mirror of a URL, and adds only objects to a repository. */
export async function buildSpec(
  asked: RunRequest,
  context: StartContext,
): Promise<{ spec: RunSpec; plan?: Plan; notices: string[] }> {
  const request = asWatchRequest(asked);
  checkCombinations(request);
  const given = await givenPlan(request);
  const words = await wordsOf(request, given?.plan);
  checkOptions(request);
  checkAttempts(request);
  const attached = await readAttachments(request.attach);

  const { id, source, forge, target } = await openSubject(request, words, context);
  const dirty = request.dirty ? await takeUncommitted(request, source, context) : undefined;
  const { repo, git, config, copy, notices } = source;
  // A panel commits nothing, so the person's files can simply be its base.
  const base = (request.panel && dirty?.snapshot) ?? source.base;
  const uncommitted = dirty?.notices ?? source.uncommitted;
  const { forgeSpec, subject, notices: forgeNotices } = forge;
  const text = taskOf(words, subject);
  const plan = request.quick ? quickPlan(text, subject?.plan) : (given?.plan ?? subject?.plan);
  // Where nobody implements, nobody could stop.
  const instructions = onlyVerifies(request) ? '' : words;
  const conditions = await readStopConditions(
    instructions,
    request.stopIf ?? [],
    subject?.conditions,
    given?.markdown,
  );
  // What other machines have installed, this one cannot tell.
  const runsElsewhere = Boolean(repo.remote && context.fleet);
  const env = runsElsewhere ? null : context.env;
  const checkout = repo.remote ? null : repo.root;
  const place = { env: env ?? {}, repo: checkout, onProgress: context.onProgress };
  const assigned = await rolesFor(request, config, place);
  const split = request.split ?? Boolean(plan?.subIssues.length);
  const usual = assigned.roles.implementer;
  const attempts = attemptsFor({ ...request, split }, config, usual);
  const others = attempts?.implementers.filter((each) => each !== usual) ?? [];
  const otherNotices = await checkAgents(others, config, request, place);

  const judging = await judgingOf(git, request, target);
  const verified = onlyVerifies(request) ? judging?.verify : undefined;
  const gated = request.planApproval === 'human' && !request.yes;
  const panel = request.panel && {
    ...seatingOf(request.panel, target?.named ? '' : words),
    from: target?.from ?? null,
    gated,
  };

  const sequential = request.sequential ?? false;
  const { tester, require, time, allowSecrets } = config.proof;

  const startedAt = new Date().toISOString();
  const ticked = { decision: 'Allowed in advance.', by: 'a tick in the task', at: startedAt };
  const spec: RunSpec = {
    id,
    task: { text: text || `Verify ${verified?.label}`, blob: null },
    repo,
    base: verified?.base ?? (target ?? subject?.change)?.to ?? base,
    branch: branchOf(id, config.branch),
    branchPattern: config.branch,
    // A pull request's head is not where the person's branch is.
    onto: subject?.change ? undefined : source.onto,
    roles: assigned.roles,
    ...commandsIn(config),
    reusesSetup: config.reuseSetup,
    copy,
    sandbox: sandboxIn(config, (judging?.verify?.base ?? base).commit),
    reviewItems: config.review.items,
    stopConditions: conditions.map((each) => ({ ...each, cleared: each.cleared ? ticked : null })),
    sequential,
    recipe: judging?.recipe ?? newRecipe({ sequential, tester, quick: request.quick }),
    proof: { require: request.requireProof ?? require, timeMs: time, allowSecrets },
    approveFirstPlan: request.yes ?? false,
    split,
    attempts,
    team: {
      parallel: request.devs ?? config.limits.parallel,
      planApproval: request.planApproval ?? 'lead',
      confirmClose: request.confirmClose ?? false,
    },
    parent: null,
    panel: panel ?? null,
    attachments: await storeAttachments(git, attached),
    uncommitted: request.panel ? undefined : dirty?.snapshot,
    verify: judging?.verify,
    github: forgeSpec,
    notify: channelsFor(config, env),
    fleet: runsElsewhere ? { near: null } : context.fleet,
    // No client can reach another machine's checkouts to close them, and the remote has it all.
    closeWhenDone:
      config.close === 'auto' || Boolean(verified ?? (panel && forgeSpec?.pull)) || runsElsewhere,
    limits: limitsOf(request, config),
    startedAt,
  };
  if (plan && (request.plan !== undefined || spec.uncommitted)) checkGivenPlan(plan, spec);
  // A pull request's own commits instruct nobody, also when the run adds to them.
  if (subject?.change) spec.equipment = { commit: subject.change.from };
  const granted = await grantsFor({
    config,
    named: request.config !== undefined,
    repo: new Repository(context.home.locate(repo), context.env),
    commit: instructionsCommit(spec),
    roles: spec.roles,
    used: rolesIn(spec),
    researches: panel?.template === 'research',
    runsElsewhere,
  });
  spec.equipment = { ...spec.equipment, ...granted.equipment };
  const missing = await missingFileNotices(paragraphs(instructions, given?.markdown), spec, {
    git,
    tree: (spec.uncommitted ?? spec.base).tree,
    inputs: inputFilesOf(request),
    env: context.env,
  });
  const conditionsRead = conditions.length - (request.stopIf?.length ?? 0);
  return {
    spec,
    plan,
    notices: [
      ...unreadNotice(instructions, conditionsRead),
      ...unreadNotice(given?.markdown ?? '', conditionsRead, PLAN),
      ...forgeNotices,
      ...new Set([...assigned.notices, ...otherNotices]),
      ...granted.notices,
      ...(target
        ? [`${verified ? 'Verifying' : 'Reviewing'} ${target.label}.`]
        : subject?.change
          ? []
          : uncommitted),
      ...missing,
      ...notices,
    ],
  };
}

/** Puts into git what the history only refers to: the base, a change to review, attachments and a long task. */
export async function withTaskStored(spec: RunSpec, { env, home }: StartContext): Promise<RunSpec> {
  const { text } = spec.task;
  const repo = new Repository(home.locate(spec.repo), env);
  await repo.keepBase(spec);
  const given =
    spec.uncommitted ?? spec.verify?.candidate ?? (spec.panel?.from ? spec.base : undefined);
  if (given) {
    // A snapshot of uncommitted changes is on no branch, so only this ref keeps it.
    await repo.git(['update-ref', runRef(spec.id, 'work'), given.commit]);
  }
  if (spec.uncommitted) await repo.setRef(runRef(spec.id, 'uncommitted'), spec.uncommitted.commit);
  const checkpoints = spec.repo.remote?.checkpoints;
  const share = async (ref?: string) => {
    if (ref && checkpoints) {
      await new CheckpointRemote(repo, checkpoints, spec.id).push(`${ref}:${ref}`);
    }
  };
  await share(await keepAttachments(repo, spec));
  if (text.length <= LIMITS.inlineTaskChars) return spec;

  const ref = runRef(spec.id, 'task');
  const blob = await repo.storeText(ref, text);
  await share(ref);
  return { ...spec, task: { text: text.slice(0, LIMITS.inlineTaskChars), blob } };
}
