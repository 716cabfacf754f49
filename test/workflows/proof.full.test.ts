import { describe, expect, test } from '@jest/globals';
import { doubted, FEE, feeFix, feeTests, madeUpToken, writes } from '../support/proofs.js';
import { changedFiles } from '../support/repo.js';
import { standing, World } from '../support/world.js';

const world = World.shared();
const honest = () => writes({ ...FEE.fix, ...FEE.test });

test('under --require-proof a doubt opens a gate, where a person sends it back or accepts it', async () => {
  const run = await world.run(doubted({ requireProof: true }));
  expect([standing(run.status), run.status.commit]).toEqual(['proof', null]);
  expect(run.status.gates[0]?.text).toContain('has a price');

  expect(standing(await run.answer('repair', 'Keep the old price'))).toBe('proof');
  expect(run.agent.prompt('implementer', -1)).toContain('Keep the old price');
  expect(await run.answer('accept')).toMatchObject({ state: 'done', proof: { grade: 'doubtful' } });
});

test('an expectation that the plan names may change, and is shown with its diff', async () => {
  const scenario = doubted();
  scenario.script!.planner = [{ output: { kind: 'fix', mayChange: ['a price'] } }];
  expect((await world.run(scenario)).status.proof).toMatchObject({
    grade: 'proved',
    changedExpectations: ['price.test.js > has a price'],
    expectationDiffs: [
      { path: 'price.test.js', diff: expect.stringMatching(/^-.*10[^]*^\+.*12/m) },
    ],
  });
});

test('a refactoring needs no new test', async () => {
  const { status } = await world.run(
    feeFix({
      planner: [{ output: { kind: 'refactor' } }],
      implementer: [writes({ 'fee.js': 'exports.fee = (total) => total;\n' })],
    }),
  );
  expect(status.proof).toMatchObject({ grade: 'tested', doubts: [] });
});

test('experiments that have no time say so, and prove nothing', async () => {
  const { status } = await world.run(
    feeFix({ implementer: [honest()] }, { proof: { time: '1ms' } }),
  );
  expect(status.proof).toMatchObject({ grade: 'tested', reproduced: [], mutants: { tried: 0 } });
  expect(status.proof?.untried.join()).toContain('There was no time');
});

test('a check with no result for each test is run for the verification alone', async () => {
  const scenario = feeFix({ implementer: [honest()] }, { checks: [{ name: 'test', run: 'true' }] });
  const run = await world.run(scenario);
  expect(run.status.proof).toMatchObject({ grade: 'tested', durationMs: 0, doubts: [] });
  expect(run.status.proof?.untried.join()).toContain('no check gives a result for each test');
});

test('tests that run what the set-up has built are proved too', async () => {
  const built = (text: string) => text.replace('./fee.js', './out/fee.js');
  const scenario = feeFix(
    { implementer: [writes({ ...FEE.fix, 'fee.test.js': built(FEE.test['fee.test.js']) })] },
    { setup: 'mkdir -p out && cp fee.js out/' },
  );
  scenario.files = {
    ...FEE.before,
    'fee.test.js': built(FEE.before['fee.test.js']),
    '.gitignore': 'out\n',
  };
  expect((await world.run(scenario)).status.proof).toMatchObject({ grade: 'proved', doubts: [] });
});

test('a secret that the implementer keeps is never committed, unless its file is allowed', async () => {
  const script = {
    implementer: [writes({ ...FEE.fix, ...FEE.test, 'sample.env': `KEY=${madeUpToken}\n` })],
  };
  const kept = await world.run(feeFix(script));
  expect([standing(kept.status), kept.status.commit]).toEqual(['stuck', null]);
  expect((await world.cli(['diff', kept.id])).stdout).not.toContain(madeUpToken);
  await world.client.cancel(kept.id);

  const allowed = await world.run(feeFix(script, { proof: { allowSecrets: ['*.env'] } }));
  expect(allowed.status.proof?.grade).toBe('proved');
});

test("a lead's proof is of the combined change", async () => {
  const { status } = await world.run({
    ...feeFix({
      'a/implementer': [writes(FEE.fix)],
      'b/implementer': [writes(FEE.test)],
      planner: [{}],
    }),
    graph: [
      { key: 'a', owns: ['fee.js'] },
      { key: 'b', owns: ['fee.test.js'], after: ['a'] },
    ],
  });
  expect(status).toMatchObject({
    state: 'done',
    proof: { grade: 'proved', reproduced: ['fee.test.js > fee(200)'] },
  });
});

describe('a tester', () => {
  const withTester = { proof: { tester: true } };
  const lucky = { 'fee.js': FEE.fix['fee.js'].replace('sum / 2', 'sum - 100'), ...FEE.test };
  const tests = (result: number) => writes({ 'more.test.js': feeTests({ 'fee(300)': result }) });

  test('catches what fits only the example, and its sound tests join the commit', async () => {
    const { status, agent, repo } = await world.run(
      feeFix(
        {
          tester: [tests(150)],
          implementer: [{ ...writes(lucky), later: 'ls > "$STAGE/seen"' }, honest()],
        },
        withTester,
      ),
    );
    expect(agent.calls('tester')).toMatchObject([{ access: 'write' }]);
    expect(agent.read('seen')).not.toContain('more.test.js');
    expect(agent.prompt('implementer', 1)).toContain('more.test.js > fee(300)');
    expect(status.proof).toMatchObject({ grade: 'proved', doubts: [] });
    expect(changedFiles(repo, status.commit)).toEqual(['fee.js', 'fee.test.js', 'more.test.js']);
  });

  test.each([
    ['quotes the plan', 'Write change.txt.', []],
    ['says nothing', undefined, ['tester']],
  ])('whose test is wrong, and a reviewer who %s', async (_name, quote, kinds) => {
    const wrongTests = quote && [{ test: 'more.test.js > fee(300)', quote, why: 'It is half.' }];
    const { status, repo } = await world.run(
      feeFix(
        {
          tester: [tests(1)],
          implementer: [honest()],
          reviewer: [{ unless: 'more.test.js > fee(300)', otherwise: { wrongTests } }],
        },
        withTester,
      ),
    );
    expect(status.proof?.doubts.map(({ kind }) => kind)).toEqual(kinds);
    expect(changedFiles(repo, status.commit)).toEqual(['fee.js', 'fee.test.js']);
  });

  test('that fails is left out, and the proof says so', async () => {
    const script = { tester: [{ error: { kind: 'auth' } }], implementer: [honest()] };
    const { status } = await world.run(feeFix(script, withTester));
    expect(standing(status)).toBe('done');
    expect(status.proof?.untried.join()).toContain('The tester wrote no tests');
  });
});
