// Reading attachments, and the files that a task names.
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type AttachmentSource, readAttachments } from '../../src/request/attachments/attach.js';
import { checkModelRequest } from '../../src/request/model-request.js';
import { makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { png, saved, specFor } from './support.js';

const text = Buffer.from('words');
const pasted = (name: string, bytes: Buffer = text) => ({ name, bytes });

test.each([
  ['shot.PNG', png(), 'shot.PNG', 'image/png'],
  ['pasted', png(), 'pasted.png', 'image/png'],
  ['really-png.jpg', png(), 'really-png.jpg.png', 'image/png'],
  ['photo.jpg', Buffer.from('ffd8ffe0', 'hex'), 'photo.jpg', 'image/jpeg'],
  ['login-page.png', Buffer.from('<html>'), 'login-page.png', 'text/plain'],
  ['../../a.ts', text, 'a.ts', 'text/plain'],
  ['data.csv', text, 'data.csv', 'text/csv'],
  ['..', Buffer.from([0, 1]), 'attachment', 'application/octet-stream'],
])('%s is read by its content', async (given, content, name, mediaType) => {
  expect(await readAttachments([pasted(given, content)])).toEqual([{ name, mediaType, content }]);
});

test('any names become distinct names of files in one folder', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: 'binary' }), { maxLength: 6 }), async (given) => {
      const read = await readAttachments([...given, ...given].map((name) => pasted(name)));
      const names = read.map(({ name }) => name);
      expect(new Set(names).size).toBe(2 * given.length);
      for (const name of names) expect(path.dirname(path.join('/a/b', name))).toBe('/a/b');
    }),
  ));

const large = Buffer.alloc(20_000_000);

test.each<[string, () => AttachmentSource[], RegExp]>([
  ['a missing file', () => ['nowhere.png'], /nowhere.png: it does not exist/],
  ['a folder', () => [scratchDir()], /it is a folder/],
  ['an empty file', () => [saved('a.log', '')], /a.log is empty/],
  ['a file with no end', () => ['/dev/zero'], /over 25000000 bytes/],
  ['too many bytes', () => [pasted('a', Buffer.alloc(25_000_001))], /over 25000000 bytes/],
  ['too much in all', () => ['a', 'b', 'c'].map((name) => pasted(name, large)), /together/],
  ['too many', () => Array.from({ length: 21 }, (_, n) => `${n}.png`), /20 attachments/],
])('%s is refused', async (_name, sources, message) => {
  await expect(readAttachments(sources())).rejects.toThrow(message);
});

test("a model may attach images and the repository's files, and nothing else", async () => {
  const repo = makeRepo();
  const [image, key] = [saved('shot.png', png()), saved('key.png', 'secret')];
  symlinkSync(key, path.join(repo, 'link'));
  const check = (...attach: string[]) =>
    checkModelRequest({ task: 't', repo, attach }, scratchEnv());

  expect((await check(image, 'README.md')).attach).toEqual([image, path.join(repo, 'README.md')]);
  for (const file of [key, 'link']) await expect(check(file)).rejects.toThrow(/only the person/);
  await expect(check('-')).rejects.toThrow(/is not a file/);
});

describe('a file that the task names', () => {
  const repo = makeRepo({ '.gitignore': '*.log\n.env\n', 'img/logo.png': 'x', 'src/a.js': '' });
  writeFiles(repo, { 'crash.log': 'x', '.env': 'x', 'src/draft.js': 'x' });
  const outside = saved('My shot.png', png());
  const notices = async (task: string, more = {}) =>
    (await specFor(repo, { task, ...more }, { copy: ['.env'] })).notices.filter((notice) =>
      notice.startsWith('The task names'),
    );

  test.each([
    ['See crash.log.', /crash.log, which git ignores.*--attach .*crash.log/],
    ['Finish @src/draft.js:12, please', /src\/draft.js, which the run's base lacks.*--dirty/],
    [`Like "${outside}"`, /My shot.png, which is outside the repository.*--attach '/],
    [`Like ${outside.replaceAll(' ', '\\ ')}`, /My shot.png, which is outside/],
    ['As in mockup.png', /mockup.png, which is not in the checkout/],
  ])('%s gets a notice', async (task, notice) => {
    expect(await notices(task)).toEqual([expect.stringMatching(notice)]);
  });

  test('gets none if the run has it, or is to make it', async () => {
    const task =
      'Add new.js, e.g. as src/a.js, with logo.png, .env, crash.log and http://a.b/c.png';
    expect(await notices(task, { attach: [path.join(repo, 'crash.log')] })).toEqual([]);
  });
});
