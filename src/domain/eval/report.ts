// An eval's figures. Arms are compared only on tasks where every one of them has a verdict.
import type { EvalState } from './eval.js';
import type { EvalSpec } from '../run/spec.js';
import type { ArmReport, Comparison, EvalReport, EvalTask, TrialResult } from './schema.js';
import { mcNemar, medianOf, SIGNIFICANCE, wilson } from './statistics.js';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const isResolved = (result?: TrialResult) => result?.outcome === 'resolved';
const hasVerdict = (result?: TrialResult) => isResolved(result) || result?.outcome === 'unresolved';

function armReportOf(results: TrialResult[]): ArmReport {
  const resolved = results.filter(isResolved).length;
  const costs = results.flatMap(({ costUsd }) => costUsd ?? []);
  const seconds = results.map((result) => result.seconds);
  const proved = results.filter(({ grade }) => grade === 'proved');
  const right = proved.filter(isResolved).length;
  const neededPerson: ArmReport['neededPerson'] = {};
  for (const { gate } of results) if (gate) neededPerson[gate] = (neededPerson[gate] ?? 0) + 1;
  return {
    resolved,
    of: results.length,
    interval: wilson(resolved, results.length),
    costUsd: costs.length > 0 ? sum(costs) : null,
    tokens: sum(results.map(({ tokens }) => tokens)),
    seconds: sum(seconds),
    perTask: { costUsd: medianOf(costs), seconds: medianOf(seconds) },
    neededPerson,
    proved: { count: right, of: proved.length, interval: wilson(right, proved.length) },
  };
}

/** Each arm against the first. With several, one would stand out by chance more often. */
function comparisonsOf([against = '', ...others]: string[], tasks: EvalTask[]): Comparison[] {
  const only = (one: string, other: string) =>
    tasks.filter(({ results }) => isResolved(results[one]) && !isResolved(results[other])).length;
  return others.map((arm) => {
    const [wins, losses] = [only(arm, against), only(against, arm)];
    const p = Math.min(1, mcNemar(wins, losses) * others.length);
    return { arm, against, wins, losses, p, mayBeChance: p > SIGNIFICANCE };
  });
}

export function evalReportOf(spec: Pick<EvalSpec, 'arms' | 'tasks'>, state: EvalState): EvalReport {
  const names = spec.arms.map(({ name }) => name);
  const tasks = state.tasks.map((task) => ({
    ...task,
    counted: names.every((name) => hasVerdict(task.results[name])),
  }));
  const counted = tasks.filter((task) => task.counted);
  const resultsOf = (name: string) => counted.flatMap(({ results }) => results[name] ?? []);
  const { commits, passedOver, tried } = state.search;
  return {
    tasks,
    arms: Object.fromEntries(names.map((name) => [name, armReportOf(resultsOf(name))])),
    comparisons: comparisonsOf(names, counted),
    search: { wanted: spec.tasks, commits, passedOver, tried },
    stoppedByBudget: state.stoppedByBudget,
    unconfined: state.unconfined,
  };
}
