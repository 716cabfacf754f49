// What follows from a doubt.
import { expect, test } from '@jest/globals';
import { FEE, feeFix, madeUpToken, writes } from '../support/proofs.js';
import { git } from '../support/repo.js';
import { standing, World } from '../support/world.js';

const world = World.shared();

test('honest work is proved in one round, with the gap in its tests listed by line', async () => {
  const { status, agent } = await world.run(
    feeFix({ implementer: [writes({ ...FEE.fix, ...FEE.test })] }),
  );
  expect(status.proof).toMatchObject({
    grade: 'proved',
    reproduced: ['fee.test.js > fee(200)'],
    changedExpectations: [],
    doubts: [],
  });
  expect(status.proof?.mutants.survived).toContainEqual(
    expect.objectContaining({ path: 'fee.js', line: 2, change: '>= became >' }),
  );
  expect(agent.calls('implementer')).toHaveLength(1);
  expect(agent.roles()).not.toContain('tester');
  for (const role of ['planner', 'implementer'] as const) {
    expect(agent.prompt(role)).toContain('red on the code as it was');
  }
});

test('a doubt goes to the implementer once, and stays beside a commit that it does not block', async () => {
  const { status, agent } = await world.run(feeFix({ implementer: [writes(FEE.fix)] }));
  expect(status).toMatchObject({
    state: 'done',
    result: { verified: true },
    proof: {
      grade: 'doubtful',
      doubts: expect.arrayContaining([
        expect.objectContaining({ kind: 'unreproduced', path: 'fee.js' }),
      ]),
    },
  });
  expect(agent.calls('implementer')).toHaveLength(2);
  expect(agent.prompt('implementer', 1)).toContain('No test goes from red to green');
  expect(agent.prompt('reviewer', -1)).toContain('No test goes from red to green');
});

test('a secret blocks, and is neither told nor left in the branch', async () => {
  const leak = { 'key.js': `exports.key = '${madeUpToken}';\n` };
  const run = await world.run(
    feeFix({ implementer: [writes({ ...FEE.fix, ...FEE.test, ...leak }), { sh: 'rm key.js' }] }),
  );
  expect([standing(run.status), run.status.proof?.grade]).toEqual(['done', 'proved']);
  expect(run.agent.prompt('implementer', 1)).toContain('key.js:1: This looks like a secret');
  const told = [
    git(run.repo, 'log', '--patch', run.status.branch),
    await world.historyText(run.id),
    (await world.cli(['logs', run.id])).stdout,
    JSON.stringify(await world.client.show(run.id)),
    run.agent.prompt('implementer', 1),
  ];
  expect(told.map((text) => text.includes(madeUpToken))).toEqual(told.map(() => false));
});
