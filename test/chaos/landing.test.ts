// Each of the crash test's checks of a landing can fail.
import { expect, test } from '@jest/globals';
import { verdictsOnLanding } from '../../chaos/landing/promises.js';

const main = {
  commits: ['mine'],
  merges: [],
  messageLines: ['Of a', 'Of a-f1'],
  fileLines: ['a', 'a-f1'],
};
const sound = {
  runs: [{ id: 'a', delivery: { state: 'landed' } }],
  main,
  positions: [
    { branch: 'main', commit: 'mine', tree: 'unchecked' },
    { branch: 'main', commit: 'landed', tree: 'green' },
  ],
  checkedTrees: ['green'],
  user: { commits: ['mine'], before: 'M todo.md', after: 'M todo.md' },
  strays: [],
};

test.each([
  [{}, []],
  [{ runs: [{ id: 'a', delivery: { state: 'waiting' } }] }, ['Every run lands']],
  [{ main: { ...main, fileLines: ['a'] } }, ['No commit is lost or doubled']],
  [
    { main: { ...main, messageLines: ['Of a', 'Of a', 'Of a-f1'] } },
    ['No commit is lost or doubled'],
  ],
  [{ main: { ...main, commits: [] } }, ['No commit is lost or doubled']],
  [{ checkedTrees: [] }, ['No branch is at an unchecked tree']],
  [{ main: { ...main, merges: ['merge'] } }, ['History is linear, with no marker']],
  [{ user: { ...sound.user, after: '' } }, ["The person's edits survive"]],
  [{ strays: [{ command: 'git' }] }, ['Nothing is left running']],
])('evidence %# breaks only what it should', (change, broken) => {
  const verdicts = verdictsOnLanding({ ...sound, ...change }).filter(
    ({ breaches }) => breaches.length > 0,
  );
  expect(verdicts.map(({ promise }) => promise)).toEqual(broken);
});
