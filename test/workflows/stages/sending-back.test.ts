// Saying no at a stop condition.
import { expect, test } from '@jest/globals';
import { git } from '../../support/repo.js';
import { standing, subIssue, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;
const NO = 'No. Do not commit this.';

test('before the commit, the work goes back with the words, and every condition is asked again', async () => {
  const { id, status, agent, repo, answer, wait } = await world.run({
    request: { stopIf: ['Careful', 'Also this'] },
  });
  expect(status.gates[0]!.choices).toEqual(['clear', 'revise', 'abort']);
  await expect(client.answer(id, 'sc-1', 'revise')).rejects.toThrow('Say what should change');

  expect(await answer('revise', NO)).toMatchObject({
    round: 2,
    gates: [{ id: 'sc-1' }, { id: 'sc-2' }],
    stopConditions: [{ cleared: null }, { cleared: null }],
  });
  expect(agent.prompt('implementer', 1)).toMatch(/Careful.*stays open.*No\. Do not commit/);

  expect(standing(await answer('abort', 'Keep the old name'))).toBe('cancelled');
  expect(git(repo, 'branch', '--list', status.branch)).toBe('');
  await client.resume(id);
  expect((await wait()).gates).toHaveLength(2);
  expect(agent.prompt('implementer', 2)).toContain('Keep the old name');

  await client.clear(id, 'sc-1', 'Fine, but rename it');
  await client.clear(id, 'sc-2', 'Fine');
  expect((await wait()).result?.unreadDecisions).toEqual([
    expect.stringMatching(/sc-1.*Fine, but rename it/),
    expect.stringContaining('sc-2'),
  ]);
});

test('an implementer that stopped gets the words, and the condition still holds the commit', async () => {
  const stopCondition = { id: 'sc-1', situation: 'The table has 40 rows' };
  const { agent, answer } = await world.run({
    request: { stopIf: ['Data would be lost'] },
    script: { implementer: [{ raw: { summary: 'Stopped.', stopCondition } }, {}] },
  });
  expect(await answer('revise', 'Leave the table')).toMatchObject({
    stage: 'commit',
    round: 1,
    gates: [{ id: 'sc-1' }],
  });
  expect(agent.prompt('implementer', 1)).toMatch(/Open\. Only a person[^]*Leave the table/);
});

test("a lead's start condition goes back to the planner, and its stop condition to a follow-up", async () => {
  const { id, agent, answer, wait } = await world.run({
    graph: [{ key: 'a', startConditions: ['The migration was run'] }],
    request: { planApproval: 'none', stopIf: ['Careful'] },
    script: { planner: [{ output: { subIssues: [subIssue({ key: 'a' })] } }] },
  });
  expect(standing(await answer('revise', 'Do without a migration'))).toBe('plan');
  expect(agent.calls().map(({ role }) => role)).toEqual(['planner']);
  expect(agent.prompt('planner')).toMatch(/The migration was run[^]*Do without a migration/);
  expect((await answer('approve')).gates).toMatchObject([{ id: 'sc-1' }]);
  expect(agent.prompt('a/implementer')).toContain('Do without a migration');

  expect((await answer('revise', NO)).gates).toMatchObject([{ id: 'sc-1' }]);
  expect(agent.prompt('follow-up-2/implementer')).toContain(NO);
  await client.clear(id, 'sc-1', 'Fine');
  expect(standing(await wait())).toBe('done');
});
