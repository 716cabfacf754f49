// A pull request's watcher: what it is given, what it publishes, and the runs that it starts.
import { known } from '../errors.js';
import type { Follows } from '../follow-up/follows.js';
import { followUpSpec } from '../follow-up/inheritance.js';
import { forgeOf, type ForgeSpec, type IssueRef } from '../forge/forge.js';
import type { Gate } from '../gates/gate.js';
import type { Delivery } from '../landing/delivery.js';
import { newRecipe } from '../run/recipe.js';
import type { Checkpoint, RunSpec } from '../run/spec.js';
import type { RunStatus } from '../run/status.js';
import { totalSpent, type WatchState } from './state.js';

/** The workflow's argument. */
export interface PullWatch {
  /** That of the run which began the watch, as the pattern for later runs. */
  spec: RunSpec;
  description: string;
  state: WatchState;
}

export const WATCH_MEMO = 'watch';

export interface PublishedWatch {
  /** The run that began it. */
  first: string;
  description: string;
  /** Null once a person has stopped it. */
  delivery: Delivery | null;
  gates: Gate[];
}

/** The parts of a spec that a watcher's has for certain. */
export function watchedIn(spec: RunSpec) {
  const forge = known(forgeOf(spec), 'forge');
  return {
    forge,
    pull: known(forge.pull, 'pull request'),
    terms: known(forge.watch, 'terms'),
    allow: forge.allow,
  };
}

export function watcherSpec(
  spec: RunSpec,
  { host, stopConditions }: Pick<RunStatus, 'host' | 'stopConditions'>,
  pull: IssueRef,
): RunSpec {
  const forge = known(forgeOf(spec), 'forge');
  const above = forge.ticket ? [forge.ticket.issue] : [];
  const addsTo = forge.addsTo ?? spec.branch;
  // Only the host that has them could give these to a later run.
  const isAnywhere = spec.fleet && spec.repo.remote;
  return {
    ...spec,
    task: { text: '', blob: null },
    github: { ...forge, ticket: null, above, pull, addsTo, sync: false },
    recipe: spec.verify ? newRecipe({ sequential: spec.sequential, tester: false }) : spec.recipe,
    verify: undefined,
    onto: undefined,
    attachments: isAnywhere ? undefined : spec.attachments,
    stopConditions,
    fleet: spec.fleet && { near: host ?? spec.fleet.near },
    closeWhenDone: true,
  };
}

/** A follow-up pushes its own commit. All else on the forge is the watcher's to write. */
const forgeForFollowUp = (forge: ForgeSpec): ForgeSpec => ({ ...forge, allow: ['push'] });

export function pullFollowUpSpec(
  spec: RunSpec,
  own: Pick<RunSpec, 'id' | 'base' | 'startedAt'> & { task: string; follows: Follows },
): RunSpec {
  const { branch, stopConditions } = spec;
  const made = followUpSpec(spec, { branch, host: null, stopConditions }, own);
  return { ...made, github: forgeForFollowUp(watchedIn(spec).forge) };
}

/** The checks and the proof on a head that no run of Quintet's has judged whole. It takes no turn. */
export function headCheckSpec(
  spec: RunSpec,
  own: { id: string; base: Checkpoint; candidate: Checkpoint; startedAt: string },
): RunSpec {
  const { id, base, candidate, startedAt } = own;
  const label = `${candidate.commit.slice(0, 7)} of #${watchedIn(spec).pull.number}`;
  return {
    ...spec,
    id,
    base,
    startedAt,
    task: { text: `Verify ${label}`, blob: null },
    verify: { label, base, candidate },
    recipe: { explore: false, judges: [['verification', 'proof']] },
    stopConditions: [],
    attempts: undefined,
    github: undefined,
    attachments: undefined,
    uncommitted: undefined,
  };
}

export type Ending = { state: 'merged' | 'closed'; onto: string; commit?: string } | 'stopped';

export function publishedWatch(watch: PullWatch, ending?: Ending): PublishedWatch {
  const { spec, description, state } = watch;
  const { forge, pull } = watchedIn(spec);
  const about = { first: spec.id, description };
  if (ending === 'stopped') return { ...about, delivery: null, gates: [] };
  const { followUps, usd: costUsd } = totalSpent(state);
  const record = { pullRequest: pull.url, followUps, costUsd, warnings: state.warnings };
  if (ending) {
    const text = ending.commit
      ? `#${pull.number} was merged into ${ending.onto}, as ${ending.commit.slice(0, 7)}.`
      : `#${pull.number} was closed, and not merged.`;
    return { ...about, delivery: { ...ending, text, ...record }, gates: [] };
  }
  const { onto = forge.baseBranch ?? '', text = 'It is being watched.', run } = state.rest ?? {};
  const question = state.rest?.question;
  const delivery: Delivery = {
    state: state.gate ? 'waiting' : 'watching',
    onto,
    text,
    run,
    ...record,
    ...(question?.about === 'doubts' && { judgedBy: question.run }),
  };
  return { ...about, delivery, gates: state.gate ? [state.gate] : [] };
}
