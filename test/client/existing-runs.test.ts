// Coming back to a run: by its id, and after the server has forgotten a part of it.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { Connection } from '@temporalio/client';
import { connect } from '../mcp/support.js';
import { makeRepo } from '../support/repo.js';
import { atEnd, scratchDir, until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';

const world = World.shared();
const { client } = world;

test('an id that exists attaches, and every face says what was ignored', async () => {
  const long = `Add a file\n${'and more '.repeat(1000)}`;
  const request = { task: `${long}this`, budget: 5, stopIf: ['It breaks'], yes: false };
  const { id, repo, status } = await world.run({ request });
  const noticesOf = async (other: object) => (await client.start({ id, repo, ...other })).notices;

  expect(await noticesOf({})).toEqual([]);
  expect(await noticesOf({ ...request, base: 'main', agent: 'scripted' })).toEqual([]);
  const dir = writeFiles(scratchDir(), { same: `${long}this\n` });
  expect(await noticesOf({ file: path.join(dir, 'same') })).toEqual([]);
  for (const other of [{ task: `${long}that` }, { task: 'Add a' }, { file: `${dir}/missing` }]) {
    expect(await noticesOf(other)).toEqual([expect.stringContaining('The task was ignored')]);
  }
  const options = { repo: makeRepo(), budget: 6, yes: true, stopIf: ['Other'], issue: 7 };
  expect(await noticesOf({ ...options, panel: { template: 'debug' } })).toEqual([
    expect.stringContaining('--repo, --issue, --yes, --budget, --stop-if, the kind of team'),
  ]);

  const cli = await world.cli(['run', 'Remove it', '--id', id, '--json'], { cwd: repo });
  expect(cli.stderr).toMatch(/The task was ignored.*Choose another --id/);
  expect([cli.exitCode, JSON.parse(cli.stdout)]).toEqual([3, status]);
  const { call } = await connect(world, { forms: false, cwd: repo });
  expect(await call('start_run', { id, task: 'Remove it' })).toMatchObject({
    attached: true,
    notices: [expect.stringContaining('The task was ignored')],
  });
  expect(await call('start_run', { id, task: request.task })).toMatchObject({ notices: [] });
  await client.cancel(id);
});

test('a resumed run is shown and closed once its earlier execution has expired', async () => {
  const { id, answer, wait } = await world.run({ request: { yes: false } });
  await answer('revise', 'Once more');
  await client.cancel(id);
  const connection = await Connection.connect({ address: (await client.machine.up()).address });
  atEnd(() => connection.close());
  const { workflowService: service } = connection;
  const namespace = 'default';
  const first = await service.describeWorkflowExecution({
    namespace,
    execution: { workflowId: id },
  });
  const execution = first.workflowExecutionInfo!.execution!;
  await client.resume(id);
  expect(standing(await wait())).toBe('plan');

  // As the server does at the end of its retention.
  await service.deleteWorkflowExecution({ namespace, workflowExecution: execution });
  await until('it is gone', () =>
    service.getWorkflowExecutionHistory({ namespace, execution }).then(
      () => false,
      () => true,
    ),
  );
  const shown = await client.show(id);
  expect(shown).toMatchObject({ project: { checks: [{ name: 'test' }] }, expiredPlans: 1 });
  expect([shown.plans.length, shown.exploration === null]).toEqual([1, false]);
  const { stdout } = await world.cli(['show', id]);
  expect(stdout).toMatch(/Plan, revision 2[^]*The server no longer keeps/);
  expect(standing(await answer('approve'))).toBe('done');
  expect((await client.close(id)).worktree).toBeNull();
});
