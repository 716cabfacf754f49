import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  breaksStyle,
  commitStyleOf,
  finalMessage,
} from '../../src/domain/handoffs/commit-style.js';
import { redactor } from '../../src/domain/environment.js';
import { answerProblem, choicesOf } from '../../src/domain/gates/gate.js';
import { reviewProblems } from '../../src/domain/handoffs/rules.js';
import { reviewSchema } from '../../src/domain/handoffs/handoffs.js';
import { isSound } from '../../src/domain/verdicts/judges.js';
import { addedConditions } from '../../src/domain/gates/stop-condition.js';
import { fenced, printable, shellWord } from '../../src/domain/text.js';
import { remedyFor } from '../../src/domain/run/turns/turn.js';
import { commandVerdict, verificationFrom } from '../../src/domain/verdicts/verification.js';
import { finding } from '../support/script.js';

const anyText = fc.string({ unit: 'binary' });
const sometimes = fc.nat(15).map((number) => number === 0);

test('a review is valid exactly when its verdict matches its content', () => {
  const item = fc.record({ missing: sometimes, failed: sometimes, silent: sometimes });
  const verdict = fc.constantFrom('approved', 'needs_changes', 'blocked');
  fc.assert(
    fc.property(verdict, fc.tuple(item, item, item), fc.boolean(), (verdict, items, open) => {
      const checklist = items.flatMap(({ missing, failed, silent }, index) =>
        missing ? [] : { item: index + 1, pass: !failed, note: silent ? ' ' : 'Seen' },
      );
      const review = reviewSchema.parse({
        verdict,
        summary: 's',
        checklist,
        findings: open ? [finding('F1')] : null,
      });
      const flawless = !open && items.every((each) => !Object.values(each).includes(true));
      expect(reviewProblems(review, 3).length === 0).toBe(verdict === 'approved' ? flawless : open);
    }),
  );
});

test('a round is sound only with both verdicts in favour of its own tree', () => {
  const tree = fc.constantFrom('this', 'this', 'other');
  fc.assert(
    fc.property(tree, tree, fc.boolean(), fc.boolean(), (reviewed, verified, approved, green) => {
      const review = reviewSchema.parse({
        verdict: approved ? 'approved' : 'needs_changes',
        summary: 's',
      });
      const result = { exitCode: 0, timedOut: false, output: '' };
      const verification = verificationFrom(verified, [
        commandVerdict('t', 't', green ? 'passed' : 'failed', result),
      ]);
      const round = {
        candidate: { commit: 'c', tree: 'this' },
        review: { ...review, tree: reviewed },
        verification,
      };
      expect(isSound([['review', 'verification']], round)).toBe(
        approved && green && reviewed === 'this' && verified === 'this',
      );
    }),
  );
});

test('a plan is approved exactly when each question has an answer or a default', () => {
  const question = fc.record({
    default: fc.constantFrom(null, '', 'yes'),
    answer: fc.constantFrom(null, ' ', 'no'),
  });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('q1', 'q2', 'toString'), question), (asked) => {
      const entries = Object.entries(asked);
      const questions = entries.map(([id, each]) => ({ id, text: '?', default: each.default }));
      const answers = Object.fromEntries(
        entries.flatMap(([id, { answer }]) => (answer ? [[id, answer]] : [])),
      );
      const gate = {
        id: 'plan-1',
        kind: 'plan' as const,
        text: '',
        choices: choicesOf('plan'),
        questions,
      };
      const settled = entries.every(([, each]) => each.default === 'yes' || each.answer === 'no');
      expect(answerProblem(gate, { choice: 'approve', note: null, answers }) === null).toBe(
        settled,
      );
    }),
  );
});

test('conditions from a plan get ids of their own, and none is lost or doubled', () => {
  const texts = fc.array(fc.constantFrom('a', 'b', 'c', 'd'));
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(5)), texts, (numbers, planned) => {
      const existing = numbers.map((number) => ({
        id: `sc-${number}`,
        text: number === 1 ? 'a' : `${number}`,
        cleared: null,
      }));
      const all = [...existing, ...addedConditions(existing, planned)];
      expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
      expect(all.map(({ text }) => text)).toEqual([
        ...new Set([...existing.map(({ text }) => text), ...planned]),
      ]);
    }),
  );
});

test('overload ends at a gate, a bad key starts at one, and a usage limit never needs one', () => {
  fc.assert(
    fc.property(
      fc.nat(10),
      fc.oneof(anyText, fc.date({ noInvalidDate: true }).map(String)),
      (retries, retryAt) => {
        const remedy = (kind: 'auth' | 'overloaded' | 'usage_limit') =>
          remedyFor({ kind, message: '', retryAt }, { retries, backoffMs: 10, now: 0 });
        expect(remedy('auth').action).toBe('ask');
        expect(remedy('overloaded').action).toBe(retries < 3 ? 'retry' : 'ask');
        const wait = remedy('usage_limit');
        expect(wait.action === 'wait' && wait.delayMs >= 10).toBe(true);
      },
    ),
  );
});

describe('the commit style', () => {
  const none = { linter: null, documents: [], subjects: [] };
  const documents = [
    {
      file: 'CONTRIBUTING.md',
      text: 'Hi.\n\n## Commit messages\n\nStart with a verb.\n\n## Tests\n\nRun them.',
    },
  ];
  const subjects = ['Add a', 'Fix b', 'Move c', 'fix: d'];

  test.each([
    [{ linter: '.commitlintrc', documents, subjects }, { kind: 'conventional' }],
    [
      { ...none, documents, subjects },
      { kind: 'written', rules: '## Commit messages\n\nStart with a verb.' },
    ],
    [
      { ...none, subjects },
      { kind: 'habit', examples: ['Add a', 'Fix b', 'Move c'] },
    ],
    [
      { ...none, subjects: ['Add a (#2348)', 'Fix b (!7)', 'Move c (#1) (#2)', 'Add a'] },
      { examples: ['Add a', 'Fix b', 'Move c'] },
    ],
    [{ ...none, subjects: [...subjects, '1.1.0', 'build(deps): bump x'] }, { kind: 'habit' }],
    [{ ...none, subjects: ['net: a', 'fs: b', 'mm: c'] }, { kind: 'habit' }],
    [{ ...none, subjects: ['feat: a', 'fix(x): b', 'chore!: c'] }, { kind: 'conventional' }],
    [{ ...none, subjects: ['Add a', 'wip', '[x] b', 'ABC-1 c'] }, { kind: 'conventional' }],
    [{ ...none, subjects: ['Initial commit'] }, { kind: 'conventional' }],
  ])('follows the strongest evidence: %#', (evidence, style) => {
    expect(commitStyleOf(evidence)).toMatchObject(style);
  });

  test('is never broken by the final message', () => {
    const style = commitStyleOf(none);
    fc.assert(fc.property(anyText, (text) => !breaksStyle(finalMessage(`A${text}`, style), style)));
  });
});

describe('text stays text', () => {
  test('on a terminal', () => {
    const hostile = fc.array(
      fc.oneof(anyText, fc.constantFrom('\u001B', '[', ']', '2J', '\u0007', '\u009B', '\r')),
    );
    fc.assert(fc.property(hostile, (parts) => !/[^\P{Cc}\n\t]/u.test(printable(parts.join('')))));
    expect(printable('\u001B[31mred\u001B[0m 日本\r\n')).toBe('red 日本\n');
  });

  test('in a shell', () => {
    const words = fc.sample(fc.string({ minLength: 1 }), 100);
    const printed = execFileSync(
      '/bin/sh',
      ['-c', `printf '%s\\n' ${words.map(shellWord).join(' ')}`],
      { env: {} },
    );
    expect(String(printed).split('\n').slice(0, -1)).toEqual(words);
  });

  test('in a prompt', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('`', '```', '\n', 'a')), (parts) => {
        const lines = fenced(parts.join('')).split('\n');
        return !lines.slice(1, -1).join('\n').includes(lines.at(-1)!);
      }),
    );
  });
});

test('secrets are hidden by their name or their shape, and ordinary values are not', () => {
  const env = {
    API_KEY: 'sk-$&-12345',
    DB: 'postgres://me:pw@host/db',
    GIT_AUTHOR_NAME: 'Test User',
    USE_TOKEN: '1',
    PASSWORD: 'postgres',
  };
  expect(redactor(env)(Object.values(env).join(' '))).toBe('[$API_KEY] [$DB] Test User 1 postgres');
});
