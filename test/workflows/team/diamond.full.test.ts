import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { treeOf } from '../../../src/domain/run/status.js';
import { git } from '../../support/repo.js';
import { until } from '../../support/scratch.js';
import { subIssue, World } from '../../support/world.js';

const world = new World();
const { client } = world;

test('a diamond with a nested split, a stop condition and a conflict survives kills at random', async () => {
  const inner = ['x', 'y'].map((key) => subIssue({ key, owns: [`left/${key}`] }));
  const stopCondition = { id: 'sc-1', situation: 'Here' };
  // Every step can be repeated, because a killed turn is taken again.
  const { id, agent, repo, wait } = await world.start({
    files: { 'shared.txt': 'base\n' },
    graph: [
      { key: 'top' },
      { key: 'left', after: ['top'] },
      { key: 'right', after: ['top'], owns: [], stopConditions: ['Careful'] },
      { key: 'middle', after: ['top'], owns: ['shared.txt'] },
      { key: 'bottom', after: ['left', 'right', 'middle'] },
    ],
    script: {
      'left/planner': [{ output: { subIssues: inner } }],
      'x/implementer': [{ sh: 'mkdir -p left; cp top/file left/x' }],
      'y/implementer': [{ sh: 'mkdir -p left; cp top/file left/y' }],
      'middle/explorer': [{ holdUntil: 'right-has-started' }],
      'middle/implementer': [{ sh: 'echo middle > shared.txt' }],
      'right/implementer': [
        {
          sh: 'touch $STAGE/right-has-started; if grep -q middle shared.txt; then echo middle and right; else echo right; fi > new; mv new shared.txt',
          output: { stopCondition },
          unless: 'Cleared by',
        },
      ],
      'bottom/implementer': [{ sh: 'mkdir -p bottom; cat left/x left/y shared.txt > bottom/file' }],
    },
  });

  // Four kills, each after a seeded number of turns, in whatever step the run then is.
  let kills = 0;
  const moments = fc.sample(fc.integer({ min: 3, max: 7 }), 4);
  const killing = (async () => {
    for (const turns of moments) {
      const target = agent.calls().length + turns;
      await until(`${target} turns have started`, () => agent.calls().length >= target, 200_000);
      await world.kill('worker');
      kills += 1;
      await client.machine.up();
    }
  })();

  expect((await wait()).children.flatMap(({ gates }) => gates)).toMatchObject([{ id: 'sc-1' }]);
  await client.clear(`${id}.right`, 'sc-1', 'Go on');
  const done = await wait();
  await killing;

  expect([done.state, kills]).toEqual(['done', 4]);
  expect(git(repo, 'show', `${done.commit}:bottom/file`)).toBe(
    'round 1\nround 1\nmiddle and right',
  );
  expect(git(repo, 'diff', '--name-only', 'main', done.commit!).split('\n')).toEqual([
    'bottom/file',
    'left/x',
    'left/y',
    'shared.txt',
    'top/file',
  ]);
  expect(git(repo, 'rev-list', '--count', `main..${done.branch}`)).toBe('5');
  expect(agent.prompt('right/implementer', -1)).toMatch(/merge conflicts[^]*shared.txt/);

  const histories = await Promise.all([id, `${id}.left`].map((lead) => world.history(lead)));
  const starts = histories.flatMap(({ events }) =>
    events!.flatMap(
      (event) =>
        event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId ?? [],
    ),
  );
  expect(starts.toSorted()).toEqual(
    treeOf(done)
      .slice(1)
      .map((run) => run.id)
      .toSorted(),
  );
  expect(starts).toHaveLength(7);

  // A turn that is taken again says why: it was interrupted, or it follows a decision.
  const seats = agent
    .calls()
    .filter(
      ({ prompt, role }) =>
        !prompt.includes('Take stock first') &&
        !(role === 'implementer' && prompt.includes('Cleared by')),
    )
    .map(({ runId, role, round }) => `${runId} ${role} ${round}`);
  expect(seats).toEqual([...new Set(seats)]);
}, 400_000);
