import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { RunStatus } from '../../src/domain/run/status.js';
import { parseAge } from '../../src/domain/upkeep/age.js';
import { costReport, type RepoTurn } from '../../src/domain/upkeep/cost.js';
import { isAtWork, mirrorHold, removableRefs } from '../../src/domain/upkeep/holds.js';
import { idsStartingWith, runsFor, type RunUse } from '../../src/domain/upkeep/ids.js';
import {
  type DiskItem,
  itemsToRemove,
  REMOVABLE_KINDS,
  MIN_AGE_MS,
} from '../../src/domain/upkeep/retention.js';

const DAY = 24 * 3_600_000;
const now = 100 * DAY;
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

describe('what is removed', () => {
  const item = fc.record({
    kind: fc.constantFrom(...REMOVABLE_KINDS),
    name: fc.constant(''),
    bytes: fc.nat(100),
    usedAt: fc.nat(24).map((halfDays) => now - (halfDays * DAY) / 2),
    hold: fc.constantFrom(undefined, undefined, 'unfinished' as const, 'edited' as const),
    fromEarlierRelease: fc.constantFrom(false, false, true),
  });
  const disk = fc.array(item, { maxLength: 12 }).map((items: DiskItem[]) => {
    const usedBy = items.filter(({ kind }) => kind === 'checkouts');
    return items.map((each) => (each.kind === 'mirrors' ? { ...each, usedBy } : each));
  });
  const policy = fc.record({
    now: fc.constant(now),
    olderThanMs: fc.nat(14).map((days) => days * DAY),
    recordsOlderThanMs: fc.option(fc.constantFrom(0, 7 * DAY), { nil: undefined }),
    maxBytes: fc.option(fc.nat(600), { nil: undefined }),
    byPerson: fc.boolean(),
  });

  test('is never held, young, or still used, and is all that is due', () => {
    fc.assert(
      fc.property(disk, policy, (items, rules) => {
        const { olderThanMs, recordsOlderThanMs = Infinity, maxBytes = Infinity, byPerson } = rules;
        const chosen = itemsToRemove(items, rules);
        const isOld = (each: DiskItem, age: number) => now - each.usedAt >= age;
        const isDue = (each: DiskItem) =>
          isOld(each, each.kind === 'records' ? recordsOlderThanMs : olderThanMs);
        const sizeOf = ({ kind, bytes }: DiskItem) => (kind === 'records' ? 0 : bytes);
        const mayGo = (each: DiskItem, gone: DiskItem[]) =>
          !each.hold &&
          (byPerson || !each.fromEarlierRelease) &&
          (each.usedBy ?? []).every((user) => gone.includes(user));

        expect(new Set(chosen).size).toBe(chosen.length);
        let left = sum(items.map(sizeOf));
        for (const [index, each] of chosen.entries()) {
          expect(mayGo(each, chosen.slice(0, index))).toBe(true);
          const forSize = left > maxBytes && isOld(each, MIN_AGE_MS) && sizeOf(each) > 0;
          expect(isDue(each) || forSize).toBe(true);
          left -= sizeOf(each);
        }
        const spared = items.filter((each) => !chosen.includes(each) && mayGo(each, chosen));
        expect(spared.filter(isDue)).toEqual([]);
        const couldMakeRoom = spared.filter((each) => isOld(each, MIN_AGE_MS) && sizeOf(each) > 0);
        const logs = couldMakeRoom.filter(({ kind }) => kind === 'logs');
        const logBytes = sum(logs.map(({ bytes }) => bytes));
        const logsAreNoHelp = left - logBytes > maxBytes && logBytes <= maxBytes;
        expect(left > maxBytes ? couldMakeRoom : []).toEqual(logsAreNoHelp ? logs : []);
      }),
      { numRuns: 1000 },
    );
  });

  test('for size, is the longest unused first, and logs last', () => {
    const items = (
      [
        ['logs', 9],
        ['checkouts', 3],
        ['caches', 5],
      ] as const
    ).map(([kind, days]) => ({ kind, name: kind, bytes: 10, usedAt: now - days * DAY }));
    const rules = { now, olderThanMs: 30 * DAY, maxBytes: 10, byPerson: false };
    expect(itemsToRemove(items, rules).map(({ name }) => name)).toEqual(['caches', 'checkouts']);
  });

  test.each([
    [95, ['old']],
    [101, []],
  ])('beside %d of 100 bytes that must stay, the logs that go are %j', (bytes, expected) => {
    const items: DiskItem[] = [
      { kind: 'checkouts', name: 'released', bytes, usedAt: 0, fromEarlierRelease: true },
      { kind: 'logs', name: 'old', bytes: 5, usedAt: now - 3 * DAY },
      { kind: 'logs', name: 'newer', bytes: 5, usedAt: now - 2 * DAY },
    ];
    const rules = { now, olderThanMs: 30 * DAY, maxBytes: 100, byPerson: false };
    expect(itemsToRemove(items, rules).map(({ name }) => name)).toEqual(expected);
  });

  test('has a mirror after the checkpoints in it, which could not be removed without it', () => {
    const items = (['mirrors', 'checkpoints'] as const).map((kind) => {
      return { kind, name: kind, bytes: 0, usedAt: 0, usedBy: [] };
    });
    const chosen = itemsToRemove(items, { now, olderThanMs: 0, byPerson: true });
    expect(chosen.map(({ kind }) => kind)).toEqual(['checkpoints', 'mirrors']);
  });
});

describe('what is held', () => {
  const runWith = (fields: object = {}) =>
    ({
      id: 'a',
      state: 'done',
      endedAt: 'then',
      base: 'base',
      commit: 'made',
      delivery: { state: 'landed' },
      subIssues: [],
      children: [],
      ...fields,
    }) as unknown as RunStatus;
  const refsOf = (...names: string[]) => names.map((name) => ({ name, commit: name, tree: 'T' }));

  test.each<[object, boolean]>([
    [{}, false],
    [{ delivery: { state: 'waiting' } }, false],
    [{ state: 'paused' }, true],
    [{ endedAt: undefined }, true],
    [{ delivery: { state: 'queued' } }, true],
    [{ delivery: { state: 'waiting', run: 'a-f1' } }, true],
    [{ children: [runWith({ state: 'waiting' })] }, true],
  ])('a run with %j is at work: %s', (fields, expected) => {
    expect(isAtWork(runWith(fields))).toBe(expected);
  });

  test.each<[object, string, string | undefined]>([
    [{}, 'T', undefined],
    [{}, 'another tree', 'personsWork'],
    [{ delivery: null }, 'T', 'notLanded'],
    [{ state: 'failed', commit: null }, 'T', 'onlyCopy'],
    [{ state: 'cancelled', commit: null }, 'T', 'onlyCopy'],
  ])('checkpoints of a run with %j, whose commit has %s: %s', (fields, tree, hold) => {
    const run = runWith(fields);
    const personal = ['put-back/2', 'kept/abc/stash', 'found/abc', 'later-edits', 'new-kind'];
    const all = refsOf('work', 'base', 'commit', 'task', 'attachments', 'uncommitted', ...personal);
    expect(removableRefs({ run, root: run }, all, tree)).toEqual({
      refs: refsOf('work', 'base'),
      hold,
    });
  });

  test("a dropped sub-issue's checkpoints stay, though its lead has landed", () => {
    const [a, b] = [runWith({ key: 'a' }), runWith({ key: 'b' })];
    const subIssues = [
      { key: 'a', state: 'integrated' },
      { key: 'b', state: 'dropped' },
    ];
    const root = runWith({ subIssues, children: [a, b] });
    const holds = [a, b].map((run) => removableRefs({ run, root }, refsOf('work'), 'T').hold);
    expect(holds).toEqual([undefined, 'notLanded']);
  });

  test.each([
    ['base', null, undefined],
    ['edited', null, 'onlyCopy'],
    ['base', 'review', 'onlyCopy'],
  ])('a rejected run with its work at %s and the template %s: %s', (commit, template, hold) => {
    const run = runWith({ state: 'rejected', commit: null, delivery: null, template });
    const refs = [{ name: 'work', commit, tree: 'T' }];
    expect(removableRefs({ run, root: run }, refs, undefined).hold).toBe(hold);
  });

  test('what `verify` was given stays', () => {
    const run = runWith({ commit: null });
    const { refs } = removableRefs({ run, root: run }, refsOf('work', 'base', 'trial'), undefined);
    expect(refs).toEqual(refsOf('trial'));
  });

  test.each<[object, string[], string | undefined]>([
    [{}, ['work', 'commit', 'diff-base', 'attachments'], undefined],
    [{}, ['work', 'task'], 'personsWork'],
    [{}, ['work', 'put-back/1'], 'personsWork'],
    [{ state: 'failed' }, ['work'], 'onlyCopy'],
  ])('a mirror with a run %j and its refs %j: %s', (fields, names, hold) => {
    expect(mirrorHold(runWith(fields), refsOf(...names), 'T')).toBe(hold);
  });

  test.each<[RunUse, string[]]>([
    ['cancel', ['open', 'watched']],
    ['steer', ['open']],
    ['land', []],
  ])('with no id, %s can be for %j', (use, expected) => {
    const delivery = { state: 'watching', pullRequest: 'url' };
    const runs = [
      runWith({ id: 'open', state: 'running', commit: null, delivery: null }),
      runWith({ id: 'watched-f1', first: 'watched', delivery }),
      runWith({ id: 'watched', delivery }),
      runWith({ id: 'merged', delivery: { ...delivery, state: 'merged' } }),
    ];
    expect(runsFor(use, runs).map(({ id }) => id)).toEqual(expected);
  });
});

test('every way of grouping cost adds up to the total', () => {
  const turn = fc.record<RepoTurn>({
    at: fc.nat(5 * DAY).map((time) => new Date(time).toISOString()),
    repo: fc.constantFrom('/a', '/b'),
    role: fc.constantFrom('planner', 'reviewer'),
    agent: fc.constantFrom('claude', 'codex'),
    model: fc.constantFrom(null, 'm', '__proto__'),
    inputTokens: fc.nat(99),
    outputTokens: fc.nat(99),
    costUsd: fc.option(fc.nat(99)),
  });
  fc.assert(
    fc.property(fc.array(turn), fc.nat(5 * DAY), (all, from) => {
      const report = costReport(all, { since: new Date(from).toISOString(), unfinishedTurns: 0 });
      const turns = all.filter(({ at }) => Date.parse(at) >= from);
      expect(report.costUsd ?? 0).toBe(sum(turns.map(({ costUsd }) => costUsd ?? 0)));
      expect(report.costUsd === null).toBe(
        turns.length > 0 && report.unpricedTurns === turns.length,
      );
      expect(report.complete).toBe(turns.every(({ costUsd }) => costUsd !== null));
      for (const groups of [report.byDay, report.byRepository, report.byRole, report.byModel]) {
        for (const field of ['costUsd', 'inputTokens', 'turns', 'unpricedTurns'] as const) {
          const parts = Object.values(groups).map((total) => total[field] ?? 0);
          expect(sum(parts)).toBe(report[field] ?? 0);
        }
      }
    }),
  );
});

test.each<[string, number | undefined]>([
  ['0', 0],
  ['7d', 7 * DAY],
  ['2 Weeks', 14 * DAY],
  ['1.5h', 5_400_000],
  ...['7', '', '-1d', '6M', '3 months', '1e9d', '999999y'].map((text): [string, undefined] => [
    text,
    undefined,
  ]),
])('the age "%s" is %s ms', (text, expected) => {
  expect(parseAge(text)).toBe(expected);
});

test.each([
  ['fix', ['fix']],
  ['fix-', ['fix-a1', 'fix-b2']],
  ['fix-a', ['fix-a1']],
  ['fix-a1.', ['fix-a1.api', 'fix-a1.web']],
  ['fix-a1.w', ['fix-a1.web']],
  ['a1', []],
])('"%s" can mean %j', (prefix, expected) => {
  const ids = ['fix', 'fix-a1', 'fix-a1.api', 'fix-a1.web', 'fix-a1.web.css', 'fix-b2'];
  expect(idsStartingWith(prefix, ids)).toEqual(expected);
});
