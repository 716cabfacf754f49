// What an eval says, on every face.
import { plural } from '../text.js';
import { REASONS } from './commits.js';
import type { EvalSpec } from '../run/spec.js';
import type { ArmReport, Comparison, EvalReport, EvalTask } from './schema.js';
import type { Interval } from './statistics.js';

const dollars = (amount: number) => `$${amount.toFixed(2)}`;
const percent = (share: number) => `${Math.round(share * 100)}%`;
const percents = ([low, high]: Interval) => `${percent(low)} to ${percent(high)}`;

function time(seconds: number): string {
  return seconds < 100 ? `${Math.round(seconds)}s` : `${(seconds / 60).toFixed(1)}m`;
}

function typical(figure: ArmReport['perTask']['seconds'], format: (value: number) => string) {
  if (!figure) return '-';
  const range = figure.interval?.map(format).join(' to ');
  return format(figure.median) + (range ? ` (${range})` : '');
}

function costText({ costUsd, tokens }: ArmReport): string {
  if (costUsd !== null) return dollars(costUsd);
  return tokens > 0 ? plural(tokens, 'token') : 'not reported';
}

/** The table of arms, with its heading first. */
export function armRows({ arms }: EvalReport): string[][] {
  return [
    ['Arm', 'Resolved', '95% interval', 'Cost', 'Median cost', 'Median time'],
    ...Object.entries(arms).map(([name, arm]) => [
      name,
      `${arm.resolved} of ${arm.of}`,
      percents(arm.interval),
      costText(arm),
      typical(arm.perTask.costUsd, dollars),
      typical(arm.perTask.seconds, time),
    ]),
  ];
}

export const hasFigures = ({ tasks }: EvalReport) => tasks.some(({ counted }) => counted);

function comparisonText(comparison: Comparison, counted: number): string {
  const { arm, against, outages } = comparison;
  if (outages === counted) {
    return `${arm} and ${against} cannot be compared, since an outage ended a run on every task.`;
  }
  const leftOut = `That leaves out ${plural(outages, 'task')} on which an outage ended a run.`;
  return differenceText(comparison) + (outages > 0 ? ` ${leftOut}` : '');
}

function differenceText({ arm, against, wins, losses, p, mayBeChance }: Comparison): string {
  if (wins + losses === 0) {
    return `${arm} and ${against} resolved the same tasks. On other tasks they may differ.`;
  }
  const facts = `${arm} resolved ${plural(wins, 'task')} that ${against} did not, and missed ${losses} that it resolved.`;
  const value = p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`;
  return `${facts} That ${mayBeChance ? 'may be chance' : 'is unlikely to be chance'} (${value}).`;
}

/** What the figures show, and what they cannot. */
export function findingsOf(report: EvalReport): string[] {
  const arms = Object.entries(report.arms);
  const unknown = report.tasks.filter(({ results }) =>
    Object.values(results).some(({ outcome }) => outcome === 'unknown'),
  );
  const counted = report.tasks.filter((task) => task.counted).length;
  return [
    ...(counted > 0 ? report.comparisons.map((each) => comparisonText(each, counted)) : []),
    ...arms.flatMap(([name, { proved }]) =>
      proved.of > 0
        ? `${name}: "proved" was right in ${proved.count} of ${plural(proved.of, 'run')} (${percents(proved.interval)}).`
        : [],
    ),
    ...arms.flatMap(([name, { neededPerson }]) =>
      Object.entries(neededPerson).map(
        ([kind, count]) =>
          `${name} needed a person at the gate "${kind}" in ${plural(count, 'run')}, which counts as unresolved.`,
      ),
    ),
    ...arms.flatMap(([name]) => {
      const { length } = report.tasks.filter((task) => task.counted && task.results[name]?.outage);
      return length > 0
        ? `${name} may be better than its rate: its model or this machine was out of order in ${plural(length, 'run')}.`
        : [];
    }),
    unknown.length > 0 &&
      `Left out for all arms, since Quintet cannot tell how one of them did: ${plural(unknown.length, 'task')}.`,
    report.tasks.some(({ tests }) => tests.byExitCode) &&
      'Where the checks list no tests, only their exit codes are scored. Code that ends them early would pass.',
    report.stoppedByBudget &&
      `The budget ended. Only tasks that every arm finished count: ${counted} of ${report.tasks.length}.`,
    report.unconfined.length > 0 &&
      `Not confined, and so able to read the answers in your repository: ${report.unconfined.join(', ')}.`,
  ].filter((line) => line !== false);
}

export function testsText({ turnGreen, stayGreen, flaky, byExitCode }: EvalTask['tests']): string {
  const due = `${plural(turnGreen, byExitCode ? 'whole check' : 'test')} must turn green, and ${stayGreen} stay so`;
  return flaky > 0 ? `${due}; ${flaky} flaky` : due;
}

/** Such as `bare 3 of 10, team 6 of 10`. */
export function resolvedText({ arms }: EvalReport): string {
  return Object.entries(arms)
    .map(([name, { resolved, of }]) => `${name} ${resolved} of ${of}`)
    .join(', ');
}

/** One line for each reason, the commonest first. */
export function passedOverLines({ passedOver }: Pick<EvalReport['search'], 'passedOver'>) {
  return Object.entries(REASONS)
    .map(([reason, text]) => ({ text, count: passedOver[reason] ?? 0 }))
    .filter(({ count }) => count > 0)
    .sort((one, other) => other.count - one.count)
    .map(({ text, count }) => `${count} × ${text}`);
}

/** The question before anything is spent. */
export function costQuestion({ arms, budget, pastRuns }: EvalSpec, tasks: number): string {
  const runs = tasks * arms.length;
  const limits = [budget.usd && dollars(budget.usd), budget.tokens && `${budget.tokens} tokens`];
  const limit = limits.filter(Boolean).join(' or ');
  return [
    `${plural(tasks, 'task')} for ${arms.map(({ name }) => name).join(', ')} make ${plural(runs, 'run')} of your agents, one at a time.`,
    pastRuns
      ? `That may cost about ${dollars(runs * pastRuns.median)}, going by the median of your ${plural(pastRuns.count, 'earlier run')}, or ${dollars(runs * pastRuns.most)} if each cost as much as the dearest.`
      : 'No earlier run has reported a price, so Quintet cannot say what that may cost.',
    limit
      ? `No turn starts once ${limit} is spent.`
      : 'Nothing limits the total. For a limit, start again with --budget.',
  ].join(' ');
}
