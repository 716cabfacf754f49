import { expect, test } from '@jest/globals';
import { portsCommits } from '../../src/roles/porting.js';

test.each([
  ['Port commits 63eed4aa and 1a2b3c4 from upstream', true],
  ['Please port 63eed4aa to this branch', true],
  ['Backport the fix for empty passwords', true],
  ['Cherry-pick the parser changes', true],
  ['Make the port configurable, as in commit 63eed4aa', false],
  ['Listen on port 8080 (see PR 12)', false],
  ['Add a --port option, and commit the docs', false],
  ['Support imports in the report; it was defaced by commit 1', false],
  ['Port the parser to TypeScript', false],
])('%s: advice on porting is %s', (task, ports) => {
  expect(portsCommits(task)).toBe(ports);
});
