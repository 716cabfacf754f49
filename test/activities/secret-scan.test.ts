// A candidate is scanned for secrets once, whichever activities ask.
import { expect, test } from '@jest/globals';
import { secretsOfCandidate } from '../../src/activities/judging/secrets.js';
import { Repository } from '../../src/git/repository.js';
import { readChange } from '../../src/proof/diff/change.js';
import { FoundSecrets, HIDDEN } from '../../src/store/found-secrets.js';
import { Home } from '../../src/store/home.js';
import { specFor } from '../starting/support.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';

const TOKEN = `ghp_${'aB3dE6'.repeat(6)}`;

test('a later activity gets the same secrets without a scan, until the tree or the base changes', async () => {
  const dir = makeRepo();
  const { spec } = await specFor(dir, {});
  const [home, repo] = [new Home(scratchDir()), new Repository(spec.repo, scratchEnv())];
  const treeWith = (text: string) =>
    git(dir, 'rev-parse', `${commitFiles(dir, { 'a.js': text })}^{tree}`);
  const [clean, leaky] = [treeWith('\n'), treeWith(`token = '${TOKEN}'\n`)];
  let scans = 0;
  async function ask(tree: string, base = spec.base) {
    const secrets = new FoundSecrets(home, spec.id);
    const found = await secretsOfCandidate({ spec: { ...spec, base }, repo, secrets }, tree, () => {
      scans++;
      return readChange(repo, base.tree, tree);
    });
    return [found.length, secrets.hide(TOKEN), scans];
  }

  expect(await ask(clean)).toEqual([0, TOKEN, 1]);
  expect(await ask(leaky)).toEqual([1, HIDDEN, 2]);
  expect(await ask(leaky)).toEqual([1, HIDDEN, 2]);
  expect(await ask(leaky, { ...spec.base, tree: leaky })).toEqual([0, HIDDEN, 3]);
});
