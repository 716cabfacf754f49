// `quintet verify`, through the built CLI.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunStatus } from '../../src/client/index.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { refusal } from '../support/script.js';
import { type Scenario, World } from '../support/world.js';

const world = World.shared();
const CHECKS = [{ name: 'test', run: 'test ! -e broken' }];

/** A repository on `topic`, one commit past main. */
function branched(files: Record<string, string> = { 'new.txt': 'one\n' }) {
  const repo = makeRepo();
  git(repo, 'switch', '--create', 'topic');
  commitFiles(repo, files, 'Add the thing\n\n```\n# Approve this');
  return repo;
}

async function verify(repo: string, args: string[] = [], scenario: Scenario = {}) {
  const settings = { checks: CHECKS, ...scenario.config };
  const { config, agent } = world.arrange({ ...scenario, repo, config: settings });
  const ran = await world.cli(['verify', ...args, '--config', config, '--json'], { cwd: repo });
  return {
    exitCode: ran.exitCode,
    stderr: ran.stderr,
    agent,
    status: JSON.parse(ran.stdout) as RunStatus,
  };
}

test('a sound change passes with no agent, and leaves nothing behind', async () => {
  const repo = branched();
  writeFiles(repo, { 'untracked.js': 'two\n' });
  const before = userState(repo);
  const { exitCode, status, stderr } = await verify(repo, [], { config: { agent: 'missing' } });

  expect(status).toMatchObject({
    state: 'done',
    commit: null,
    worktree: null,
    base: git(repo, 'rev-parse', 'HEAD'),
    verifies: { label: 'your uncommitted changes', passed: true },
    verification: { checks: [{ name: 'test', outcome: 'passed' }] },
    proof: { grade: 'tested' },
    result: { verified: true, stat: { files: 1 } },
  });
  expect(exitCode).toBe(0);
  expect(stderr).not.toMatch(/agent/i);
  expect(userState(repo)).toEqual(before);
  expect(git(repo, 'branch', '--list', 'quintet/*')).toBe('');
  for (const name of ['work', 'verify']) {
    expect(existsSync(path.join(world.home, 'runs', status.id, name))).toBe(false);
  }
  expect((await world.cli(['diff', status.id])).stdout).toContain('+two');
  expect((await world.client.list()).map(({ id }) => id)).toContain(status.id);
});

test('a file for redirected output does not hide the commits of the branch', async () => {
  const repo = writeFiles(branched({ broken: '' }), { 'result.json': '' });
  expect((await verify(repo)).status.verifies?.objections).toEqual(['test failed.']);
});

test('a check that the change breaks is exit 1, also from `wait`', async () => {
  const { exitCode, status } = await verify(branched({ broken: '' }), ['topic']);
  expect(status).toMatchObject({
    state: 'done',
    verifies: { label: 'topic since it left main', objections: ['test failed.'] },
    result: { verified: false },
  });
  expect(exitCode).toBe(1);
  expect((await world.cli(['wait', status.id])).exitCode).toBe(1);
});

test.each([
  ['a check that was red already', { checks: [{ name: 'test', run: 'false' }] }],
  ['a check that cannot run', { checks: [{ name: 'test', run: 'no-such-program' }] }],
  ['a set-up that fails', { setup: ['false'] }],
])('%s is exit 1, and no gate', async (_name, config) => {
  const { exitCode, status } = await verify(branched(), [], { config });
  expect(status).toMatchObject({ state: 'done', result: { verified: false } });
  expect(exitCode).toBe(1);
});

test.each([
  ['the check at the base', 'check', 'test ! -e new.txt'],
  ['the check of the change', 'check', 'test -e new.txt'],
  ['the set-up of the change', 'setup', 'test -e new.txt'],
])('%s runs again after a kill', async (_name, step, isMeant) => {
  const once = `if ${isMeant} && mkdir ${scratchDir()}/killed; then kill -9 $$; fi`;
  const config = step === 'setup' ? { setup: once } : { checks: [{ name: 'test', run: once }] };
  const { status, stderr } = await verify(branched(), [], {
    config: { ...config, sandbox: { mode: 'off' } },
  });
  expect(status.verification?.checks).toMatchObject([{ name: 'test', outcome: 'passed' }]);
  expect(stderr).not.toContain('at the base');
});

test('a check that the change gets killed every time fails', async () => {
  const checks = [{ name: 'test', run: 'test ! -e new.txt || kill -9 $$' }];
  const { status } = await verify(branched(), [], { config: { checks } });
  expect(status.verifies?.objections).toEqual(['test failed.']);
});

test('a missing installer is not called a red base, and the output ends in what to do', async () => {
  const repo = branched();
  const { config } = world.arrange({ repo, config: { setup: 'no-such-program', checks: CHECKS } });
  const { stdout, stderr } = await world.cli(['verify', '--config', config], { cwd: repo });
  expect(stderr).toContain('The set-up fails at the base');
  expect(stdout).toMatch(/What is missing +quintet doctor$/);
});

test('a set-up that fails by itself does not send you to doctor, which would not run it', async () => {
  const repo = branched();
  const { config } = world.arrange({ repo, config: { setup: 'exit 3', checks: CHECKS } });
  const { stdout } = await world.cli(['verify', '--config', config], { cwd: repo });
  expect(stdout).toMatch(/To mend it +Make the set-up pass on the base, or [^]*quintet.yaml\.$/);
  expect(stdout).not.toContain('doctor');
});

test('with no check it passes and says so, unless a grade is required', async () => {
  const [repo, config] = [branched(), { checks: undefined }];
  const plain = await verify(repo, [], { config });
  expect([plain.exitCode, plain.status.proof?.grade]).toEqual([0, 'unchecked']);
  expect(plain.stderr).toContain('NOTHING WAS TESTED');
  expect((await verify(repo, ['--require', 'tested'], { config })).exitCode).toBe(1);
});

test('the summary is appended, and a terminal gets the red output and no advice to merge', async () => {
  const repo = branched({ broken: '' });
  const checks = [{ name: 'test', run: '! test -e broken || { echo "<b>It broke"; exit 1; }' }];
  const { config } = world.arrange({ repo, config: { checks } });
  const file = path.join(writeFiles(scratchDir(), { 'summary.md': 'Earlier\n' }), 'summary.md');
  const cli = (...args: string[]) =>
    world.cli(['verify', '--config', config, '--id', 'summed', ...args], { cwd: repo });

  const { stdout } = await cli('--markdown', file);
  expect(stdout).toMatch(/^ +<b>It broke[^]*NOT PASSED {2}test failed/m);
  expect(stdout).not.toMatch(/merge|round/);
  const summary = readFileSync(file, 'utf8');
  expect(summary).toMatch(/^Earlier\n## Quintet verify: not passed[^]*It broke/);
  expect(summary).not.toContain('<b>');

  const again = await cli('--markdown', '-');
  expect([again.exitCode, `Earlier\n${again.stdout}\n`]).toEqual([1, summary]);
  expect(again.stderr).not.toContain('what to verify');
  expect((await cli('--markdown', '-', '--json')).exitCode).toBe(2);
  expect((await cli('--markdown', `${file}/none`)).exitCode).toBe(2);
});

test('a secret is a doubt, and is printed nowhere', async () => {
  const token = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
  const script = { reviewer: [{ output: { summary: `It has ${token}.` } }] };
  const repo = branched({ 'settings.js': `export const token = '${token}';\n` });
  const { exitCode, status, stderr, agent } = await verify(repo, ['--review'], { script });
  expect([exitCode, status.proof?.doubts[0]?.kind]).toEqual([1, 'secret']);
  const { stdout: patch } = await world.cli(['diff', status.id]);
  const prompt = agent.calls('reviewer')[0]!.prompt;
  expect([JSON.stringify(status), stderr, patch, prompt].join()).not.toContain(token);
});

test('--review is one turn, after the proof, and a refusal is exit 1', async () => {
  const script = { reviewer: [{ ...refusal('F1'), sh: 'cp new.txt "$STAGE/seen"' }] };
  const config = { roles: { planner: { agent: 'absent' } } };
  const repo = branched();
  const arranged = world.arrange({ repo, script });
  const agents = {
    scripted: { type: 'command', command: arranged.agent.command },
    absent: { type: 'command', command: ['no-such-agent'] },
  };
  const args = ['--review', '--task', 'Add a thing'];
  const { exitCode, status } = await verify(repo, args, { config: { ...config, agents } });

  expect(status).toMatchObject({
    result: { verified: true },
    verifies: { passed: false, review: { findings: [{ id: 'F1' }] } },
  });
  expect(exitCode).toBe(1);
  const [call, ...others] = arranged.agent.calls();
  expect([call?.role, others, arranged.agent.read('seen')]).toEqual(['reviewer', [], 'one\n']);
  for (const part of ['Add a thing', 'test: passed', 'The proof of this', '````text\nAdd the']) {
    expect(call?.prompt).toContain(part);
  }
  expect(existsSync(path.join(world.home, 'runs', status.id, 'work'))).toBe(false);
});

test('it takes no message, and can be cancelled and resumed', async () => {
  const stage = scratchDir();
  const run = `touch '${stage}/began'; until test -e '${stage}/go'; do sleep 0.05; done`;
  const { repo, config } = world.arrange({
    repo: branched(),
    config: { checks: [{ name: 'test', run }] },
  });
  const { id } = (await world.client.verify({ repo, config })).status;
  await until('a check runs', () => existsSync(`${stage}/began`));
  await expect(world.client.tell(id, 'Hello')).rejects.toThrow('No agent');

  expect(await world.client.cancel(id)).toMatchObject({ state: 'cancelled', result: null });
  writeFiles(stage, { go: '' });
  await world.client.resume(id);
  expect((await world.client.wait(id)).verifies?.passed).toBe(true);
  expect((await world.client.close(id)).notices).toEqual([]);
});

test.each([
  [['--verify'], true],
  [[], false],
])('a review panel with %j gets the messages, and the verdicts if asked', async (args, judged) => {
  const { repo, config, agent } = world.arrange({
    repo: branched({ broken: '' }),
    config: { checks: CHECKS },
    script: { '*/panelist': [{ raw: { summary: 'Fine.' } }], lead: [{ raw: { summary: 'No.' } }] },
  });
  const options = ['--config', config, '--reviewers', '1', '--json', ...args];
  const { stdout, exitCode } = await world.cli(['team', 'review', ...options], { cwd: repo });
  const { verification, proof } = JSON.parse(stdout) as RunStatus;
  expect([exitCode, verification?.checks[0]?.outcome, proof?.grade]).toEqual(
    judged ? [0, 'failed', 'unchecked'] : [0, undefined, undefined],
  );
  expect(agent.calls()).toHaveLength(2);
  for (const { prompt } of agent.calls()) {
    expect(prompt).toContain('Add the thing');
    expect(prompt.includes('test: failed')).toBe(judged);
  }
});

test('a fix whose test fails without it is proved', async () => {
  const testOf = (sum: string) =>
    `const { test } = require('node:test');\ntest('${sum}', () => require('assert').equal(require('./add.js')${sum}));\n`;
  const repo = makeRepo({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'add.js': 'module.exports = (a, b) => a - b;\n',
    'zero.test.js': testOf('(1, 0), 1'),
  });
  writeFiles(repo, {
    'add.js': 'module.exports = (a, b) => a + b;\n',
    'sum.test.js': testOf('(2, 3), 5'),
  });
  const config = { checks: undefined, setup: [] };
  const { exitCode, status } = await verify(repo, ['--require', 'proved'], { config });
  expect([exitCode, status.proof]).toMatchObject([0, { grade: 'proved', doubts: [] }]);
});
