// A run's attempts in the words that every face shows: a column of facts for each.
import type { Comparison } from '../run/records.js';
import type { Usage } from '../run/turns/usage.js';
import { plural } from '../text.js';
import { authorName, capital, whyDropped } from './choice-words.js';
import { breaksOldTests } from './doubts.js';
import { type Evidence, resultsOn, type Uncounted } from './evidence.js';
import { believed, failuresOn } from './objections.js';
import type { AttemptsStatus, AttemptStatus, AttemptSummary } from './status.js';

export const FACTS = {
  agent: 'Agent',
  state: 'State',
  checks: 'Checks',
  othersTests: "Others' tests",
  proof: 'Proof',
  diff: 'Diff',
  cost: 'Cost',
} as const;

export type Fact = keyof typeof FACTS;

export interface Cell {
  text: string;
  tone?: 'good' | 'warn' | 'bad';
}

export interface Column {
  number: number;
  /** Of its own run, which `diff`, `show` and `logs` take. */
  id: string;
  isChosen: boolean;
  hasDiff: boolean;
  cells: Record<Fact, Cell>;
  /** Sentences: why it failed or lost, the tests that it fails, and those that count for nothing. */
  remarks: string[];
}

export interface SideBySide {
  /** Why the winner won. Null until there is one. */
  why: string | null;
  columns: Column[];
  untried: string[];
}

const NOTHING: Cell = { text: '-' };

const UNCOUNTED: Record<Uncounted, string> = {
  names: "for want of their own attempt's names",
  wording: "for expecting their own attempt's wording",
  rewritten: "as old tests that were rewritten without the plan's leave",
  flaky: 'for an unsteady result',
  'fails on all': 'since no attempt in the race passes them',
  'not run': 'since they gave no result',
};

function checksCell({ checks }: AttemptSummary): Cell {
  for (const [outcome, tone] of [
    ['failed', 'bad'],
    ['unverified', 'warn'],
  ] as const) {
    const count = checks.filter((each) => each.outcome === outcome).length;
    if (count > 0) return { text: `${count} of ${checks.length} ${outcome}`, tone };
  }
  return checks.length > 0 ? { text: 'passed', tone: 'good' } : { text: 'none', tone: 'warn' };
}

function testsCell(evidence: Evidence, number: number): Cell {
  const results = resultsOn({ suites: believed(evidence) }, number);
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  const passed = sum(results.map((each) => each.passed));
  const failed = sum(results.map((each) => each.failed));
  const unrun = sum(results.map((each) => each.uncounted['not run'] ?? 0));
  const all = passed + failed + unrun;
  if (failed > 0) return { text: `${failed} of ${all} failed`, tone: 'bad' };
  if (unrun > 0) return { text: `${unrun} of ${all} not run`, tone: 'warn' };
  return passed > 0 ? { text: `${passed} passed`, tone: 'good' } : { text: 'none counted' };
}

function proofCell({ proof: { grade, doubts } }: AttemptSummary): Cell {
  if (doubts > 0) return { text: plural(doubts, 'doubt'), tone: 'warn' };
  return { text: grade, tone: grade === 'proved' ? 'good' : undefined };
}

function diffCell({ stat }: AttemptSummary, sourceLines?: number): Cell {
  const source = sourceLines === undefined ? '' : `, ${sourceLines} in source`;
  return { text: `+${stat.insertions} -${stat.deletions}${source}` };
}

function costCell({ costUsd, inputTokens, outputTokens }: Usage): Cell {
  if (costUsd !== null) return { text: `$${costUsd.toFixed(2)}` };
  const tokens = inputTokens + outputTokens;
  return tokens > 0 ? { text: `${tokens.toLocaleString('en')} tokens` } : NOTHING;
}

function remarksOn(number: number, { evidence, choice }: Comparison): string[] {
  const facts = evidence.attempts.find(({ attempt }) => attempt === number);
  if (!facts) return [];
  // The failures below say more than their count.
  const isListed =
    !breaksOldTests(facts) &&
    choice.dropped.some(({ attempt, by }) => attempt === number && by === 'tests');
  const loss = isListed ? undefined : whyDropped(evidence, choice, number);
  const failures = failuresOn(evidence, facts).flatMap(({ author, failed, failures: listed }) => [
    ...listed.map(({ test, message }) => `Fails "${test}" of ${authorName(author)}: ${message}`),
    ...(failed > listed.length
      ? [`Fails ${failed - listed.length} more of ${authorName(author)}.`]
      : []),
  ]);
  const suites = believed(evidence);
  const uncounted = resultsOn({ suites }, number).flatMap(({ author, uncounted: counts }) =>
    Object.entries(counts).map(
      ([why, count]) =>
        `Tests of ${authorName(author)} left out ${UNCOUNTED[why as Uncounted]}: ${count}.`,
    ),
  );
  const isIgnored = evidence.suites.some(
    (each) => each.author === number && !suites.includes(each),
  );
  return [
    ...(loss ? [`${capital(loss)}.`] : []),
    ...failures,
    ...uncounted,
    ...(isIgnored
      ? ['Its tests count against no other, since the proof suspects it of tampering.']
      : []),
  ];
}

function columnOf(attempt: AttemptStatus, isChosen: boolean, compared?: Comparison): Column {
  const { number, id, agent, model, state, error, usage, result } = attempt;
  const facts = compared?.evidence.attempts.find((each) => each.attempt === number);
  const cells: Column['cells'] = {
    agent: { text: model ? `${agent}, ${model}` : agent },
    state: isChosen
      ? { text: 'chosen', tone: 'good' }
      : { text: state, tone: state === 'failed' ? 'bad' : undefined },
    checks: result ? checksCell(result) : NOTHING,
    othersTests: compared && facts ? testsCell(compared.evidence, number) : NOTHING,
    proof: result ? proofCell(result) : NOTHING,
    diff: result ? diffCell(result, facts?.diff.sourceLines) : NOTHING,
    cost: costCell(usage),
  };
  const remarks = [...(error ? [error] : []), ...(compared ? remarksOn(number, compared) : [])];
  return { number, id, isChosen, hasDiff: result !== null, cells, remarks };
}

export function sideBySide({ all, winner }: AttemptsStatus, compared?: Comparison): SideBySide {
  return {
    why: winner?.why ?? null,
    columns: all.map((each) => columnOf(each, each.number === winner?.number, compared)),
    untried: compared?.evidence.untried ?? [],
  };
}
