import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { InputError } from '../../src/domain/errors.js';
import { MAX_PROPOSALS, Memory, type MemoryScope, type Proposal } from '../../src/memory/memory.js';
import { rank } from '../../src/memory/rank.js';
import { Home } from '../../src/store/home.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const SHOP = '/code/my shop/.git';
const BLOG = '/code/blog/.git';

function newMemory() {
  const home = new Home(path.join(scratchDir(), 'home'));
  const memory = new Memory(home);
  const propose = (text: string, rest: Partial<Proposal> = {}) =>
    memory.propose({
      text,
      quote: 'I said so',
      scope: 'project',
      repo: SHOP,
      runId: 'run-1',
      role: 'reviewer',
      ...rest,
    });
  return { home, memory, propose };
}

test("a person's own words are saved at once, and only once", () => {
  const { memory, propose } = newMemory();
  const proposed = propose('Use tabs')!;
  expect(memory.add('use tabs.', { repo: SHOP })).toMatchObject({
    id: proposed.id,
    state: 'saved',
  });
  expect(memory.add(' Be brief ')).toMatchObject({ scope: 'user', text: 'Be brief' });
  memory.add('Be brief', { scope: 'user', repo: SHOP });
  memory.forget(memory.add('No emoji', { repo: BLOG }).id);
  expect(memory.add('No emoji', { repo: BLOG })).toMatchObject({ scope: 'project', repo: BLOG });
  expect(memory.relevant(SHOP, '').toSorted()).toEqual(['Be brief', 'Use tabs']);
  expect(memory.list()).toHaveLength(3);
  expect(() => memory.add('Mine', { scope: 'project' })).toThrow('inside the repository');
});

test('reading an empty memory makes nothing', () => {
  const { home, memory } = newMemory();
  expect([memory.list(), memory.relevant(SHOP, 'tabs')]).toEqual([[], []]);
  expect(existsSync(home.root)).toBe(false);
});

test('a proposal waits, once, and reaches no prompt until it is saved', () => {
  const { home, memory, propose } = newMemory();
  const proposal = propose('Use tabs.')!;
  expect(proposal).toMatchObject({ state: 'proposed', quote: 'I said so', runId: 'run-1' });
  expect(proposal.id).toMatch(/^[0-9a-f]{6}$/);
  expect(propose(' use  TABS', { runId: 'run-2', scope: 'user' })).toEqual(proposal);
  expect(memory.list(SHOP)).toEqual([proposal]);
  expect(memory.relevant(SHOP, 'tabs')).toEqual([]);

  const saved = memory.save(proposal.id.toUpperCase());
  expect(saved).toMatchObject({ id: proposal.id, state: 'saved', scope: 'project', repo: SHOP });
  expect(path.relative(home.root, saved.file!)).toMatch(/^memory\/projects\/my-shop-\w+\/\w+\.md$/);
  expect(readFileSync(saved.file!, 'utf8')).toBe('Use tabs.\n');
  expect(memory.save(proposal.id)).toEqual(saved);
  expect(memory.list()).toEqual([saved]);
  expect(memory.relevant(SHOP, 'tabs')).toEqual(['Use tabs.']);
});

test.each<[string, (memory: Memory, id: string) => unknown]>([
  ['saved', (memory, id) => memory.save(id)],
  ['saved for the user', (memory, id) => memory.save(id, { scope: 'user' })],
  ['skipped', (memory, id) => memory.skip(id)],
  ['forgotten', (memory, id) => memory.forget(memory.save(id).id)],
  ['reworded and saved', (memory, id) => memory.save(memory.edit(id, 'Indent well').id)],
  ['saved, then deleted by hand', (memory, id) => rmSync(memory.save(id).file!)],
])('what was %s is not proposed again', (_, decide) => {
  const { memory, propose } = newMemory();
  decide(memory, propose('Use tabs')!.id);
  expect(propose('Use tabs')).toBeUndefined();
  expect(memory.list().filter(({ state }) => state === 'proposed')).toEqual([]);
});

test("a project's entries and decisions are its own; the user's are everywhere", () => {
  const { memory, propose } = newMemory();
  memory.save(propose('Use tabs')!.id);
  memory.skip(propose('No semicolons')!.id);
  const { id } = memory.save(propose('Be brief')!.id, { scope: 'user' });
  expect(memory.relevant(BLOG, '')).toEqual(['Be brief']);
  expect(memory.relevant(SHOP, '')).toEqual(['Use tabs', 'Be brief']);
  expect(propose('Be brief', { repo: BLOG })).toBeUndefined();
  expect(propose('No semicolons', { repo: BLOG })).toBeDefined();
  expect(memory.list(SHOP).map(({ text }) => text)).toEqual(['Use tabs', 'Be brief']);

  expect(() => memory.save(id, { scope: 'project' })).toThrow('inside the repository');
  memory.save(id, { scope: 'project', repo: BLOG });
  expect(memory.relevant(SHOP, '')).toEqual(['Use tabs']);
});

test('editing leaves a proposal waiting, and rewrites a saved file', () => {
  const { memory, propose } = newMemory();
  const { id } = propose('Use tabs')!;
  memory.edit(id, 'Use spaces');
  expect(memory.list()).toMatchObject([{ id, state: 'proposed', text: 'Use spaces' }]);
  const { file } = memory.save(id);
  memory.edit(id, 'Use two spaces');
  expect(readFileSync(file!, 'utf8')).toBe('Use two spaces\n');
  memory.forget(id);
  expect([existsSync(file!), memory.list()]).toEqual([false, []]);
});

test('a save that was interrupted shows one entry, and forgetting removes both halves', () => {
  const { memory, propose } = newMemory();
  const { id } = propose('Use tabs')!;
  writeFiles(memory.folder('project', SHOP), { [`${id}.md`]: 'Use tabs' });
  expect(memory.list()).toMatchObject([{ id, state: 'saved' }]);
  memory.forget(id);
  expect(memory.list()).toEqual([]);
});

describe('files written by hand', () => {
  test('are entries, however they were saved', () => {
    const { memory, propose } = newMemory();
    writeFiles(memory.folder('user'), {
      'my style.MD': '\uFEFF# Style\r\n\r\nBe brief\r\n',
      'empty.md': '\n',
      '.hidden.md': 'No',
      'notes.txt': 'No',
      'folder.md/inner': 'No',
    });
    writeFiles(memory.folder('project', SHOP), { 'my style.MD': 'Use tabs' });
    const [project, user, ...rest] = memory.list();
    expect([project, user, rest]).toMatchObject([
      { text: 'Use tabs', repo: SHOP },
      { text: '# Style\n\nBe brief' },
      [],
    ]);
    expect(propose('Use tabs')).toBeUndefined();

    writeFileSync(user!.file!, 'x'.repeat(5000));
    memory.forget(project!.id);
    expect(memory.list()).toMatchObject([
      { id: user!.id, text: `${'x'.repeat(2000)}… [cut at 2000 characters]` },
    ]);
  });

  test('that share an id are named instead of guessed at', () => {
    const { memory, propose } = newMemory();
    const { id, file } = memory.save(propose('Use tabs')!.id);
    cpSync(file!, path.join(memory.folder('project', BLOG), `${id}.md`));
    expect(() => memory.forget(id)).toThrow(/blog.* and .*shop.* have one id/);
  });
});

test('bad input from a person is an InputError that changes nothing', () => {
  const { memory, propose } = newMemory();
  const saved = memory.save(propose('Use tabs')!.id);
  for (const attempt of [
    () => memory.save('nope'),
    () => memory.skip('../user'),
    () => memory.forget(''),
    () => memory.edit('nope', 'text'),
    () => memory.edit(saved.id, ' '),
    () => memory.edit(saved.id, 'x'.repeat(2001)),
    () => memory.skip(saved.id),
    () => memory.save(saved.id, { scope: 'team' as MemoryScope }),
  ]) {
    expect(attempt).toThrow(InputError);
  }
  expect(memory.list()).toEqual([saved]);
});

test('a proposal past a limit is declined without an error', () => {
  const { memory, propose } = newMemory();
  expect([propose(' '), propose('x'.repeat(2001))]).toEqual([undefined, undefined]);
  for (let count = 0; count <= MAX_PROPOSALS; count++) propose(`Rule ${count}`);
  expect(memory.list()).toHaveLength(MAX_PROPOSALS);
});

describe('ranking', () => {
  test.each([
    ['Add a migration to the billing tables', 'Migrations must be reversible'],
    ['Fix parseInvoice()', 'An invoice is never deleted'],
    ['ログイン画面のパスワード検証を直す', 'パスワードはログに出さないこと'],
    ['修改数据库索引', '不要在高峰期修改数据库'],
    ['ＡＰＩの応答を変える', '公開APIは壊さない'],
  ])('puts the entry for %j first among the ten', (query, best) => {
    const { memory } = newMemory();
    const others = Array.from({ length: 15 }, (_, n) => [
      `${n}.md`,
      `Keep to the rule ${n}、簡潔に書く`,
    ]);
    writeFiles(memory.folder('project', SHOP), Object.fromEntries(others));
    writeFiles(memory.folder('user'), { 'best.md': best });
    const found = memory.relevant(SHOP, query);
    expect([found.length, found[0]]).toEqual([10, best]);
  });

  test('reads a 1 MB task to its end', () => {
    const query = `${Array.from({ length: 150_000 }, (_, n) => `w${n}`).join(' ')} tabs`;
    expect(rank(['Be brief', 'Use tabs'], query)).toEqual(['Use tabs', 'Be brief']);
  });

  test('only reorders', () => {
    const text = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.constant('constructor'));
    fc.assert(
      fc.property(fc.uniqueArray(text), text, (texts, query) => {
        expect(rank(texts, query).toSorted()).toEqual(texts.toSorted());
      }),
    );
  });
});
