// A request whose id exists starts nothing. This says which of its parts the run does not have.
import { createHash } from 'node:crypto';
import type { Environment } from '../domain/environment.js';
import { forgeOf } from '../domain/forge/forge.js';
import { LIMITS } from '../domain/limits.js';
import { implementerName } from '../domain/render/attempt-lines.js';
import { hasJudge } from '../domain/run/recipe.js';
import type { RunSpec } from '../domain/run/spec.js';
import { oneLine } from '../domain/text.js';
import { gitIn } from '../git/git.js';
import { flagOf } from './combinations.js';
import { itemNamed } from './forge/addresses.js';
import { withoutOrigin } from './model-request.js';
import { locateRepository, resolveBase } from './repository/local.js';
import { itemsOf } from '../domain/team/specialties.js';
import { rangeIn } from './repository/review-target.js';
import { givenTask, type RunRequest } from './request.js';

type Option = Exclude<keyof RunRequest, 'id' | 'task' | 'file'>;
type Same = boolean | Promise<boolean>;
type Comparisons = { [Key in Option]: (given: NonNullable<RunRequest[Key]>) => Same };

/** The spec does not record a file's content, so it cannot be compared. */
const unknowable = () => false;

function comparisonsWith(spec: RunSpec, env: Environment): Comparisons {
  const { repo, limits, team, panel } = spec;
  const forge = forgeOf(spec);
  return {
    repo: async (dir) =>
      dir === repo.root || (await locateRepository(dir, env)).gitDir === repo.gitDir,
    checkpoints: (url) => (url === 'origin' ? repo.root : url) === repo.remote?.checkpoints,
    issue: (item) => itemNamed('--issue', item).number === forge?.ticket?.issue.number,
    pr: (item) => itemNamed('--pr', item).number === forge?.pull?.number,
    allow: (names) => String([...new Set(names)].sort()) === String(forge?.allow.toSorted() ?? []),
    watch: (on) => on === (forge?.watch !== undefined),
    addToPr: (on) => on === (forge?.addsTo !== undefined),
    base: async (name) =>
      (await resolveBase(gitIn(repo.root, { env }), name)).commit ===
        (panel?.from ?? spec.base.commit) ||
      // It only told where the change began.
      spec.verify !== undefined,
    config: unknowable,
    agent: (name) => Object.values(spec.roles).some(({ agent }) => agent.name === name),
    modelProfile: unknowable,
    quick: (on) => on === Boolean(spec.recipe?.quick),
    plan: unknowable,
    dirty: (on) => on === (spec.uncommitted !== undefined),
    attach: (files) => files.length === 0,
    attempts: (count) => count === (spec.attempts?.implementers.length ?? 1),
    attemptAgents: (names) =>
      names.every((name, index) => {
        const given = spec.attempts?.implementers[index];
        return (
          given && [given.agent.name, implementerName(given), `:${given.model}`].includes(name)
        );
      }),
    sequential: (on) => on === spec.sequential,
    requireProof: (asked) => asked === Boolean(spec.proof?.require),
    yes: (on) => on === spec.approveFirstPlan,
    budget: (usd) => usd === limits.budgetUsd,
    budgetTokens: (count) => count === limits.budgetTokens,
    stopIf: (texts) =>
      texts.every((given) => spec.stopConditions.some(({ text }) => text === given.trim())),
    split: (on) => on === spec.split,
    graph: unknowable,
    devs: (count) => count === team.parallel,
    planApproval: (who) => who === team.planApproval,
    confirmClose: (on) => on === team.confirmClose,
    panel: ({ template, size, focus }) =>
      template === panel?.template &&
      (size ?? panel.size) === panel.size &&
      itemsOf(focus ?? '').every((each) => panel.specialties?.includes(each)),
    verify: ({ ref, review = false, require }) =>
      spec.verify !== undefined &&
      spec.verify.label.includes(rangeIn(ref ?? '')?.end ?? ref ?? '') &&
      review === hasJudge(spec, 'review') &&
      require === spec.verify.require,
  };
}

function blobIdOf(text: string, like: string): string {
  const hash = createHash(like.length > 40 ? 'sha256' : 'sha1');
  return hash.update(`blob ${Buffer.byteLength(text)}\0${text}`).digest('hex');
}

async function isSameTask(request: RunRequest, spec: RunSpec): Promise<boolean> {
  const given = await givenTask(request);
  const [words, { text, blob }] = [withoutOrigin(given), spec.task];
  if (!words) return true;
  // There, the person's words stand between the title and the material.
  if (forgeOf(spec)?.ticket ?? forgeOf(spec)?.pull) {
    return `${text}\n`.includes(`\n\n${words}\n`.slice(0, LIMITS.inlineTaskChars / 2));
  }
  return blob
    ? [given, words].some((each) => blobIdOf(each, blob) === blob)
    : words === withoutOrigin(text);
}

const NAMES: Record<string, string> = { panel: 'the kind of team', verify: 'what to verify' };

const nameOf = (key: string) => NAMES[key] ?? flagOf(key);

/** An option that cannot be read counts as different. */
const holds = (compare: () => Same) =>
  Promise.resolve()
    .then(compare)
    .catch(() => false);

export async function ignoredNotices(
  request: RunRequest,
  spec: RunSpec,
  env: Environment,
): Promise<string[]> {
  const options: string[] = [];
  for (const [key, isSame] of Object.entries(comparisonsWith(spec, env))) {
    const given = request[key as Option];
    if (given === undefined || (await holds(() => isSame(given as never)))) continue;
    options.push(nameOf(key));
  }
  const sameTask = await holds(() => isSameTask(request, spec));
  if (sameTask && options.length === 0) return [];
  const said = [
    `The run ${spec.id} exists already, in ${spec.repo.root}, so nothing new was started.`,
    !sameTask &&
      `The task was ignored: the run's own is "${oneLine(withoutOrigin(spec.task.text), 100)}".`,
    options.length > 0 && `These were ignored: ${options.join(', ')}.`,
    'Choose another --id for a new run.',
  ];
  return [said.filter(Boolean).join(' ')];
}
