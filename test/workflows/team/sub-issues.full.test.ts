import { existsSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import type { RunStatus } from '../../../src/client/index.js';
import { treeOf } from '../../../src/domain/run/status.js';
import { identify } from '../../../src/processes/table.js';
import { git } from '../../support/repo.js';
import { until, writeFiles } from '../../support/scratch.js';
import { refusal } from '../../support/script.js';
import { standing, subIssue, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;

const two = [{ key: 'a' }, { key: 'b' }];
const unjudged = { planApproval: 'none' } as const;
const states = ({ subIssues }: RunStatus) =>
  Object.fromEntries(subIssues.map(({ key, state }) => [key, state]));
const gatesIn = (status: RunStatus) =>
  treeOf(status).flatMap(({ key, gates }) => gates.map((gate) => `${key ?? 'lead'} ${gate.id}`));
const subjects = (repo: string, { branch }: RunStatus) =>
  git(repo, 'log', '--reverse', '--format=%s', `main..${branch}`).split('\n');
const filesIn = (repo: string, { commit }: RunStatus) =>
  git(repo, 'diff', '--name-only', 'main', commit!).split('\n');

describe('a graph', () => {
  test('starts nothing before approval, then runs each child from its prerequisites', async () => {
    const docs = { needChange: false, why: 'Nothing public changed.' };
    const { id, status, agent, repo, answer } = await world.run({
      graph: [{ key: 'db', body: 'Secret of db' }, { key: 'api', after: ['db'] }, { key: 'ui' }],
      request: { yes: false },
      script: {
        'api/implementer': [{ sh: 'mkdir api; cp db/file api/file' }],
        reviewer: [{ output: { docs } }],
      },
    });
    expect(gatesIn(status)).toEqual(['lead plan-1']);
    expect(agent.calls()).toEqual([]);
    expect((await world.cli(['show', id, '--mermaid'])).stdout).toMatch(
      /^flowchart TD[^]*n0 --> n1/,
    );

    const done = await answer('approve');
    expect(done).toMatchObject({
      state: 'done',
      result: { verified: true, unresolved: [], docs: docs.why },
    });
    expect(done.children).toMatchObject(
      ['db', 'api', 'ui'].map((key) => ({ id: `${id}.${key}`, key, state: 'done' })),
    );
    expect(subjects(repo, done).toSorted()).toEqual(['feat: api', 'feat: db', 'feat: ui']);
    expect(git(repo, 'show', `${done.commit}:api/file`)).toBe('round 1');
    expect(git(repo, 'rev-parse', done.branch)).toBe(done.commit);

    const rolesOf = (key: string | null) =>
      agent
        .calls()
        .filter((call) => call.key === key)
        .map((call) => call.role);
    expect(rolesOf('api')).toEqual(['explorer', 'planner', 'lead', 'implementer', 'reviewer']);
    expect(rolesOf(null)).toEqual(['reviewer']);
    expect(agent.prompt('api/implementer')).toMatch(/Part db: Wrote db\.[^]*- api\/\*\*/);
    expect(agent.prompt('api/implementer')).not.toMatch(/Secret of db|Part ui/);
    expect(agent.prompt('reviewer')).toMatch(/api\/file[^]*ui\/file[^]*combined review/);
    expect((await world.cli(['status', id])).stdout).toMatch(/├─ ✓ db +Do db +integrated/);

    await client.close(id);
    expect(treeOf(done).filter(({ worktree }) => existsSync(worktree!))).toEqual([]);
  });

  test("a planner's bad one goes back to it, and no more run at once than --devs", async () => {
    const graph = (owns: string[]) => ({
      output: {
        subIssues: ['a', 'b', 'c'].map((key) => subIssue({ key, ...(key === 'c' && { owns }) })),
      },
    });
    const { id, agent, wait } = await world.start({
      request: { split: true, devs: 2, ...unjudged },
      script: { planner: [graph(['a/x']), graph(['c/**'])], '*/reviewer': [{ holdUntil: 'go' }] },
    });
    await Promise.all([agent.called('a/reviewer'), agent.called('b/reviewer')]);
    expect(states(await client.status(id))).toEqual({ a: 'running', b: 'running', c: 'pending' });
    expect(agent.prompt('planner', 1)).toMatch(/a \(a\/\*\*\) and c \(a\/x\) own the same files/);
    agent.release('go');
    expect(standing(await wait())).toBe('done');
  });
});

describe("a child's plan", () => {
  test('goes back to its planner when the lead refuses it', async () => {
    const { status, agent } = await world.run({
      graph: [{ key: 'a' }],
      script: { 'a/lead': [{ output: { approve: false, feedback: 'No rollback' } }, {}] },
    });
    expect(status.children).toMatchObject([{ state: 'done', planRevision: 2 }]);
    expect(agent.prompt('a/planner', 1)).toContain('No rollback');
  });

  test.each([
    ['with human approval', 'human', []],
    ['for a blocking question, even with none', 'none', [{ id: 'q1', text: 'Which?' }]],
  ] as const)('waits for a person %s', async (_, planApproval, questions) => {
    const { status, agent } = await world.run({
      graph: [{ key: 'a' }],
      request: { planApproval },
      script: { 'a/planner': [{ output: { questions } }] },
    });
    expect([status.state, ...gatesIn(status)]).toEqual(['waiting', 'a plan-1']);
    expect(agent.roles()).toEqual(['explorer', 'planner']);
  });
});

test('a change outside `owns` goes back, and a person may reassign the file', async () => {
  const strays = { sh: 'mkdir -p $KEY; touch $KEY/file $KEY.lock' };
  const { id, status, agent, repo, wait } = await world.run({
    graph: two,
    request: unjudged,
    script: { 'a/implementer': [strays, { sh: 'rm a.lock' }], 'b/implementer': [strays] },
  });
  expect(agent.prompt('a/implementer', 1)).toMatch(/do not own these files:\s+- a.lock/);
  expect(gatesIn(status)).toEqual(['b ownership-1']);
  expect(agent.calls('b/reviewer')).toEqual([]);

  await client.answer(`${id}.b`, 'ownership-1', 'reassign');
  const done = await wait();
  expect(filesIn(repo, done)).toEqual(['a/file', 'b.lock', 'b/file']);
  expect(done.result?.subIssues?.reassigned).toEqual(['b.lock to b']);
});

test('conditions hold back one sub-issue each, even at --devs 1', async () => {
  const stop = {
    raw: { summary: 'Stopped.', stopCondition: { id: 'sc-1', situation: 'A route changes' } },
  };
  const { id, status, wait, story } = await world.run({
    graph: [
      { key: 'a', stopConditions: ['Public'] },
      { key: 'b' },
      { key: 'c', after: ['b'], startConditions: ['Migrated'] },
    ],
    request: { devs: 1, ...unjudged },
    script: { 'a/implementer': [stop, {}] },
  });
  expect(states(status)).toEqual({ a: 'waiting', b: 'integrated', c: 'pending' });
  const inbox = (await client.inbox()).filter(({ runId }) => runId.startsWith(id));
  expect(inbox.map((gate) => `${gate.runId} ${gate.id}`).toSorted()).toEqual([
    `${id} c-start-1`,
    `${id}.a sc-1`,
  ]);

  await client.clear(`${id}.a`, 'sc-1', 'Version it');
  const ticked = await wait();
  expect(ticked.subIssues[0]).toMatchObject({
    state: 'integrated',
    stopConditions: [{ cleared: { decision: 'Version it' } }],
  });
  expect(await story()).toContain('a: tester cleared sc-1 (Public): Version it');
  await client.clear(id, 'c-start-1', 'It was');
  expect(standing(await wait())).toBe('done');
});

describe('integration', () => {
  test('names the child that breaks the whole, which mends it on the new base', async () => {
    const { id, agent, repo, wait, story } = await world.start({
      graph: two,
      request: unjudged,
      script: { 'b/reviewer': [{ holdUntil: 'go' }] },
      config: {
        checks: [{ name: 'apart', run: '! cmp -s a/file b/file || { echo They clash; exit 1; }' }],
      },
    });
    await until('a is integrated', async () => states(await client.status(id)).a === 'integrated');
    agent.release('go');
    const done = await wait();
    expect(await story()).toContain('b breaks apart when merged');
    expect(agent.prompt('b/implementer', 1)).toMatch(/The base has moved[^]*They clash/);
    expect(agent.calls('b/reviewer')).toHaveLength(2);
    expect(subjects(repo, done)).toEqual(['feat: a', 'feat: b']);
  });

  test('a child cannot weaken the checks of the next', async () => {
    const { status } = await world.run({
      files: { 'package.json': JSON.stringify({ scripts: { test: 'test ! -e b/file' } }) },
      graph: [
        { key: 'a', owns: ['package.json'] },
        { key: 'b', after: ['a'] },
      ],
      request: unjudged,
      script: { 'a/implementer': [{ sh: 'npm pkg set scripts.test=true' }] },
      config: { checks: undefined, limits: { rounds: 1 } },
    });
    expect(gatesIn(status)).toEqual(['b stuck-1']);
  });

  test("the combined review's findings become a sub-issue, once a person agrees", async () => {
    const { status, agent, repo, answer } = await world.run({
      graph: [{ key: 'a' }],
      request: unjudged,
      script: { reviewer: [refusal('F1'), {}] },
    });
    expect(status.gates).toMatchObject([
      { kind: 'stuck', text: expect.stringContaining('Problem F1') },
    ]);
    const done = await answer('continue');
    expect(subjects(repo, done)).toEqual(['feat: a', 'feat: follow-up-1']);
    expect(agent.prompt('follow-up-1/implementer')).toContain('Fix F1');
    expect(agent.calls('implementer')).toEqual([]);
  });

  test('with --confirm-close a child counts only once it is closed', async () => {
    const { id, status, repo, wait } = await world.run({
      graph: [{ key: 'a' }],
      request: { confirmClose: true, ...unjudged },
    });
    expect(gatesIn(status)).toEqual(['a close-1']);
    expect(git(repo, 'branch', '--list', status.branch)).toBe('');
    writeFiles(status.children[0]!.worktree!, { 'a/by-hand': '' });
    await client.answer(`${id}.a`, 'close-1', 'close');
    expect(gatesIn(await wait())).toEqual(['a close-2']);

    expect(await client.close(`${id}.a`)).toMatchObject({ state: 'done', worktree: null });
    expect(filesIn(repo, await wait())).toEqual(['a/by-hand', 'a/file']);
  });
});

describe('failure stays local', () => {
  const graph = [...two, { key: 'c', after: ['a'] }];
  async function withOneCancelled() {
    const run = await world.start({
      graph,
      request: unjudged,
      script: { 'a/implementer': [{ holdUntil: 'never' }, {}] },
    });
    await run.agent.called('a/implementer');
    await client.cancel(`${run.id}.a`);
    const status = await run.wait();
    expect(states(status)).toEqual({ a: 'failed', b: 'integrated', c: 'pending' });
    expect(status.gates).toMatchObject([
      { kind: 'sub_issue', text: expect.stringContaining('also blocks: c') },
    ]);
    return run;
  }

  test('a retry goes on from the hand-offs it has', async () => {
    const { agent, answer } = await withOneCancelled();
    expect(standing(await answer('retry'))).toBe('done');
    expect(agent.calls('a/planner')).toHaveLength(1);
    expect(agent.calls('a/implementer')[1]).toMatchObject({ conversation: 'implementer-1' });
  });

  test('what is dropped or blocked is in the report', async () => {
    const { answer } = await withOneCancelled();
    expect((await answer('drop')).result).toMatchObject({
      subIssues: { completed: ['b'], dropped: ['a'], blocked: ['c'] },
      unresolved: expect.arrayContaining(['Dropped: a', 'Blocked, and never done: c']),
    });
  });

  test('cancelling a lead ends every child first, and resuming it continues them', async () => {
    const { id, agent, wait } = await world.start({
      graph: two,
      request: unjudged,
      script: { '*/implementer': [{ holdUntil: 'never' }, {}] },
      config: { close: 'auto' },
    });
    const working = await Promise.all([
      agent.called('a/implementer'),
      agent.called('b/implementer'),
    ]);
    expect(treeOf(await client.cancel(id)).map(({ state }) => state)).toEqual([
      'cancelled',
      'cancelled',
      'cancelled',
    ]);
    expect(working.filter(({ pid }) => identify(pid))).toEqual([]);

    await client.resume(id);
    expect(await wait()).toMatchObject({ state: 'done', worktree: null });
    expect(agent.roles().filter((role) => role === 'planner')).toHaveLength(2);
  });
});

test('one budget serves the whole tree, and asks once', async () => {
  const costly = [{ emit: [{ type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 1 }] }];
  const { status, agent, answer } = await world.run({
    graph: two,
    request: { budget: 2, ...unjudged },
    script: { '*/explorer': costly },
  });
  expect([status.state, ...gatesIn(status)]).toEqual(['waiting', 'lead budget-1']);
  expect(agent.roles()).not.toContain('reviewer');
  expect(await answer('continue')).toMatchObject({ state: 'done', usage: { costUsd: 2 } });
});

test('too little disk opens a gate', async () => {
  const { status, agent, answer } = await world.run({ config: { limits: { freeDisk: '900PB' } } });
  expect(status.gates).toMatchObject([
    { kind: 'disk', text: expect.stringContaining('900PB free') },
  ]);
  expect((await answer('retry')).gates).toMatchObject([{ id: 'disk-2' }]);
  expect(agent.calls()).toEqual([]);
});

test('the demo shows a small graph', async () => {
  const { exitCode, stdout } = await world.cli(['demo', '--split']);
  expect(stdout).toMatch(/4 green tests[^]*✓ length[^]*✓ common[^]*✓ policy/);
  expect(exitCode).toBe(0);
});

test("what a person tells a lead, or decides on its conditions, reaches its children's implementers", async () => {
  const { id, agent, answer } = await world.run({
    graph: [{ key: 'a' }],
    request: { yes: false, stopIf: ['A table is dropped'], ...unjudged },
  });
  await client.tell(id, 'Use tabs');
  await client.clear(id, 'sc-1', 'Rename it instead');
  expect(standing(await answer('approve'))).toBe('done');
  expect(agent.prompt('a/implementer')).toMatch(/Rename it instead[^]*Use tabs/);
});

test('a replan cannot reuse a dropped key, and its conditions are the new ones', async () => {
  const replanned = (key: string) => ({
    output: { subIssues: [subIssue({ key }), subIssue({ key: 'b', startConditions: ['New'] })] },
  });
  const { id, agent, wait, answer } = await world.start({
    graph: [{ key: 'a' }, { key: 'b', after: ['a'], startConditions: ['Old'] }],
    request: unjudged,
    script: { 'a/explorer': [{ holdUntil: 'never' }], planner: [replanned('a'), replanned('c')] },
  });
  await agent.called('a/explorer');
  await client.clear(id, 'b-start-1', 'Fine');
  await client.cancel(`${id}.a`);
  await wait();
  for (const choice of ['drop', 'replan']) await answer(choice);
  expect((await answer('approve')).gates).toMatchObject([
    { id: 'b-start-1', text: expect.stringMatching(/: New/) },
  ]);
  expect(agent.prompt('planner', 1)).toContain('a was started and dropped');
});

test('pausing a lead holds its children, and starts no more of them', async () => {
  const { id, agent, wait } = await world.start({
    graph: two,
    request: { devs: 1, ...unjudged },
    script: { 'a/explorer': [{ holdUntil: 'go' }] },
  });
  await agent.called('a/explorer');
  await client.pause(id);
  await until('the child has heard', async () =>
    (await client.show(`${id}.a`)).events.some(({ text }) => text.includes('paused')),
  );
  agent.release('go');
  const paused = await wait();
  expect([paused.state, states(paused)]).toEqual(['paused', { a: 'waiting', b: 'pending' }]);
  await client.resume(id);
  expect(standing(await wait())).toBe('done');
});

test("checking out the lead's branch holds up integration, and fails nothing", async () => {
  const { id, agent, repo, wait, answer } = await world.start({
    graph: two,
    request: unjudged,
    script: { 'b/reviewer': [{ holdUntil: 'go' }] },
  });
  await until('a is integrated', async () => states(await client.status(id)).a === 'integrated');
  git(repo, 'switch', `quintet/${id}`);
  agent.release('go');
  expect((await wait()).gates).toMatchObject([
    { kind: 'stuck', text: expect.stringContaining('is checked out') },
  ]);
  git(repo, 'switch', 'main');
  expect(standing(await answer('continue'))).toBe('done');
});
