// An eval's figures. Arms are compared only on tasks where every one of them has a verdict.
import type { EvalState } from './eval.js';
import type { EvalSpec } from '../run/spec.js';
import type { ArmReport, Comparison, EvalReport, EvalTask, TrialResult } from './schema.js';
import { mcNemar, medianOf, SIGNIFICANCE, wilson } from './statistics.js';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const isResolved = (result?: TrialResult) => result?.outcome === 'resolved';
const hasVerdict = (result?: TrialResult) => isResolved(result) || result?.outcome === 'unresolved';

/** `results` are on the tasks that count. A wrong "proved" is told on any task, so that takes `all`. */
function armReportOf(results: TrialResult[], all: TrialResult[]): ArmReport {
  const resolved = results.filter(isResolved).length;
  const costs = results.flatMap(({ costUsd }) => costUsd ?? []);
  const seconds = results.map((result) => result.seconds);
  const proved = all.filter((result) => result.grade === 'proved' && hasVerdict(result));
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
  return others.map((arm) => {
    // An arm that takes more turns meets more outages, and is no worse for that.
    const fair = tasks.filter(({ results }) => !results[arm]?.outage && !results[against]?.outage);
    const only = (one: string, other: string) =>
      fair.filter(({ results }) => isResolved(results[one]) && !isResolved(results[other])).length;
    const outages = tasks.length - fair.length;
    const [wins, losses] = [only(arm, against), only(against, arm)];
    const p = Math.min(1, mcNemar(wins, losses) * others.length);
    return { arm, against, wins, losses, outages, p, mayBeChance: p > SIGNIFICANCE };
  });
}

export function evalReportOf(spec: Pick<EvalSpec, 'arms' | 'tasks'>, state: EvalState): EvalReport {
  const names = spec.arms.map(({ name }) => name);
  const tasks = state.tasks.map((task) => ({
    ...task,
    counted: names.every((name) => hasVerdict(task.results[name])),
  }));
  const counted = tasks.filter((task) => task.counted);
  const resultsOf = (name: string, of: EvalTask[]) =>
    of.flatMap(({ results }) => results[name] ?? []);
  const reportOf = (name: string) => armReportOf(resultsOf(name, counted), resultsOf(name, tasks));
  const { commits, passedOver, tried } = state.search;
  return {
    tasks,
    arms: Object.fromEntries(names.map((name) => [name, reportOf(name)])),
    comparisons: comparisonsOf(names, counted),
    search: { wanted: spec.tasks, commits, passedOver, tried },
    stoppedByBudget: state.stoppedByBudget,
    unconfined: state.unconfined,
  };
}
