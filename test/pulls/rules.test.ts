// The rules by which a watcher moves.
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Authority } from '../../src/domain/forge/authority.js';
import type { Job, Review } from '../../src/domain/pulls/facts.js';
import {
  dueReminder,
  type Move,
  nextMove,
  type PullSnapshot,
} from '../../src/domain/pulls/moves.js';
import { pauseBeforePoll } from '../../src/domain/pulls/polling.js';
import { openAsks, settledBefore, trustedReviews } from '../../src/domain/pulls/reviews.js';
import {
  afterRefusal,
  afterRest,
  afterRun,
  afterStart,
  afterYes,
  type Checked,
  KEYS,
  newWatchState,
  type WatchState,
  withHandled,
} from '../../src/domain/pulls/state.js';
import type { WatchTerms } from '../../src/domain/pulls/terms.js';
import '../support/seed.js';

const MARK = `<!-- quintet:${'0'.repeat(24)} -->`;
const TERMS: WatchTerms = {
  pollMs: 1000,
  bots: [],
  followUps: 3,
  budgetUsd: 10,
  budgetTokens: null,
};
const ALL: Authority[] = ['comment', 'push', 'pr', 'merge'];
const SOUND: Checked = {
  run: 'r',
  commit: 'head',
  onto: 'main',
  failed: false,
  verified: true,
  doubts: [],
};

const job = (name: string, state: Job['state'], more: Partial<Job> = {}): Job => ({
  id: name,
  name,
  state,
  description: '',
  url: null,
  rerunnable: false,
  ...more,
});
const review = (verdict: Review['verdict'], more: Partial<Review> = {}): Review => ({
  id: 1,
  author: 'ann',
  byBot: false,
  verdict,
  commit: 'head',
  body: '',
  url: '',
  comments: [],
  ...more,
});
const comment = (id: number, thread: number, body = 'Why?') => ({
  id,
  thread,
  body,
  path: 'a',
  line: 1,
  url: '',
});

interface Case {
  sight?: Partial<PullSnapshot>;
  state?: Partial<WatchState>;
  checked?: Partial<Checked>;
  handled?: string[];
  terms?: Partial<WatchTerms>;
  allow?: Authority[];
}

/** Unless a case says otherwise, everything is in place for a merge. */
function given({ sight, state, checked, handled = [], terms, allow = ALL }: Case = {}) {
  const begun = { ...newWatchState(), checked: { ...SOUND, ...checked }, ...state };
  const isReady = sight?.draft ? [] : [KEYS.ready];
  const seen: PullSnapshot = {
    now: 0,
    head: 'head',
    onto: 'main',
    draft: false,
    misfit: null,
    jobs: [job('ci', 'passed')],
    baseJobs: [],
    reviews: [review('approved')],
    runs: [],
    ...sight,
  };
  const keys = [KEYS.begun, KEYS.described('r'), ...isReady, ...handled];
  return [withHandled(begun, keys), seen, { terms: { ...TERMS, ...terms }, allow }] as const;
}

function told(move: Move): string {
  if (move.kind === 'followUp') return `follow up: ${move.work.kind}`;
  return move.kind === 'rest'
    ? `${move.rest.question?.about ?? 'rest'}: ${move.rest.text}`
    : move.kind;
}

const red = { jobs: [job('ci', 'failed')] };
const action = (state: Job['state'], name = 'ci') => job(name, state, { rerunnable: true });
const spent = (usd: number, tokens = 0) => ({ spent: { f1: { usd, tokens } } });

test.each<[string, Case, string]>([
  ['all is in place', {}, 'merge'],
  ['merging is not allowed', { allow: ['push'] }, 'yours to merge'],
  ['someone has pushed', { sight: { head: 'other' } }, 'check'],
  [
    'it was checked for another base',
    { sight: { onto: 'next' }, handled: [KEYS.target(0, 'next')] },
    'check',
  ],
  ["Quintet's checks fail", { checked: { failed: true } }, 'checks fail'],
  [
    'it has a doubt',
    { checked: { doubts: ['Weak'] } },
    'doubts: It is green and approved, but head has 1 doubt',
  ],
  ['it is unverified', { checked: { verified: false } }, 'doubts:'],
  [
    'the doubt is accepted',
    { checked: { doubts: ['Weak'] }, handled: [KEYS.accepted('r')] },
    'merge',
  ],
  [
    "an earlier run's was",
    { checked: { doubts: ['Weak'] }, handled: [KEYS.accepted('q')] },
    'doubts:',
  ],
  [
    'an older head is approved',
    { sight: { reviews: [review('approved', { commit: 'old' })] } },
    'an approval',
  ],
  ['a bot approves', { sight: { reviews: [review('approved', { byBot: true })] } }, 'an approval'],
  ['the approval is dismissed', { sight: { reviews: [review('dismissed')] } }, 'an approval'],
  [
    'another asks for changes',
    {
      sight: { reviews: [review('changes', { author: 'bo', commit: 'old' }), review('approved')] },
    },
    'bo to review again',
  ],
  [
    'the objector approves',
    { sight: { reviews: [review('changes'), review('approved'), review('commented')] } },
    'merge',
  ],
  [
    'the approver objects',
    { sight: { reviews: [review('approved'), review('changes')] } },
    'ann to review again',
  ],
  [
    'the approval has praise',
    { sight: { reviews: [review('approved', { body: 'Nice' })] } },
    'merge',
  ],
  [
    'the approval has a comment',
    { sight: { reviews: [review('approved', { comments: [comment(1, 1)] })] } },
    'follow up: reviews',
  ],
  ['no job has reported', { sight: { jobs: [] } }, 'CI to report'],
  ['none has to', { sight: { jobs: [] }, terms: { jobs: [] } }, 'merge'],
  ['a named one has not', { terms: { jobs: ['e2e'] } }, 'waits for CI: e2e'],
  ['a job is red', { sight: red }, 'follow up: ci'],
  [
    'it is red on the base too',
    { sight: { ...red, baseJobs: [job('ci', 'pending'), job('ci', 'failed')] } },
    'as it is on main',
  ],
  [
    'the base has mended it',
    { sight: { ...red, baseJobs: [job('ci', 'passed'), job('ci', 'failed')] } },
    'follow up: ci',
  ],
  ['a follow-up has left it', { sight: red, handled: [KEYS.red('head', 'ci')] }, 'changed nothing'],
  ['that was on an older head', { sight: red, handled: [KEYS.red('old', 'ci')] }, 'follow up: ci'],
  ['it can be rerun', { sight: { jobs: [action('failed')] } }, 'rerun'],
  [
    'another still runs',
    { sight: { jobs: [action('failed'), action('pending', 'e2e')] } },
    'the rest of CI',
  ],
  [
    'the rerun has yet to show',
    {
      sight: { jobs: [action('failed')] },
      handled: [KEYS.rerun('head', 'ci'), KEYS.superseded('ci')],
    },
    'the rest of CI',
  ],
  [
    'the rerun is red too',
    { sight: { jobs: [action('failed')] }, handled: [KEYS.rerun('head', 'ci')] },
    'follow up: ci',
  ],
  [
    'it conflicts, and is red',
    { sight: { ...red, misfit: { why: 'conflicts', tip: 't' } } },
    'follow up: sync',
  ],
  ['it must have the tip', { sight: { misfit: { why: 'behind', tip: 't' } } }, 'follow up: sync'],
  ['a green draft', { sight: { draft: true } }, 'markReady'],
  [
    'a draft with a doubt',
    { sight: { draft: true }, checked: { doubts: ['Weak'] } },
    'stays a draft',
  ],
  [
    'a person made it a draft again',
    { sight: { draft: true }, handled: [KEYS.ready] },
    'until a person',
  ],
  [
    'a draft, with no right to it',
    { sight: { draft: true }, allow: ['push', 'merge'] },
    'until a person',
  ],
  ['a run is at work', { sight: { runs: [{ id: 'f1', state: 'open' }] } }, 'f1 is at work'],
  ['a run has ended', { sight: { runs: [{ id: 'f1', state: 'done' }] } }, 'join'],
  [
    'the follow-ups are used up',
    { sight: red, state: spent(0), terms: { followUps: 1 } },
    'limit: It has had 1 follow-up',
  ],
  ['the money is', { sight: red, state: spent(10) }, 'limit: Its follow-ups have cost $10.00'],
  [
    'the tokens are',
    { sight: red, state: spent(0, 9), terms: { budgetTokens: 9 } },
    'limit: Its follow-ups have used 9',
  ],
  ['all is used up, and nothing is due', { state: spent(99) }, 'merge'],
  ['a run has failed', { state: { trouble: 'It failed.' } }, 'trouble: It failed.'],
])('%s', (_, one, expected) => {
  const move = told(nextMove(...given(one)));
  // A bare word is a kind of move, which a text must not pass for.
  expect(move).toMatch(/^\w+$/.test(expected) ? new RegExp(`^${expected}$`) : expected);
});

test('an approval and a green CI do not count once the target branch has changed', () => {
  const [, first, mandate] = given();
  let state = newWatchState();
  /** The first move that is more than bookkeeping. Quintet's own checks always pass. */
  function settled(change: Partial<PullSnapshot>): string {
    const sight = { ...first, ...change };
    for (;;) {
      const move = nextMove(state, sight, mandate);
      if (move.kind === 'check') state = { ...state, checked: { ...SOUND, onto: sight.onto } };
      else if ('keys' in move) state = withHandled(state, move.keys);
      else return told(move);
    }
  }
  const jobs = [job('ci', 'passed', { id: 'again' })];
  const reviews = [...first.reviews, review('approved', { id: 2 })];

  expect(settled({})).toBe('merge');
  expect(settled({ onto: 'release' })).toBe(
    'rest: Its target is now release, so it waits for ci to run again.',
  );
  expect(settled({ onto: 'release', jobs })).toContain('It waits for an approval');
  expect(settled({ onto: 'release', jobs, reviews })).toBe('merge');
  expect(settled({ onto: 'main', jobs, reviews })).toContain('Its target is now main');
  expect(
    settled({ onto: 'release', jobs: [job('ci', 'passed', { id: 'third' })], reviews }),
  ).toMatch(/^rest/);
});

test('a refused merge is tried again, ever more rarely', () => {
  const [first, sight, mandate] = given();
  const refused = (state: WatchState) =>
    afterRefusal(state, { head: 'head', text: 'Two approvals.' }, { pollMs: 1000, now: 0 });
  const at = (state: WatchState, now: number) => told(nextMove(state, { ...sight, now }, mandate));
  expect([1999, 2000].map((now) => at(refused(first), now))).toEqual([
    'rest: Two approvals.',
    'merge',
  ]);
  expect(at(refused(refused(first)), 3999)).toBe('rest: Two approvals.');
});

test('a refused token opens one gate, whichever calls it has failed', () => {
  const [ready, sight, mandate] = given();
  const blind = (state: WatchState, text: string) =>
    afterRest(state, { onto: 'main', text, question: { about: 'blind', text } }, 0);
  const asked = blind({ ...ready, trouble: 'Quintet could not start a run. 401' }, '401 on a read');

  expect(blind(asked, '401 on another').gate).toBe(asked.gate);
  expect(told(nextMove(afterYes(asked), sight, mandate))).toBe('merge');
  const withFailedRun = afterYes({ ...asked, started: { id: 'f1' } });
  expect(told(nextMove(withFailedRun, sight, mandate))).toMatch(/^trouble/);
});

test('a gate gets one reminder, counted from when it opened', () => {
  const rest = { onto: 'main', text: '', question: { about: 'limit', text: 'Used up.' } } as const;
  const asked = afterRest(afterRest(newWatchState(), rest, 100), { ...rest, text: 'Down' }, 120);
  const due = dueReminder(asked, 50, 150);
  expect([dueReminder(asked, 50, 149), dueReminder(asked, null, 150), due?.kind]).toEqual([
    undefined,
    undefined,
    'remind',
  ]);
  expect(dueReminder(withHandled(asked, due!.keys), 50, 999)).toBeUndefined();
  expect(dueReminder(afterYes(asked), 50, 999)).toBeUndefined();
});

const anyReview = fc
  .record({
    id: fc.nat(20),
    author: fc.constantFrom('ann', 'bo', 'stranger', 'lint[bot]', 'other[bot]'),
    verdict: fc.constantFrom('approved', 'approved', 'changes', 'commented', 'dismissed'),
    commit: fc.constantFrom('head', 'head', 'old'),
    body: fc.constantFrom('', '', 'Do it'),
  })
  .map((each) => review(each.verdict, { ...each, byBot: each.author.endsWith(']') }));
const ACCESS = new Map(
  Object.entries({ ann: true, bo: true, 'other[bot]': true, stranger: false, cy: null }),
);
const trusted = (reviews: Review[]) => trustedReviews(reviews, ACCESS, ['Lint[bot]']);

test('only writers and named bots are heard, and a named account is never a person', () => {
  fc.assert(
    fc.property(fc.array(anyReview), (reviews) => {
      const heard = reviews.filter(({ author }) => ['ann', 'bo', 'lint[bot]'].includes(author));
      expect(trusted(reviews)).toEqual(heard);
    }),
  );
  expect(trustedReviews([review('approved')], ACCESS, ['ann'])).toMatchObject([{ byBot: true }]);
});

test('someone whose access the forge hides can hold the merge up, but gives no work and no approval', () => {
  const byThem = { author: 'cy', body: 'Do it', comments: [comment(1, 1)] };
  const after = (...reviews: Review[]) =>
    told(nextMove(...given({ sight: { reviews: trusted(reviews) } })));
  expect(after(review('approved'), review('changes', byThem))).toContain('cy to review again');
  expect(after(review('approved', byThem))).toContain('an approval');
});

test('whatever it sees, it merges only a checked, green and approved head', () => {
  const often = <T>(usual: T, ...others: T[]) =>
    fc.constantFrom(usual, usual, usual, usual, ...others);
  const anyCase = fc.record({
    sight: fc.record({
      draft: often(false, true),
      jobs: fc.array(
        often<Job['state']>('passed', 'failed', 'pending').map((state) => job('ci', state)),
        { maxLength: 2 },
      ),
      baseJobs: often<Job[]>([], red.jobs),
      reviews: fc.array(anyReview, { maxLength: 3 }).map(trusted),
    }),
    checked: fc.record({
      commit: often('head', 'old'),
      failed: often(false, true),
      doubts: often<string[]>([], ['Weak']),
    }),
    allow: often(ALL, ['push', 'pr']),
  });
  let merges = 0;
  fc.assert(
    fc.property(anyCase, ({ sight, checked, allow }) => {
      if (nextMove(...given({ sight, checked, allow })).kind !== 'merge') return;
      merges++;
      expect([checked, sight.draft, allow]).toEqual([
        { commit: 'head', failed: false, doubts: [] },
        false,
        ALL,
      ]);
      expect(new Set(sight.jobs.map(({ state }) => state))).toEqual(new Set(['passed']));
      const last = ['ann', 'bo', 'lint[bot]'].map((name) =>
        sight.reviews.findLast(({ author, verdict }) => author === name && verdict !== 'commented'),
      );
      expect(last.map((each) => each?.verdict)).not.toContain('changes');
      expect(last.slice(0, 2)).toContainEqual(
        expect.objectContaining({ verdict: 'approved', commit: 'head' }),
      );
    }),
    { numRuns: 2000 },
  );
  expect(merges).toBeGreaterThan(20);
});

test('a CI that never goes green stops at a gate, and each yes allows the same again', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 8 }),
      fc.integer({ min: 0, max: 12 }),
      (followUps, costUsd) => {
        const [first, sight, mandate] = given({ sight: red, terms: { followUps } });
        let [state, started] = [first, 0];
        const most = Math.min(followUps, Math.ceil(TERMS.budgetUsd / costUsd));
        for (const yeses of [1, 2]) {
          let move: Move;
          while (
            (move = nextMove(state, { ...sight, head: `h${started}` }, mandate)).kind === 'followUp'
          ) {
            const id = `f${++started}`;
            const usage = { costUsd, inputTokens: 0, outputTokens: 0 };
            state = afterRun(afterStart(state, id, move.work), { id, shortfall: null, usage });
            state = { ...state, owed: undefined };
          }
          if (move.kind === 'rest') state = afterRest(afterRest(state, move.rest, 0), move.rest, 0);
          expect([started, state.gate?.id]).toEqual([most * yeses, `watch-${yeses}`]);
          state = afterYes(state);
        }
      },
    ),
  );
});

describe('a run that has ended', () => {
  const work = { kind: 'ci' as const, head: 'head', jobs: ['ci'], keys: ['key'] };
  const started = afterStart(newWatchState(), 'f1', work);
  const report = {
    id: 'f1',
    shortfall: null,
    usage: { costUsd: 2, inputTokens: 1, outputTokens: 1 },
  };

  test('with nothing to show leaves its work due, and may still be resumed', () => {
    const failed = afterRun(started, { ...report, shortfall: 'It failed.' });
    expect(failed).toMatchObject({ trouble: 'It failed.', handled: [] });
    expect(afterRun(failed, report)).toMatchObject({
      trouble: undefined,
      handled: ['key'],
      owed: { run: 'f1' },
      spent: { f1: { usd: 2, tokens: 2 } },
    });
  });

  test('and is retried gets no more budget by that', () => {
    const question = { about: 'trouble', text: 'It failed.' } as const;
    const failed = afterRun(started, { ...report, shortfall: 'It failed.' });
    const asked = afterRest(failed, { onto: 'main', text: '', question }, 0);
    expect(afterYes(asked)).toMatchObject({ trouble: undefined, forgiven: started.forgiven });
  });

  test("keeps a tester's doubt through a later check that cannot find it", () => {
    const doubted = afterRun(started, { ...report, lastingDoubts: ['Red'] });
    expect(afterRun(doubted, { ...report, id: 'v1', checked: SOUND }).checked?.doubts).toEqual([
      'Red',
    ]);
    const later = { state: { lastingDoubts: ['Red'] }, checked: { run: 'v1' } };
    expect(nextMove(...given(later))).toMatchObject({ kind: 'describe', lastingDoubts: ['Red'] });
  });
});

test("a thread is one ask however many comments it has, and Quintet's own ask nothing", () => {
  const reviews = [
    review('changes', { body: 'No', comments: [comment(1, 1), comment(2, 2)] }),
    review('commented', { id: 2, comments: [comment(3, 1, MARK), comment(4, 2)] }),
    review('dismissed', { id: 3, body: 'Spam', comments: [comment(5, 5)] }),
    review('commented', { id: 4, body: 'Of an older head', commit: 'old', author: 'bo' }),
  ];
  const keysLeft = (handled: string[]) =>
    openAsks(reviews, (key) => handled.includes(key)).map(({ keys }) => keys.join());
  expect(keysLeft([])).toEqual(['r1', 'r4', 'c1', 'c2,c4']);
  expect(keysLeft(settledBefore('head', reviews))).toEqual(['r1', 'c2,c4']);
});

test('watchers whose every poll counts still leave a part of the hourly limit', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 100 }),
      fc.integer({ min: 1, max: 8 }),
      fc.integer({ min: 1000, max: 120_000 }),
      (watchers, cost, pollMs) => {
        const allowance = { limit: 5000, remaining: 5000, resetAt: 3_600_000 };
        for (let now = 0; now < allowance.resetAt;) {
          allowance.remaining -= watchers * cost;
          now += pauseBeforePoll(pollMs, allowance, now);
        }
        expect(allowance.remaining).toBeGreaterThan(0);
      },
    ),
  );
  expect(pauseBeforePoll(60_000, { limit: 5000, remaining: 4000, resetAt: 1_800_000 }, 0)).toBe(
    60_000,
  );
});
