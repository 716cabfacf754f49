import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { gitIn } from '../../src/git/git.js';
import { placeFinder } from '../../src/git/history/line-moves.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchEnv } from '../support/scratch.js';

const LINES = Array.from({ length: 12 }, (_, index) => `line ${index + 1}`);
const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

test('a line that stays is found wherever it has gone, and any other is said to have changed', async () => {
  const edit = fc.constantFrom('keep', 'keep', 'drop', 'rewrite', 'add above');
  const files = fc
    .sample(fc.array(edit, { minLength: LINES.length, maxLength: LINES.length }), 25)
    .map((edits) =>
      LINES.flatMap(
        (line, at) =>
          ({
            keep: [line],
            drop: [],
            rewrite: [`not ${line}`],
            'add above': [`a${at}`, `b${at}`, line],
          })[edits[at]!],
      ),
    );
  const repo = makeRepo(Object.fromEntries(files.map((_, index) => [index, textOf(LINES)])));
  const to = commitFiles(
    repo,
    Object.fromEntries(files.map((lines, index) => [index, textOf(lines)])),
  );
  const find = placeFinder(gitIn(repo, { env: scratchEnv() }), to);

  for (const [index, after] of files.entries()) {
    for (const [at, text] of LINES.entries()) {
      const { line, changed } = await find('HEAD~', { path: String(index), line: at + 1 });
      expect(changed ? -1 : line! - 1).toBe(after.indexOf(text));
      expect(line).toBeLessThanOrEqual(Math.max(after.length, 1));
    }
  }
});

test('a line follows its file to a new name, and a deleted file has none', async () => {
  const repo = makeRepo({ 'old [1].txt': textOf(LINES), 'gone.txt': 'gone\n' });
  git(repo, 'rm', 'gone.txt', ':(literal)old [1].txt');
  const to = commitFiles(repo, { 'new/näme.txt': textOf(['first', ...LINES]) });
  const find = placeFinder(gitIn(repo, { env: scratchEnv() }), to);
  expect(await find('HEAD~', { path: 'old [1].txt', line: 3 })).toEqual({
    path: 'new/näme.txt',
    line: 4,
  });
  expect(await find('HEAD~', { path: 'gone.txt', line: 1 })).toEqual({
    path: 'gone.txt',
    changed: true,
  });
});
