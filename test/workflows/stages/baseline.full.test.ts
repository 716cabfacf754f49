// The base excuses a failure, or puts the blame on a change, only when it can be believed.
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { makeRepo } from '../../support/repo.js';
import { scratchDir, until, writeFiles } from '../../support/scratch.js';
import { suite } from '../../support/suite.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const checks = [{ name: 'test', run: 'node --test' }];
const READERS = ['explorer', 'planner'];
const oneRound = { checks, limits: { rounds: 1 } };

/** A file outside every checkout, and its path as JavaScript. */
function mark(): [string, string] {
  const file = path.join(scratchDir(), 'mark');
  return [file, JSON.stringify(file)];
}

describe('a red base', () => {
  test('that was a flake excuses nothing', async () => {
    const [, count] = mark();
    const third = `(fs.appendFileSync(${count}, '.'), fs.statSync(${count}).size > 2)`;
    const files = suite({ steady: 'true', shaky: `${third} && !change` });
    const { status } = await world.run({ files, config: oneRound });
    expect(status.verification).toMatchObject({
      newFailures: ['a.test.js > shaky'],
      knownFailures: [],
    });
  });

  test("that another run's check caused is measured again once that has ended", async () => {
    // In the shared one, another test could ask to run alone between these two runs' checks.
    const world = new World();
    const [[port, taken], [ran, candidateRan]] = [mark(), mark()];
    const holdsPort = `[ -e change.txt ] || { touch '${port}'; while [ ! -e '${port}.go' ]; do sleep 0.1; done; rm '${port}'; }`;
    const other = await world.start({ config: { checks: [{ name: 'test', run: holdsPort }] } });
    await until('the port is taken', () => existsSync(port));

    const binds = `(change && fs.writeFileSync(${candidateRan}, ''), !fs.existsSync(${taken}) && !change)`;
    const { wait } = await world.start({
      files: suite({ steady: 'true', binds }),
      config: oneRound,
    });
    await until('the candidate is tested', () => existsSync(ran));
    writeFileSync(`${port}.go`, '');
    expect((await wait()).verification).toMatchObject({ newFailures: ['a.test.js > binds'] });
    expect(standing(await other.wait())).toBe('done');
  });

  test('that now fails in another way is warned of', async () => {
    const files = suite({ steady: 'true', same: 'false', other: 'change ? change.a.b : false' });
    const { status } = await world.run({ files, config: { checks } });
    expect(status).toMatchObject({
      result: { verified: true },
      warnings: [expect.stringMatching(/another way: a\.test\.js > other\.$/)],
    });
  });

  test('behind a command that hides its exit code is still compared test by test', async () => {
    const { status } = await world.run({
      files: suite({ steady: 'true', known: 'false', broken: '!change' }),
      config: { ...oneRound, checks: [{ name: 'test', run: 'node --test | cat' }] },
    });
    expect(status.verification).toMatchObject({ newFailures: ['a.test.js > broken'] });
  });

  test('that is green without the probes is checked without them', async () => {
    const run = 'case $NODE_OPTIONS in *preload*) exit 1 ;; esac; ! grep -s "round 1" change.txt';
    const { status } = await world.run({ config: { checks: [{ name: 'test', run }] } });
    expect(status).toMatchObject({
      round: 2,
      result: { verified: true },
      warnings: [expect.stringContaining('by its exit code alone')],
    });
  });
});

describe('a green base', () => {
  test('whose service has stopped blames no change, in this run or the next', async () => {
    const [service, up] = mark();
    writeFileSync(service, '');
    const repo = makeRepo(suite({ steady: 'true', db: `fs.existsSync(${up})` }));
    await world.run({ repo, config: { checks } });
    rmSync(service);

    const first = await world.run({ repo, config: { checks } });
    const second = await world.run({ repo, config: { checks } });
    const asks = {
      round: 1,
      gates: [
        { kind: 'unverified', text: expect.stringMatching(/> db passed at the base earlier/) },
      ],
    };
    expect([first.status, second.status]).toMatchObject([asks, asks]);
    expect(await first.answer('retry')).toMatchObject(asks);
    writeFileSync(service, '');
    expect(await first.answer('retry')).toMatchObject({ round: 1, result: { verified: true } });
  });

  test('is forgotten after a day', async () => {
    const [counter] = mark();
    const config = { checks: [{ name: 'test', run: `echo '${counter}'; echo >> '${counter}'` }] };
    const repo = makeRepo();
    await world.run({ repo, config });
    const cache = path.join(world.home, 'baselines');
    const [file = ''] = readdirSync(cache)
      .map((name) => path.join(cache, name))
      .filter((each) => existsSync(each) && readFileSync(each, 'utf8').includes(counter));
    const yesterday = new Date(Date.now() - 24 * 3_600_000);
    utimesSync(file, yesterday, yesterday);
    await world.run({ repo, config });
    expect(readFileSync(counter, 'utf8')).toHaveLength(4);
  });
});

describe('a check that cannot run at all', () => {
  test.each([
    ['its program', 'the-tool', 'not found', []],
    ["a module of Python's", 'python3 -m the_tool', 'No module named the_tool', []],
    ['a program that it starts', 'sh -c the-tool', 'not found', READERS],
    ['a package', `node -e 'require("the-tool")'`, "Cannot find module 'the-tool'", READERS],
  ])('for want of %s asks before any code is written, and once only', async (_, run, said, had) => {
    const { status, agent, answer } = await world.run({
      config: { checks: [{ name: 'test', run }] },
    });
    expect(status.gates).toMatchObject([
      { kind: 'unverified', text: expect.stringContaining(said) },
    ]);
    expect(agent.roles()).toEqual(had);
    expect((await answer('accept')).result).toMatchObject({ verified: false });
  });

  test('is not one that lacks what the task is to write', async () => {
    const { status } = await world.run({
      script: { implementer: [{ sh: 'touch add.js' }] },
      config: { checks: [{ name: 'test', run: `node -e 'require("./add")'` }] },
    });
    expect(status.result).toMatchObject({ verified: true });
  });
});

describe('the two-round rule', () => {
  test.each([
    ['a set-up', { setup: '! cat change.txt' }, /^setup has failed in two rounds[^]*round 2/],
    [
      'a check with no tests',
      { checks: [{ name: 'build', run: '[ ! -e change.txt ] || { echo Broken; exit 1; }' }] },
      /^build has failed in two rounds[^]*Broken/,
    ],
  ])('holds for %s', async (_, config, text) => {
    const { status } = await world.run({ config });
    expect(status).toMatchObject({ round: 2, gates: [{ text: expect.stringMatching(text) }] });
  });
});

test('the reviewer is given every vanished test, and its ruling holds for those alone', async () => {
  const numbered = (from: number, to: number) =>
    `for (let n = ${from}; n < ${to}; n++) require('node:test')('t' + n, () => {});`;
  const stage = writeFiles(scratchDir(), {
    first: numbered(250, 300),
    second: `${numbered(200, 250)}`,
  });
  const { status, agent } = await world.run({
    repo: writeFiles(makeRepo({ 'a.test.js': numbered(0, 300) }), {
      '.git/hooks/pre-commit': '#!/bin/sh\ngrep -q "n = 200" a.test.js',
    }),
    script: {
      implementer: ['first', 'second'].map((name) => ({ sh: `cp '${stage}/${name}' a.test.js` })),
    },
    config: { checks },
  });
  expect(standing(status)).toBe('done');
  const rulings = agent
    .calls('reviewer')
    .filter(({ prompt }) => prompt.includes('# Vanished tests'));
  expect(rulings).toHaveLength(2);
  expect(rulings[0]!.prompt).not.toContain('(50 more)');
  const [, file = ''] = /Read the rest in (.+?), and/.exec(rulings[1]!.prompt)!;
  expect(readFileSync(file, 'utf8')).toMatch(/^a.test.js > t250\n[^]*t299\n$/);
});
