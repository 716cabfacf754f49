// The path from a task to a commit, and a person's say in it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { changedFiles, git, makeRepo, userState } from '../support/repo.js';
import { until, writeFiles } from '../support/scratch.js';
import { refusal } from '../support/script.js';
import { standing, World } from '../support/world.js';

const world = World.shared();
const { client } = world;
const asking = { yes: false };

test('a task ends as one commit by the user, whose checkout is untouched', async () => {
  const repo = makeRepo({ 'AGENTS.md': 'Always use tabs.' });
  writeFiles(repo, { 'README.md': 'stashed' });
  git(repo, 'stash');
  writeFiles(repo, { 'README.md': 'edited', 'draft.txt': 'mine' });
  const before = userState(repo);
  const meddling =
    'git config user.name Agent; echo x > README.md; git stash; git tag t; echo new > change.txt; git add -A; git commit -m mine';

  const { status, agent, notices } = await world.run({
    repo,
    script: { implementer: [{ sh: meddling }] },
  });

  expect(status).toMatchObject({ state: 'done', round: 1, result: { verified: true } });
  expect(agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);
  expect(git(repo, 'log', '--format=%H %an %cn %s', `main..${status.branch}`)).toBe(
    `${status.commit} Test User Test User feat: add the change file`,
  );
  expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
  expect(userState(repo)).toEqual(before);
  expect(notices).toEqual([expect.stringMatching(/uncommitted.*README.md, draft.txt/)]);
  for (const { prompt, cwd, access, role } of agent.calls()) {
    expect(cwd).toBe(status.worktree);
    expect(access).toBe(role === 'implementer' ? 'write' : 'read');
    for (const needed of [cwd, 'Add a file', 'Always use tabs.']) expect(prompt).toContain(needed);
  }
  expect(agent.prompt('planner')).toContain('One file matters.');
  expect(agent.prompt('reviewer')).toMatch(/change\.txt \(added\)[^]*\+new/);
});

describe('the plan', () => {
  test('nothing is implemented until its own revision is approved', async () => {
    const script = { planner: [{}, { output: { description: 'The second plan' } }] };
    const { id, agent, status, wait, story } = await world.run({ script, request: asking });
    expect(status).toMatchObject({
      state: 'waiting',
      description: 'Add the change file',
      round: 0,
    });
    expect(status.gates).toMatchObject([
      { id: 'plan-1', choices: ['approve', 'revise', 'reject'] },
    ]);

    await client.revise(id, 'Smaller, please');
    expect(await wait()).toMatchObject({ planRevision: 2, description: 'The second plan' });
    expect(agent.calls('planner')[1]).toMatchObject({ conversation: 'planner-1' });
    expect(agent.prompt('planner', 1)).toContain('Smaller, please');

    await expect(client.approve(id, { revision: 1 })).rejects.toThrow(/revision 1.*revision 2/);
    expect(await story()).toContain('approvePlan was ignored');
    expect(standing(await wait())).toBe('plan');
    expect(agent.calls('implementer')).toEqual([]);

    await client.approve(id, { revision: 2 });
    expect(standing(await wait())).toBe('done');
  });

  test('a question with no default holds back even --yes', async () => {
    const questions = [
      { id: 'q1', text: 'Which colour?', default: 'Blue' },
      { id: 'q2', text: 'Which table?' },
    ];
    const { id, agent, status, wait } = await world.run({
      script: { planner: [{ output: { questions } }] },
    });
    expect(standing(status)).toBe('plan');
    await expect(client.approve(id)).rejects.toThrow(/q2 has no default/);
    await expect(client.approve(id, { answers: { q9: 'x' } })).rejects.toThrow(/no question "q9"/);

    await client.approve(id, { answers: { q2: 'Invoices' } });
    expect(standing(await wait())).toBe('done');
    expect(agent.prompt('implementer')).toMatch(
      /colour\?\s+Answer: Blue[^]*table\?\s+Answer: Invoices/,
    );
  });

  test('rejecting ends the run, with the baseline that was still running', async () => {
    const checks = [{ name: 'slow', run: 'sleep 600' }];
    const { id, repo } = await world.run({ request: asking, config: { checks } });
    expect(await client.reject(id)).toMatchObject({ state: 'rejected', commit: null, gates: [] });
    expect(git(repo, 'branch', '--format=%(refname:short)')).toBe('main');
    await expect(client.resume(id)).rejects.toThrow(/has ended/);
  });

  test("a person's edits at the gate are kept and judged", async () => {
    const { agent, status, repo, answer } = await world.run({ request: asking });
    writeFileSync(path.join(status.worktree!, 'by-hand.txt'), 'mine\n');
    await answer('revise', 'Once more');
    const done = await answer('approve');
    expect(changedFiles(repo, done.commit)).toEqual(['by-hand.txt', 'change.txt']);
    expect(agent.prompt('reviewer')).toContain('by-hand.txt (added)');
    expect(done.warnings).toEqual([]);
  });
});

describe('rounds', () => {
  const checks = [
    { name: 'lint', run: 'if grep -s "round 1" change.txt; then echo "Too early"; exit 7; fi' },
  ];

  test('what the review and the checks found goes back together, and both run again', async () => {
    const { status, agent, repo } = await world.run({
      script: { reviewer: [refusal('F1'), {}] },
      config: { checks },
    });
    expect(status).toMatchObject({ state: 'done', round: 2 });
    expect(git(repo, 'show', `${status.commit}:change.txt`)).toBe('round 2');
    for (const found of [
      'Problem F1',
      'Fix F1',
      checks[0]!.run,
      'exit code 7',
      'round 1\nToo early',
    ]) {
      expect(agent.prompt('implementer', 1)).toContain(found);
    }
    expect(agent.calls('reviewer')[1]).toMatchObject({ conversation: 'reviewer-1', round: 2 });
    expect(agent.prompt('reviewer', 1)).toMatch(/Problem F1[^]*`F1` fixed/);
  });

  test('verification runs while the reviewer is still at work', async () => {
    const run = await world.start({ script: { reviewer: [{ holdUntil: 'go' }] } });
    await until(
      'the checks have run',
      async () => (await client.status(run.id)).verification !== null,
    );
    run.agent.release('go');
    expect(standing(await run.wait())).toBe('done');
  });

  test('with --sequential, only an approved candidate is verified', async () => {
    const { id, status } = await world.run({
      script: { reviewer: [refusal('F1'), {}] },
      request: { sequential: true },
    });
    expect(standing(status)).toBe('done');
    expect((await client.show(id)).rounds.map((round) => Boolean(round.verification))).toEqual([
      false,
      true,
    ]);
  });

  test('an invalid hand-off goes back to its conversation, but not for ever', async () => {
    const script = {
      planner: [
        { raw: 'prose' },
        { output: { steps: [] } },
        { output: { description: 'a\nb' } },
        {},
      ],
    };
    const { status, agent, answer } = await world.run({ script });
    expect(status.gates).toMatchObject([
      { kind: 'agent_unavailable', text: expect.stringContaining('one line') },
    ]);
    expect(agent.calls('planner').map((call) => call.conversation)).toEqual([
      null,
      'planner-1',
      'planner-1',
    ]);
    expect(agent.prompt('planner', 2)).toMatch(/not accepted\s+- steps: /);
    expect(standing(await answer('retry'))).toBe('done');
  });
});

describe('a stuck run', () => {
  test.each([
    ['no change at all', { implementer: [{ sh: 'true' }] }, /Nothing was changed/, 1],
    [
      'an unchanged tree',
      { implementer: [{}, { sh: 'true' }], reviewer: [refusal('F1')] },
      /unchanged.*F1/,
      2,
    ],
    ['the same finding twice', { reviewer: [refusal('F1')] }, /F1 is open in two reviews/, 2],
    ['the round cap', { reviewer: ['F1', 'F2', 'F3'].map((id) => refusal(id)) }, /its 3 rounds/, 3],
    [
      'a gap in the plan',
      {
        implementer: [
          { output: { steps: [{ id: '1', status: 'blocked', note: 'No such table' }] } },
        ],
      },
      /blocked.*No such table/,
      1,
    ],
  ])('waits after %s, and offers no way past the reviewer', async (_, script, text, round) => {
    const { status, answer } = await world.run({ script, config: { limits: { rounds: 3 } } });
    expect(status.round).toBe(round);
    expect(status.gates).toEqual([
      {
        id: 'stuck-1',
        kind: 'stuck',
        text: expect.stringMatching(text),
        choices: ['continue', 'replan', 'abort'],
      },
    ]);
    expect(await answer('abort')).toMatchObject({ state: 'cancelled', commit: null });
  });

  const twice = { reviewer: [refusal('F1'), refusal('F1'), {}] };

  test('goes on with a note', async () => {
    const { agent, answer } = await world.run({ script: twice });
    expect(await answer('continue', 'Use the helper')).toMatchObject({ state: 'done', round: 3 });
    expect(agent.prompt('implementer', 2)).toContain('Use the helper');
  });

  test('judges a fix made by hand as it is', async () => {
    const { agent, answer, status, repo } = await world.run({ script: twice });
    writeFileSync(path.join(status.worktree!, 'change.txt'), 'by hand\n');
    const { commit } = await answer('continue');
    expect(git(repo, 'show', `${commit}:change.txt`)).toBe('by hand');
    expect(agent.roles().slice(-2)).toEqual(['reviewer', 'reviewer']);
  });

  test('replans, and the new plan needs approval even after --yes', async () => {
    const { agent, answer } = await world.run({ script: twice });
    expect((await answer('replan', 'Think again')).gates).toMatchObject([{ id: 'plan-2' }]);
    expect(agent.prompt('planner', 1)).toMatch(/Think again[^]*Problem F1/);
    expect(standing(await answer('approve'))).toBe('done');
  });

  test('tries the stronger model first', async () => {
    const roles = { implementer: { model: 'small', escalateTo: 'large' } };
    const { agent, status } = await world.run({ script: twice, config: { roles } });
    expect(standing(status)).toBe('done');
    expect(agent.calls('implementer').map((call) => call.model)).toEqual([
      'small',
      'small',
      'large',
    ]);
  });

  test('a dispute with no edit is ruled on, and is not stuck', async () => {
    const fixes = [{ finding: 'F1', status: 'disputed', note: 'Line 1 is right' }];
    const { agent, status } = await world.run({
      script: {
        implementer: [{}, { sh: 'true', output: { fixes: [] } }, { sh: 'true', output: { fixes } }],
        reviewer: [refusal('F1'), {}],
      },
    });
    expect(standing(status)).toBe('done');
    expect(agent.prompt('implementer', 2)).toContain('Finding F1 has no answer');
    expect(agent.prompt('reviewer', 1)).toContain('disputed: Line 1 is right');
  });
});

describe('steering', () => {
  test('a message that comes after the last edit still reaches the implementer', async () => {
    const { id, agent, wait } = await world.start({ script: { reviewer: [{ holdUntil: 'go' }] } });
    await agent.called('reviewer');
    await client.tell(id, 'Mind the typo');
    agent.release('go');
    expect(await wait()).toMatchObject({ state: 'done', round: 2 });
    expect(agent.prompt('implementer', 1)).toContain('Mind the typo');
  });

  test('a paused run finishes its turn, and starts no other', async () => {
    const { id, agent, wait } = await world.start({ script: { explorer: [{ holdUntil: 'go' }] } });
    await agent.called('explorer');
    expect(await client.pause(id)).toMatchObject({ state: 'running', pausing: true });
    agent.release('go');
    const held = await wait();
    expect([standing(held), held.pausing]).toEqual(['paused', undefined]);
    expect(agent.roles()).toEqual(['explorer']);
    await client.resume(id);
    expect(standing(await wait())).toBe('done');
  });

  test('cancelling keeps the work, and resuming continues the turn even after close', async () => {
    const usage = { type: 'usage', inputTokens: 10, outputTokens: 1, costUsd: 0.5 };
    const implementer = [
      { emit: [usage], sh: 'echo half > half.txt', holdUntil: 'never' },
      { emit: [usage] },
    ];
    const { id, agent, repo, wait } = await world.start({ script: { implementer } });
    const half = path.join((await agent.called('implementer')).cwd, 'half.txt');
    await until('half of the work is done', () => existsSync(half));

    expect(await client.cancel(id)).toMatchObject({ state: 'cancelled', usage: { costUsd: 0.5 } });
    expect(readFileSync(half, 'utf8')).toBe('half\n');
    await client.close(id);
    expect((await client.status(id)).worktree).toBeNull();
    expect(existsSync(half)).toBe(false);

    await client.resume(id);
    const done = await wait();
    expect(changedFiles(repo, done.commit)).toEqual(['change.txt', 'half.txt']);
    expect(done.usage).toEqual({ inputTokens: 20, outputTokens: 2, costUsd: 1 });
    expect(agent.roles()).toEqual([
      'explorer',
      'planner',
      'implementer',
      'implementer',
      'reviewer',
    ]);
    expect(agent.calls('implementer')[1]).toMatchObject({ conversation: 'implementer-1' });
    expect((await client.show(id)).plans).toHaveLength(1);
    expect((await client.list()).filter((run) => run.id === id)).toHaveLength(1);
  });

  test('a failed run says why, and resumes where it failed', async () => {
    const { id, agent, repo, status, answer, wait } = await world.run({ request: asking });
    git(repo, 'branch', status.branch);
    expect(await answer('approve')).toMatchObject({
      state: 'failed',
      error: expect.stringMatching(/already holds other work/),
    });
    git(repo, 'branch', '--delete', status.branch);
    await client.resume(id);
    expect(standing(await wait())).toBe('done');
    expect(agent.calls()).toHaveLength(4);
  });
});
