// Which trial comes next, what it is given, and what its ending counts as.
import { NOTHING_EARLIER, planFromTask } from '../follow-up/earlier.js';
import { type Arm, type EvalSpec, type Checkpoint, branchOf, type RunSpec } from '../run/spec.js';
import { tellsOfOutage } from '../render/agent-trouble.js';
import type { RunInput } from '../run/state.js';
import type { Usage } from '../run/turns/usage.js';
import { oneLine } from '../text.js';
import type { Ended, EvalState, Needed } from './eval.js';
import type { EvalTask, TrialResult } from './schema.js';
import type { Score } from './scoring.js';

type Budget = EvalSpec['budget'];

export interface Trial {
  task: EvalTask;
  /** From 1. */
  number: number;
  arm: Arm;
  /** What is left of the eval's budget. */
  left: Budget;
}

export const tokensIn = ({ inputTokens, outputTokens }: Usage) => inputTokens + outputTokens;

/**
 * Every arm does one task before any does the next, so a budget that ends costs all the same tasks.
 * They take turns to go first. A task is not begun with less than one has taken on average.
 */
export function nextTrial(
  { arms, budget }: Pick<EvalSpec, 'arms' | 'budget'>,
  { tasks, usage, stoppedByBudget }: Pick<EvalState, 'tasks' | 'usage' | 'stoppedByBudget'>,
): Trial | 'over budget' | undefined {
  if (stoppedByBudget) return undefined;
  for (const [index, task] of tasks.entries()) {
    const first = index % arms.length;
    const due = [...arms.slice(first), ...arms.slice(0, first)].filter(
      ({ name }) => !Object.hasOwn(task.results, name),
    );
    const [arm] = due;
    if (!arm) continue;
    const spent = { usd: usage.costUsd ?? 0, tokens: tokensIn(usage) };
    const leftOf = (unit: keyof Budget) => budget[unit] && budget[unit] - spent[unit];
    const share = due.length === arms.length && index > 0 ? 1 / index : 0;
    const isShort = (unit: keyof Budget) => {
      const left = leftOf(unit);
      return left !== null && (left <= 0 || left < spent[unit] * share);
    };
    if (isShort('usd') || isShort('tokens')) return 'over budget';
    return { task, number: index + 1, arm, left: { usd: leftOf('usd'), tokens: leftOf('tokens') } };
  }
  return undefined;
}

/** What the host has made ready for a trial. */
export interface Laid {
  gitDir: string;
  base: Checkpoint;
  text: string;
}

const least = (one: number | null, other: number | null) =>
  one === null || other === null ? (one ?? other) : Math.min(one, other);

/** A task's parent is the person's own commit, as the tip is. */
export function startingFrom(spec: RunSpec, base: Checkpoint): RunSpec {
  return { ...spec, base, sandbox: spec.sandbox && { ...spec.sandbox, ownCommit: base.commit } };
}

export function trialInput(
  { eval: _eval, ...spec }: RunSpec,
  { arm, left }: Trial,
  { id, startedAt, gitDir, base, text }: Laid & { id: string; startedAt: string },
): RunInput {
  const { limits } = spec;
  return {
    spec: {
      ...startingFrom(spec, base),
      ...arm.spec,
      id,
      task: { text, blob: null },
      repo: { ...spec.repo, gitDir },
      branch: branchOf(id),
      branchPattern: undefined,
      // What it stored, no other repository could use.
      reusesSetup: false,
      approveFirstPlan: true,
      trial: { eval: spec.id, id },
      notify: undefined,
      closeWhenDone: true,
      limits: {
        ...limits,
        budgetUsd: least(limits.budgetUsd, left.usd),
        budgetTokens: least(limits.budgetTokens, left.tokens),
      },
      startedAt,
    },
    plan: arm.spec.recipe?.plan && { ...planFromTask(text, NOTHING_EARLIER), goal: text },
  };
}

/** Undefined for a run that finished, whose tree the tests must judge. */
export function scoreOfEnding({ left }: Pick<Trial, 'left'>, ended: Ended): Score | undefined {
  const { state, error, needed, usage } = ended;
  if (state === 'done') return undefined;
  const isSpent =
    (usage.costUsd ?? 0) >= (left.usd ?? Infinity) || tokensIn(usage) >= (left.tokens ?? Infinity);
  if (needed?.kind === 'budget' && isSpent) {
    return { outcome: 'stopped', why: "The eval's budget ended." };
  }
  if (needed) return { outcome: 'unresolved', why: `Needed a person: ${needed.text}` };
  // An agent that fails opens a gate, so this is no fault of the arm's.
  return { outcome: 'unknown', why: error ?? `The run was ${state}.` };
}

/** A gate about attempts or a sub-issue quotes the trouble that ended them. */
const isOutage = ({ kind, text }: Needed) =>
  kind === 'disk' || kind === 'host' || tellsOfOutage(text);

export function trialResultOf(run: string, ended: Ended, { outcome, why }: Score): TrialResult {
  const { needed, grade, usage, seconds } = ended;
  return {
    run,
    outcome,
    why: why && oneLine(why),
    gate: needed?.kind ?? null,
    outage: needed !== undefined && isOutage(needed),
    grade,
    costUsd: usage.costUsd,
    tokens: tokensIn(usage),
    seconds,
  };
}

export interface TrialActivities {
  /** Waits until the run has closed. */
  endedTrial(id: string): Promise<Ended>;
}
