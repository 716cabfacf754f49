import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type PastCommit, sift, withoutPointers } from '../../src/domain/eval/commits.js';
import { type Ended, newEvalState } from '../../src/domain/eval/eval.js';
import { troubleOf } from '../../src/domain/render/agent-trouble.js';
import type { Arm, RunSpec } from '../../src/domain/run/spec.js';
import { evalReportOf } from '../../src/domain/eval/report.js';
import { evalReportSchema, type EvalTask, type TrialResult } from '../../src/domain/eval/schema.js';
import {
  besideCommit,
  type Checked,
  markingOf,
  missedIn,
  scoreOf,
} from '../../src/domain/eval/scoring.js';
import { mcNemar, medianOf, wilson } from '../../src/domain/eval/statistics.js';
import { nextTrial, scoreOfEnding, trialResultOf } from '../../src/domain/eval/trials.js';
import { findingsOf } from '../../src/domain/eval/words.js';
import { armsNamed } from '../../src/request/eval/arms.js';

describe('statistics', () => {
  // From Newcombe's examples in Statistics in Medicine 17 (1998), 857-872.
  test.each([
    [81, 263, 0.2553, 0.3662],
    [15, 148, 0.0624, 0.1605],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("Wilson's interval for %i of %i", (count, of, low, high) => {
    expect(wilson(count, of)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  test('an interval holds its share, and is never a point', () => {
    fc.assert(
      fc.property(fc.nat(100), fc.nat(100), (count, rest) => {
        const [low, high] = wilson(count, count + rest);
        const share = count / (count + rest || 1);
        expect([low >= 0, low <= share, share <= high, high <= 1, low < high]).not.toContain(false);
      }),
    );
  });

  test('it takes six tasks, all one way, to tell two arms apart', () => {
    const tests = [mcNemar(0, 0), mcNemar(3, 3), mcNemar(5, 0), mcNemar(0, 6), mcNemar(8, 1)];
    expect(tests).toEqual([1, 1, 2 / 32, 2 / 64, 20 / 512]);
  });

  test('a median has an interval from six values on', () => {
    const upTo = (most: number) => Array.from({ length: most }, (_, at) => most - at);
    expect([0, 5, 6, 10, 20].map((most) => medianOf(upTo(most)))).toEqual([
      null,
      { median: 3, interval: null },
      { median: 3.5, interval: [1, 6] },
      { median: 5.5, interval: [2, 9] },
      { median: 10.5, interval: [6, 15] },
    ]);
  });
});

describe('which commits are tried', () => {
  const id = (name: string) => name.repeat(40).slice(0, 40);
  const FIX: PastCommit['files'] = [
    { path: 'a.js', side: 'source' },
    { path: 'a.test.js', side: 'tests' },
  ];
  const past = (name: string, parents: string, message: string, files = FIX): PastCommit => ({
    commit: id(name),
    parents: parents.split('').map(id),
    message,
    files,
  });
  const sifted = (history: PastCommit[], readsIssues = false) =>
    sift(history, { readsIssues }).map((each) => ('reason' in each ? each.reason : each.text));

  test('each that is passed over has its reason', () => {
    const many = Array.from({ length: 21 }, (_, at) => ({
      path: `${at}`,
      side: 'source' as const,
    }));
    expect(
      sifted([
        past('a', '9', 'Round up'),
        past('9', '8', `Undo it\n\nThis reverts commit ${id('8')}.`),
        past('8', '7', 'Round down'),
        past('7', '6', 'Round up'),
        past('6', '5', 'Only code', FIX.slice(0, 1)),
        past('5', '4', 'Only tests', FIX.slice(1)),
        past('4', '3', 'Use a library', [...FIX, { path: 'go.mod', side: 'dependencies' }]),
        past('3', '2', 'Change it all', [...FIX, ...many]),
        past('2', '1', 'Fix #12'),
        past('1', '', 'The start'),
      ]),
    ).toEqual([
      'Round up',
      'revert',
      'revert',
      'repeated',
      'noTests',
      'noSource',
      'dependencies',
      'tooLarge',
      'noDescription',
      'noParent',
    ]);
  });

  test('an issue can stand for a message that says nothing', () => {
    expect(sift([past('2', '1', 'Fix #12')], { readsIssues: true })).toMatchObject([
      { text: '', issue: 12 },
    ]);
  });

  test('a small merge is one task, with the words of its commits', () => {
    const pull = [
      past('5', '14', 'Merge pull request #7 from ann/round\n\nRound up'),
      past('4', '31', "Merge branch 'main' into round"),
      past('3', '2', 'Test the rounding'),
      past('2', '1', 'Round up'),
      past('1', '', 'The start'),
    ];
    const rest = ['inMerge', 'inMerge', 'inMerge', 'noParent'];
    expect(sifted(pull)).toEqual(['Round up\n\nTest the rounding', ...rest]);
    // One that is no task leaves its commits to be tried.
    expect(sifted(pull.with(0, { ...pull[0]!, files: [] })).slice(0, 4)).toEqual([
      'noTests',
      'merge',
      'Test the rounding',
      'Round up',
    ]);
  });

  test('a task names no commit, and links to no work', () => {
    const message = [
      'Mend the defaced 0xdeadbeef1 header (#41)\r\n',
      `Follows ABC1234, see https://example.com/o/r/pull/41/files and ${id('5f')}.\r\n`,
      `(cherry picked from commit ${id('e')})\r\nSigned-off-by: A <a@example.com>`,
    ].join('\r\n');
    expect(withoutPointers(message, (hex) => hex === 'abc1234')).toBe(
      'Mend the defaced 0xdeadbeef1 header\n\nFollows [a commit], see [a link] and [a commit].',
    );
  });
});

describe('scoring', () => {
  const check = { name: 'test', run: 'test', dir: '.', timeoutMs: 1 };
  const STATUS = { '+': 'passed', '-': 'failed', '~': 'skipped' } as const;
  /** Such as `+a -b`. */
  const ran = (text: string, exitCode = 0): Checked => {
    const tests = text
      .split(' ')
      .map((word) => ({ id: word.slice(1), status: STATUS[word[0] as '+'] }));
    return [{ check, run: { exitCode, timedOut: false, output: '', tests: text ? tests : null } }];
  };
  const marking = markingOf(
    [ran('+old -new -broken +flaky -late'), ran('+old -new -broken -flaky -late')],
    [ran('+old +new -broken +flaky +late +added'), ran('+old +new -broken +flaky -late +added')],
  );

  test('only tests that answer the same twice make a task', () => {
    expect(marking).toEqual({
      turnGreen: ['test: new', 'test: added'],
      stayGreen: ['test: old'],
      flaky: ['test: flaky', 'test: late'],
      byExitCode: false,
    });
  });

  test.each([
    ['+old +new +added -flaky -broken', '', 'resolved'],
    ['+old +new ~added', '', 'unresolved'],
    ['+old +new +added -added', '', 'unresolved'],
    ['-old +new +added', '', 'unresolved'],
    // It exits with 0, having run nothing.
    ['', '', 'unresolved'],
    ['-old +new +added', '+old +new +added', 'unknown'],
    // Its code does not build, in a set-up that builds it.
    ['set-up', '', 'unresolved'],
    ['set-up', '+old +new +added', 'resolved'],
    ['set-up', '+old -new +added', 'unresolved'],
    ['+old -new +added', 'set-up', 'unresolved'],
  ])('"%s", and then "%s", is %s', (first, second, outcome) => {
    const [one, other] = [first, second || first].map((it) =>
      it === 'set-up' ? { setup: 'make' } : { missed: missedIn(ran(it), marking) },
    );
    expect(scoreOf(marking, one!, other!).outcome).toBe(outcome);
  });

  test('an arm is marked down only while the commit itself passes', () => {
    const outcomes = [{ missed: [] }, { missed: ['test: old'] }, { setup: 'make' }].map(
      (ofCommit) => besideCommit({ outcome: 'unresolved', why: 'Red.' }, ofCommit).outcome,
    );
    expect(outcomes).toEqual(['unresolved', 'unknown', 'unknown']);
  });

  test('a check that lists no tests counts as one', () => {
    const whole = markingOf([ran('', 1)], [ran('')]);
    expect([whole.turnGreen, missedIn(ran('', 1), whole), missedIn(ran(''), whole)]).toEqual([
      ['test'],
      ['test'],
      [],
    ]);
  });
});

const arms = ['bare', 'team'].map((name) => ({ name }) as Arm);
const resultOf = (outcome: TrialResult['outcome'], grade: string | null = null): TrialResult => ({
  run: 'r',
  outcome,
  why: null,
  gate: null,
  outage: false,
  grade,
  costUsd: 1,
  tokens: 1,
  seconds: 1,
});
const taskWith = (results: EvalTask['results']): EvalTask => ({
  commit: 'c',
  parent: 'p',
  subject: 's',
  source: 'message',
  results,
  tests: { turnGreen: 1, stayGreen: 0, flaky: 0, byExitCode: false },
});

describe('the budget', () => {
  test('no arm is ever more than one task ahead, and they take turns to go first', () => {
    const prices = fc.array(fc.nat(5), { minLength: 10, maxLength: 10 });
    fc.assert(
      fc.property(prices, fc.integer({ min: 1, max: 60 }), (costs, usd) => {
        const state = { ...newEvalState(), tasks: [1, 2, 3, 4, 5].map(() => taskWith({})) };
        const order: string[] = [];
        for (const cost of costs) {
          const trial = nextTrial({ arms, budget: { usd, tokens: null } }, state);
          if (typeof trial !== 'object') break;
          expect(trial.left).toEqual({ usd: usd - (state.usage.costUsd ?? 0), tokens: null });
          expect(trial.left.usd).toBeGreaterThan(0);
          order.push(`${trial.number}${trial.arm.name[0]}`);
          trial.task.results[trial.arm.name] = resultOf('resolved');
          state.usage.costUsd = (state.usage.costUsd ?? 0) + cost;
        }
        expect('1b 1t 2t 2b 3b 3t 4t 4b 5b 5t'.split(' ').slice(0, order.length)).toEqual(order);
        expect(order.length).toBeGreaterThanOrEqual(usd > 50 ? 10 : 1);
      }),
    );
  });

  test.each([
    ['cancelled', 'stuck', 5, 'unresolved'],
    ['cancelled', 'budget', 5, 'stopped'],
    // The run's own limit, from the configuration.
    ['cancelled', 'budget', 2, 'unresolved'],
    ['failed', undefined, 1, 'unknown'],
    ['done', undefined, 9, undefined],
  ])('a run that is %s at the gate %s, for $%i of $5, is %s', (state, kind, costUsd, outcome) => {
    const usage = { costUsd, inputTokens: 0, outputTokens: 0 };
    const ended = { state, usage, needed: kind && { kind, text: 'Why.' } } as Ended;
    expect(scoreOfEnding({ left: { usd: 5, tokens: null } }, ended)?.outcome).toBe(outcome);
  });
});

test('the report counts only tasks on which every arm has a verdict, and owns up to chance', () => {
  const tasks = [
    taskWith({ bare: resultOf('unresolved'), team: resultOf('resolved', 'proved') }),
    taskWith({ bare: resultOf('unresolved'), team: resultOf('unresolved', 'proved') }),
    taskWith({ bare: resultOf('resolved'), team: resultOf('unknown', 'proved') }),
    taskWith({ bare: resultOf('resolved'), team: resultOf('stopped') }),
  ];
  const report = evalReportOf(
    { arms, tasks: 4 },
    { ...newEvalState(), tasks, stoppedByBudget: true },
  );
  expect(evalReportSchema.parse(report).arms).toMatchObject({
    bare: { resolved: 0, of: 2, costUsd: 2 },
    team: { resolved: 1, of: 2, costUsd: 2 },
  });
  expect(findingsOf(report)).toEqual([
    'team resolved 1 task that bare did not, and missed 0 that it resolved. That may be chance (p = 1.000).',
    'team: "proved" was right in 1 of 2 runs (9% to 91%).',
    'Left out for all arms, since Quintet cannot tell how one of them did: 1 task.',
    'The budget ended. Only tasks that every arm finished count: 2 of 4.',
  ]);
});

test('a wrong "proved" is told, though another arm has no verdict on its task', () => {
  const tasks = [taskWith({ bare: resultOf('stopped'), team: resultOf('unresolved', 'proved') })];
  const { team } = evalReportOf({ arms, tasks: 1 }, { ...newEvalState(), tasks }).arms;
  expect(team).toMatchObject({ of: 0, proved: { count: 0, of: 1 } });
});

describe('an outage', () => {
  const spec = { roles: { reviewer: { agent: { name: 'claude' } } } } as RunSpec;
  const endedAt = (kind: string, text: string) => {
    const ended = { needed: { kind, text }, usage: newEvalState().usage, seconds: 1 } as Ended;
    return trialResultOf('r', ended, { outcome: 'unresolved', why: text });
  };

  test.each([
    [{ kind: 'overloaded' }, true],
    [{ kind: 'auth' }, true],
    [{ kind: 'auth', cause: 'billing' }, true],
    [{ kind: 'invalid' }, false],
    [{ kind: 'other' }, false],
  ] as const)('is %j: %s', (failure, outage) => {
    const text = troubleOf(spec, 'reviewer', { ...failure, message: 'No.' });
    expect(endedAt('agent_unavailable', text).outage).toBe(outage);
  });

  test('is unresolved, and no evidence that the other arm is better', () => {
    const out = () => taskWith({ bare: resultOf('resolved'), team: endedAt('disk', 'Full.') });
    const even = taskWith({ bare: resultOf('resolved'), team: resultOf('resolved') });
    const tasks = [...Array.from({ length: 7 }, out), even];
    const report = evalReportOf({ arms, tasks: 8 }, { ...newEvalState(), tasks });
    expect(report.arms.team).toMatchObject({ resolved: 1, of: 8 });
    expect(report.comparisons).toMatchObject([{ losses: 0, outages: 7, mayBeChance: true }]);
    expect(findingsOf(report).join(' ')).toMatch(/leaves out 7 tasks.*team may be better/);
  });
});

test('arms are read from their names', () => {
  expect(armsNamed(['team', 'quick:agent=x,model=a/b:c'])).toMatchObject([
    { name: 'bare' },
    { name: 'team' },
    { kind: 'quick', agent: 'x', model: 'a/b:c' },
  ]);
  for (const name of [
    '',
    'opus',
    'team:',
    'team:size=2',
    'team:count=2',
    'attempts:count=1',
    'team:model=a,model=b',
    '__proto__',
  ]) {
    expect(() => armsNamed([name])).toThrow('is no arm');
  }
  expect(() => armsNamed([], true)).toThrow('no arm to run');
});
