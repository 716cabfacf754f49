import { readdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { listInstalled, relocator } from '../../../../src/activities/checkouts/reuse/listing.js';
import { SetupStore, type Stored } from '../../../../src/activities/checkouts/reuse/setup-store.js';
import { Home } from '../../../../src/store/home.js';
import { scratchDir, scratchEnv, writeFiles } from '../../../support/scratch.js';

const OLD = '/my home/quintet-clean-setup';
const env = scratchEnv();
const listed = (root: string) => listInstalled(root, ['top'], [OLD], env);

async function stored(files: Record<string, string>, signal = new AbortController().signal) {
  const [home, root] = [new Home(scratchDir()), writeFiles(scratchDir(), files)];
  symlinkSync(`${OLD}/shop/top/a`, path.join(root, 'top/link'));
  const store = new SetupStore(home, 'key', signal);
  return { home, store, root, listing: await listed(root), dir: path.join(home.setups, 'key') };
}

test('texts and links that name the checkout lead to the new one, and compiled Python is left out', async () => {
  const files = { 'top/a': `#!${OLD}/python`, 'top/__pycache__/a.pyc': `\0${OLD}` };
  const { store, root, listing } = await stored(files);
  await store.add(root, listing);
  const [entry, to] = [(await store.read()) as Stored, scratchDir()];
  await store.copyOut(entry, to, ['/new $& place']);

  expect(readFileSync(`${to}/top/a`, 'utf8')).toBe('#!/new $& place/python');
  expect(readlinkSync(`${to}/top/link`)).toBe('/new $& place/shop/top/a');
  expect(readdirSync(`${to}/top/__pycache__`)).toEqual([]);
  await expect(store.copyOut(entry, scratchDir(), ['/long'.repeat(60)])).rejects.toThrow(
    'too long',
  );
});

test.each([
  ['a binary', `\0${OLD}`],
  ['a URL', `file://${encodeURI(OLD)}`],
])('%s that names the checkout is not stored', async (_, text) => {
  await expect(stored({ 'top/a': text })).rejects.toThrow("top/a is bound to its checkout's path");
});

test('storing that is cut short leaves no entry', async () => {
  const stop = new AbortController();
  const { home, store, root, listing } = await stored({ 'top/a': '', 'top/b': '' }, stop.signal);
  const adding = store.add(root, listing);
  // All that a killed worker would leave.
  expect(readdirSync(home.setups)).toEqual([expect.stringMatching(/^draft-/)]);
  stop.abort();
  await expect(adding).rejects.toThrow(/abort/);
  expect(readdirSync(home.setups)).toEqual([]);
});

test('a reader fails when its entry is removed, or another takes its place', async () => {
  const { store, root, listing, dir } = await stored({ 'top/a': 'a', 'top/b': 'bb' });
  await store.add(root, listing);
  const entry = (await store.read()) as Stored;
  renameSync(dir, `${dir}-away`);
  rmSync(`${dir}-away`, { recursive: true });
  await expect(store.copyOut(entry, scratchDir(), [])).rejects.toThrow('ENOENT');

  await store.add(root, { ...listing, files: listing.files.toReversed() });
  await expect(store.copyOut(entry, scratchDir(), [])).rejects.toThrow('just been removed');
});

test('any path is replaced as plain text', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (from, to) => {
      expect(relocator([`/${from}`], [to])(`\n/${from}\n`)).toBe(`\n${to}\n`);
    }),
  );
});
