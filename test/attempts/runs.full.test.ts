import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { FEE, feeFix, feeTests, writes as writesFiles } from '../support/proofs.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { refusal } from '../support/script.js';
import { standing, World } from '../support/world.js';
import { GOOD_ONLY, phases, writes } from './scenes.js';

const world = World.shared();
const { client } = world;

describe('a run with attempts', () => {
  test('plans once, and reviews and repairs only the winner, in its own conversation', async () => {
    const { status, agent, repo, id } = await world.run({
      script: {
        '1/implementer': [writes('bad')],
        '2/implementer': [writes('good')],
        '3/implementer': [{ error: { kind: 'auth' } }],
        implementer: [writes('good, and mended')],
        reviewer: [refusal('F1'), {}],
      },
      config: GOOD_ONLY,
      request: { attempts: 3, attemptAgents: [':small', ':large'] },
    });

    expect(standing(status)).toBe('done');
    expect(status.result?.verified).toBe(true);
    expect(git(repo, 'show', `${status.commit}:change.txt`)).toBe('good, and mended');
    expect(phases(status)).toEqual(['finished', 'finished', 'failed']);
    expect(status.attempts?.all[2]?.error).toContain('could not sign in');
    expect(status.attempts?.all[2]?.error).not.toContain('answer retry');
    expect(status.attempts?.winner).toMatchObject({ number: 2, by: 'evidence' });
    expect(agent.calls('planner')).toHaveLength(1);
    expect(agent.calls('reviewer')).toHaveLength(2);
    expect(agent.calls('1/implementer')).toMatchObject([{ attempt: 1, key: null, model: 'small' }]);
    expect(agent.calls('implementer')).toMatchObject([
      { conversation: 'implementer-1-of-2', model: 'large', round: 2 },
    ]);
    expect((await world.client.show(id)).comparison?.choice.ranking).toEqual([2, 1]);
    expect(existsSync(path.join(agent.calls('1/implementer')[0]!.cwd, 'change.txt'))).toBe(false);
  });

  test('starts from uncommitted work, measures the base once, and leaves a straggler', async () => {
    const marks = path.join(scratchDir(), 'at the base');
    const usage = { type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 2 };
    const run = await world.run({
      repo: writeFiles(makeRepo(), { 'mine.txt': 'Mine\n' }),
      script: {
        '1/implementer': [{ emit: [usage], release: 'spent', holdUntil: 'never', chatter: true }],
        '2/implementer': [writes('good', { emit: [usage], holdUntil: 'spent' })],
      },
      config: {
        checks: [{ name: 'test', run: `test -e change.txt || echo once >> '${marks}'` }],
        attempts: { count: 2, wait: '1s' },
        sandbox: { mode: 'off' },
      },
      request: { quick: true, dirty: true, budget: 3 },
    });

    expect([standing(run.status), run.status.usage.costUsd]).toEqual(['budget', 4]);
    expect(run.status.attempts?.all[0]?.error).toContain('attempts.wait');
    const { commit } = await run.answer('continue');
    expect(git(run.repo, 'show', `${commit}:mine.txt`)).toBe('Mine');
    expect(readFileSync(marks, 'utf8')).toBe('once\n');
  });

  test('passes on a message, a cancel and a resume, and continues as new', async () => {
    const run = await world.start({
      script: {
        '1/implementer': [writes('bad')],
        '2/implementer': [{ sh: 'touch half.txt', holdUntil: 'never' }, writes('good')],
      },
      config: { ...GOOD_ONLY, limits: { historyEvents: 30 } },
      request: { quick: true, attempts: 2 },
    });
    const { id, agent } = run;
    await agent.called('2/implementer');
    await until(
      'one has finished',
      async () => phases(await client.status(id))?.[0] === 'finished',
    );
    await expect(client.tell(`${id}.attempt-2`, 'Hello')).rejects.toThrow('Say it to that run');
    await client.tell(id, 'Be brief');
    await client.cancel(id);
    expect(phases(await run.wait())).toEqual(['finished', 'pending']);

    await client.resume(id);
    const status = await run.wait();
    expect([standing(status), status.attempts?.winner?.number]).toEqual(['done', 2]);
    expect(agent.prompt('2/implementer', 1)).toContain('Be brief');
    expect([agent.calls('1/implementer').length, agent.calls('implementer').length]).toEqual([
      1, 0,
    ]);
    expect(git(run.repo, 'ls-tree', '--name-only', status.commit!)).toContain('half.txt');
  });

  test('judges an attempt that is taken after the end, and puts it in the place of the winner', async () => {
    const { id, repo, agent, status } = await world.run({
      script: {
        '1/implementer': [{ sh: 'echo good > change.txt; touch winner.txt' }],
        '2/implementer': [writes('bad')],
        'f1/implementer': [writes('good at last')],
      },
      config: GOOD_ONLY,
      request: { quick: true, attempts: 2 },
    });
    await expect(client.take(id, 1)).rejects.toThrow('the chosen one already');

    const taken = await client.wait((await client.take(id, 2)).status.id);
    expect([standing(taken), taken.round, taken.branch]).toEqual(['done', 2, status.branch]);
    expect(agent.calls('implementer')).toMatchObject([{ conversation: 'implementer-1-of-2' }]);
    expect(git(repo, 'rev-parse', `${status.branch}^`)).toBe(status.base);
    expect(git(repo, 'diff', '--name-only', status.base, status.branch)).toBe('change.txt');
    expect(git(repo, 'show', `${status.branch}:change.txt`)).toBe('good at last');
  });

  test('pauses them all, and checks what a person has edited in one', async () => {
    const run = await world.start({
      script: { implementer: [writes('bad', { holdUntil: 'go' })] },
      config: GOOD_ONLY,
      request: { quick: true, attempts: 2 },
    });
    await run.agent.called('1/implementer');
    const { cwd } = await run.agent.called('2/implementer');
    await client.pause(run.id);
    const isHeard = async () =>
      (await client.status(run.id)).children.every((each) => each.pausing);
    await until('both have heard', isHeard);
    run.agent.release('go');
    expect((await run.wait()).children.map(({ state }) => state)).toEqual(['paused', 'paused']);

    writeFiles(cwd, { 'change.txt': 'good, by hand' });
    await client.resume(run.id);
    const { commit } = await run.wait();
    expect(git(run.repo, 'show', `${commit}:change.txt`)).toBe('good, by hand');
  });

  test('outlives its worker, and has the tester write once', async () => {
    const own = new World();
    const run = await own.start({
      script: {
        '1/implementer': [writes('bad')],
        '2/implementer': [{ holdUntil: 'never' }, writes('good')],
      },
      config: { ...GOOD_ONLY, proof: { tester: true } },
      request: { attempts: 2 },
    });
    const isHalfWay = async () => {
      const story = await run.story();
      return story.includes('Attempt 1 finished') && story.includes('The tester wrote');
    };
    await until('one has finished', isHalfWay);
    await run.agent.called('2/implementer');
    await own.kill('worker');

    const status = await run.wait();
    expect([standing(status), status.attempts?.winner?.number]).toEqual(['done', 2]);
    const seats = ['1/implementer', '2/implementer', 'tester', 'reviewer'] as const;
    expect(seats.map((seat) => run.agent.calls(seat).length)).toEqual([1, 2, 1, 1]);
  });

  test("compares them again when its worker dies while one runs another's tests", async () => {
    const own = new World();
    const mark = path.join(scratchDir(), 'comparing');
    const wrong = 'exports.isWrong = true;\nexports.fee = (sum) => (sum > 100 ? sum / 2 : sum);\n';
    const hangsOnce = `if (require('./fee.js').isWrong && !require('fs').existsSync('${mark}')) {
  require('fs').writeFileSync('${mark}', '');
  setInterval(() => {}, 1000);
}\n`;
    const tests = feeTests({ 'fee(10)': 10, 'fee(100)': 50 }) + hangsOnce;
    const script = {
      '1/implementer': [writesFiles({ 'fee.js': wrong, ...FEE.test })],
      '2/implementer': [writesFiles({ ...FEE.fix, 'fee.test.js': tests })],
    };
    const run = await own.start(feeFix(script, {}, { attempts: 2 }));
    await until('the comparison hangs', () => existsSync(mark));
    await own.kill('worker');

    const status = await run.wait();
    expect([standing(status), status.attempts?.winner?.why]).toEqual([
      'done',
      'Attempt 2 won on the tests: attempt 1 fails 1 test of attempt 2.',
    ]);
    expect((await own.client.show(run.id)).comparison?.evidence.untried).toEqual([]);
    expect(run.agent.calls('2/implementer')).toHaveLength(1);
  });
});
