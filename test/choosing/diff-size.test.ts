import path from 'node:path';
import { expect, test } from '@jest/globals';
import { Repository } from '../../src/git/repository.js';
import { diffSize } from '../../src/proof/attempts/diff-size.js';
import { readChange } from '../../src/proof/diff/change.js';
import { Subject } from '../../src/proof/subject.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchEnv } from '../support/scratch.js';

test('a rewritten line counts once, and tests, docs, comments and lockfiles do not count', async () => {
  const root = makeRepo({ 'a.js': 'one();\ntwo();\n', 'b.rs': 'fn a() {}\n' });
  commitFiles(root, {
    'a.js': 'one();\n\n// Why.\nthree();\n',
    'b.rs': 'fn a() {}\nfn b() {}\n#[cfg(test)]\nmod tests {\n    fn c() {}\n}\n',
    'a.test.js': 'check();\n',
    'README.md': 'More.\n',
    'package-lock.json': '{}\n',
  });
  const place = { root, gitDir: path.join(root, '.git'), startDir: '.' };
  const repo = new Repository(place, scratchEnv());
  const at = (name: string) => ({ commit: name, tree: git(root, 'rev-parse', `${name}:`) });
  const ends = { base: at('HEAD^'), candidate: at('HEAD') };
  const changes = await readChange(repo, ends.base.tree, ends.candidate.tree);
  const size = await diffSize(new Subject(repo.git, ends, changes, new Set()));
  expect(size).toMatchObject({ files: 5, sourceLines: 2 });
});
