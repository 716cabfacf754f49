import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { changedFiles, makeRepo } from '../../support/repo.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { suite } from '../../support/suite.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const checks = [{ name: 'test', run: 'node --test' }];

test('a base that another run found green is not checked again, and still counts', async () => {
  const repo = makeRepo(suite({ 'holds at first': '!change' }));
  const config = { checks, limits: { rounds: 1 } };
  await world.run({ repo, config });
  const { id, status } = await world.run({ repo, config });

  expect(status.verification).toMatchObject({ newFailures: ['a.test.js > holds at first'] });
  const scheduled = (await world.history(id)).events!.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.activityType?.name ?? [],
  );
  expect(scheduled.toSorted()).toEqual(
    ['prepare', 'explore', 'plan', 'implement', 'review', 'verify', 'prove'].toSorted(),
  );
});

test('tests are sorted against the baseline, and only new failures are sent for repair', async () => {
  const flip = JSON.stringify(path.join(scratchDir(), 'flipped'));
  const files = suite({
    known: 'false',
    mended: 'change',
    broken: 'change !== "round 1"',
    flaky: `change !== "round 2" || fs.existsSync(${flip}) || fs.writeFileSync(${flip}, "")`,
  });
  const { status, agent } = await world.run({ files, config: { checks } });

  expect(status).toMatchObject({ state: 'done', round: 2, result: { verified: true } });
  expect(status.verification).toMatchObject({
    newFailures: [],
    knownFailures: ['a.test.js > known'],
    fixed: ['a.test.js > mended'],
    flaky: ['a.test.js > flaky'],
    vanished: [],
  });
  const [, toMend = ''] = /Tests to mend:([^]*)The end of its output/.exec(
    agent.prompt('implementer', 1),
  )!;
  expect(toMend.match(/^- .*/gm)).toEqual(['- a.test.js > broken']);
});

test('a test in mustPass blocks though it was red at the base; twice red is stuck', async () => {
  const { status } = await world.run({
    files: suite({ wanted: 'false' }),
    script: { planner: [{ output: { mustPass: ['wanted'] } }] },
    config: { checks },
  });
  expect(status).toMatchObject({
    round: 2,
    gates: [{ text: expect.stringMatching(/two rounds running.*wanted/) }],
  });
});

test('the baseline is taken once for a tree, and what checks write is not committed', async () => {
  const counter = path.join(scratchDir(), 'count');
  const repo = makeRepo();
  const config = {
    checks: [
      { name: 'test', run: `echo >> '${counter}'; echo x > report.xml; echo x >> README.md` },
    ],
  };
  await world.run({ repo, config });
  const { status } = await world.run({ repo, config });
  expect(readFileSync(counter, 'utf8')).toBe('\n\n\n');
  expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
});

test('a check that hangs is ended, and fails', async () => {
  const hangs = { name: 'test', run: 'if grep -s 1 change.txt; then sleep 600; fi', timeout: '2s' };
  const { status, agent } = await world.run({ config: { checks: [hangs] } });
  expect(status).toMatchObject({ state: 'done', round: 2 });
  expect(agent.prompt('implementer', 1)).toContain('timed out');
});

describe('what cannot be verified waits for a person, and no agent is sent to mend it', () => {
  test.each([
    ['no check is found', undefined],
    ['a check is red at the base with no test results', [{ name: 'lint', run: 'exit 3' }]],
  ])('%s', async (_, configured) => {
    const { status, agent, answer } = await world.run({ config: { checks: configured } });
    expect(standing(status)).toBe('unverified');
    expect((await answer('accept')).result).toMatchObject({
      verified: false,
      unresolved: [expect.stringMatching(/^Unverified/)],
    });
    expect(agent.calls('implementer')).toHaveLength(1);
  });

  test("a missing tool is tried again with the answering shell's PATH", async () => {
    const { id, status, wait } = await world.run({
      config: { checks: [{ name: 'test', run: 'the-tool' }] },
    });
    expect(status.gates).toMatchObject([
      { kind: 'unverified', text: expect.stringContaining('exit code 127') },
    ]);
    const bin = writeFiles(scratchDir(), { 'the-tool': '#!/bin/sh\n' });
    await world
      .clientWith({ PATH: `${bin}:${world.env.PATH}` })
      .answer(id, 'unverified-1', 'retry');
    expect((await wait()).result).toMatchObject({ verified: true });
  });

  test('a tool that goes missing in mid-run is not blamed on the change', async () => {
    const tool = path.join(writeFiles(scratchDir(), { tool: '#!/bin/sh\nrm "$0"\n' }), 'tool');
    const { status } = await world.run({ config: { checks: [{ name: 'test', run: tool }] } });
    expect(status).toMatchObject({ round: 1, gates: [{ kind: 'unverified' }] });
  });

  test('a failing set-up asks before any code is written, and once only', async () => {
    const { status, agent, answer } = await world.run({
      config: { setup: 'echo No network; exit 1' },
    });
    expect(status.gates).toMatchObject([
      { kind: 'unverified', text: expect.stringContaining('No network') },
    ]);
    expect(agent.roles()).toEqual(['explorer', 'planner']);
    expect((await answer('accept')).result).toMatchObject({ verified: false });
  });

  test('the person may send it to the implementer after all', async () => {
    const { answer } = await world.run({
      config: { checks: [{ name: 'test', run: 'grep 2 change.txt' }] },
    });
    expect(await answer('repair')).toMatchObject({ round: 2, result: { verified: true } });
  });

  test('`checks: []` has accepted it already', async () => {
    const { status } = await world.run({ config: { checks: [] } });
    expect(status).toMatchObject({ state: 'done', result: { verified: false } });
  });
});

test('set-up runs again when the candidate changes a dependency file', async () => {
  const { status } = await world.run({
    files: { 'package.json': '{}' },
    script: { implementer: [{ sh: `echo '{"dependencies":{}}' > package.json` }] },
    config: {
      setup: 'cp package.json installed',
      checks: [{ name: 'test', run: 'cmp package.json installed' }],
    },
  });
  expect(status).toMatchObject({ state: 'done', round: 1 });
});

describe('a broken change does not pass on', () => {
  const oneRound = { limits: { rounds: 1 } };

  test("the base's build", async () => {
    const { status } = await world.run({
      files: { '.gitignore': 'dist/', 'src/a': '', 'src/b': '' },
      script: { implementer: [{ sh: 'rm src/b' }] },
      config: {
        checks: [{ name: 'test', run: 'mkdir -p dist; cp src/* dist; test -e dist/b' }],
        ...oneRound,
      },
    });
    expect(standing(status)).toBe('stuck');
  });

  test('a file that its first, failing run has written', async () => {
    const files = suite({
      golden: '!change || fs.existsSync("golden") || fs.writeFileSync("golden", "")',
    });
    const { status } = await world.run({ files, config: { checks, ...oneRound } });
    expect(status.verification).toMatchObject({ newFailures: ['a.test.js > golden'], flaky: [] });
  });

  test("another run's red baseline", async () => {
    const repo = makeRepo(suite({ db: 'process.env.DB && !change' }));
    await world.run({ repo, config: { checks } });
    const { status } = await world.run(
      { repo, config: { checks, ...oneRound } },
      world.clientWith({ DB: 'up' }),
    );
    expect(status.verification).toMatchObject({ newFailures: ['a.test.js > db'] });
  });

  test("the user's own Python package, which comes later on the path", async () => {
    const repo = makeRepo({ 'pyproject.toml': '', 'src/pkg.py': '' });
    const { status } = await world.run(
      {
        repo,
        script: { implementer: [{ sh: 'echo "raise SystemExit(1)" > src/pkg.py' }] },
        config: { checks: [{ name: 'test', run: 'python3 -B -c "import pkg"' }], ...oneRound },
      },
      world.clientWith({ PYTHONPATH: path.join(repo, 'src') }),
    );
    expect(standing(status)).toBe('stuck');
  });
});
