// Whole runs on the real Claude Code binary, against a scripted model server.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { identify } from '../../../src/processes/table.js';
import { readRecords } from '../../../src/processes/records.js';
import {
  call,
  claudeEnv,
  handOff,
  type ModelRequest,
  type Reply,
  startModelServer,
} from '../../support/model-server.js';
import { changedFiles, git, makeRepo } from '../../support/repo.js';
import { atEnd, until } from '../../support/scratch.js';
import { World } from '../../support/world.js';

const world = new World();

const roleOf = ({ prompt }: ModelRequest) => /You are the (\w+) on a small team/.exec(prompt)![1]!;
const cwdOf = ({ prompt }: ModelRequest) =>
  /Your working directory is (.*), a checkout/.exec(prompt)![1]!;
const write = (request: ModelRequest, file: string) =>
  call('Write', { file_path: path.join(cwdOf(request), file), content: 'hello\n' });

const implemented = handOff({
  summary: 'Wrote it.',
  steps: [{ id: '1', status: 'done' }],
  commitMessage: 'feat: greet',
});
const checklist = Array.from({ length: 9 }, (_, index) => ({
  item: index + 1,
  pass: true,
  note: 'Seen.',
}));

/** Starts a run in which the implementer gives these replies, one for each tool call so far. */
async function start(
  id: string,
  implementer: (request: ModelRequest) => Reply[],
  { setup = '[]', explorer = [] as Reply[] } = {},
) {
  const server = await startModelServer((request) => {
    const replies: Record<string, Reply[]> = {
      explorer: [
        ...explorer,
        call('Read', { file_path: path.join(cwdOf(request), 'README.md') }),
        handOff({ summary: 'A README.' }),
      ],
      planner: [
        handOff({
          description: 'Greet',
          goal: 'Greet.',
          steps: [{ id: '1', text: 'Write it.' }],
          acceptance: ['It greets.'],
        }),
      ],
      implementer: implementer(request),
      reviewer: [
        write(request, 'sneaky.txt'),
        handOff({ verdict: 'approved', summary: 'Sound.', checklist }),
      ],
    };
    return replies[roleOf(request)]![request.toolResults.length]!;
  });
  atEnd(() => server.close());
  const repo = makeRepo({
    'quintet.yaml': `setup: ${setup}\nchecks: [{ name: test, run: "true" }]`,
  });
  await world.cli(['run', 'Greet', '--yes', '--detach', '--id', id], {
    cwd: repo,
    env: claudeEnv(server.url),
  });
  const requests = (role: string) => server.requests.filter((request) => roleOf(request) === role);
  return { repo, requests, env: claudeEnv(server.url), wait: () => world.client.wait(id) };
}

test('Claude Code is the default agent, and takes a task to a commit', async () => {
  const { repo, requests, wait } = await start('whole', (request) => [
    write(request, 'hello.txt'),
    call('Bash', { command: 'cat hello.txt && git status --short' }),
    implemented,
  ]);
  const status = await wait();

  expect(status).toMatchObject({ state: 'done', warnings: [] });
  expect(changedFiles(repo, status.commit)).toEqual(['hello.txt']);
  expect(git(repo, 'log', '-1', '--format=%B', status.branch)).toBe('feat: greet');
  expect(status.usage.costUsd).toBeGreaterThan(0);
  expect(requests('explorer').at(-1)!.toolResults[0]!.text).toContain('# Sample');
  expect(requests('implementer').at(-1)!.toolResults[1]!.text).toMatch(/hello[^]*\?\? hello.txt/);
  expect(requests('reviewer').at(-1)!.toolResults).toMatchObject([{ isError: true }]);
});

test("the stand-in files of a reader's shell are neither committed nor taken for the set-up's", async () => {
  const untilThere = (file: string) => `until [ -e ${file} ]; do sleep 0.1; done`;
  const setup = `case $PWD in */work/*) ${untilThere('go')}; rm go; ls -A >seen.new; mv seen.new seen ;; esac`;
  const shellName = `explorer-of-${process.pid}`;
  const command = `sh -c '${untilThere('.git/leave')}' ${shellName}; cat seen; touch mine`;
  const ended = path.join(world.home, 'runs/beside/ended-setup.json');
  const { repo, requests, wait } = await start(
    'beside',
    (request) => [write(request, 'hello.txt'), implemented],
    {
      setup: JSON.stringify(setup),
      explorer: [call('Bash', { command })],
    },
  );
  const inWork = (file: string) => path.join(world.home, 'runs/beside/work', file);
  function isShell(pid: string) {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').endsWith(`\0${shellName}\0`);
    } catch {
      return false;
    }
  }
  // The stand-ins are no sign of it: Claude Code also makes and removes them once before.
  await until("the explorer's shell runs", () => readdirSync('/proc').some(isShell));
  writeFileSync(inWork('go'), '');
  await until('the set-up has ended', () => existsSync(ended));
  writeFileSync(inWork('.git/leave'), '');

  const { commit, warnings } = await wait();
  expect([changedFiles(repo, commit), warnings]).toEqual([['hello.txt'], []]);
  expect(requests('explorer').at(-1)!.toolResults[0]!.text).toMatch(
    /^\.mcp\.json$[^]*Read-only file/m,
  );
  expect(readFileSync(inWork('.git/info/exclude'), 'utf8')).toMatch(/^\/seen$/m);
  expect(readFileSync(inWork('.git/info/exclude'), 'utf8')).not.toContain('.mcp.json');
});

test('after kill -9 in the middle of a command, its conversation goes on', async () => {
  const { repo, requests, wait } = await start('killed', (request) =>
    request.prompt.includes('Take stock first')
      ? [write(request, 'second.txt'), implemented]
      : [write(request, 'first.txt'), call('Bash', { command: 'touch started.txt; sleep 600' })],
  );
  await until('the command runs', () =>
    existsSync(path.join(world.home, 'runs/killed/work/started.txt')),
  );
  const claude = readRecords(path.join(world.home, 'processes'))[0]!.leader!;

  await world.kill('worker', 'server');
  await until('Claude Code is gone', () => !identify(claude));

  expect(changedFiles(repo, (await wait()).commit)).toEqual([
    'first.txt',
    'second.txt',
    'started.txt',
  ]);
  expect(JSON.stringify(requests('implementer').at(-1)!.messages)).toMatch(
    /"name":"Write".*first\.txt.*Take stock first/,
  );
  expect([requests('explorer').length, requests('planner').length]).toEqual([2, 1]);
});

test('a follow-up goes on in the conversation, from another checkout', async () => {
  const { repo, requests, wait, env } = await start('again', (request) => [
    write(request, request.prompt.includes('continues finished work') ? 'more.txt' : 'hello.txt'),
    handOff({
      summary: 'Wrote it.',
      steps: ['1', 's1'].map((id) => ({ id, status: 'done' })),
      commitMessage: 'feat: greet',
    }),
  ]);
  await wait();
  await world.client.close('again');
  const before = requests('implementer').length;
  const { stdout } = await world.cli(['follow-up', 'again', 'More', '--json'], { env });
  expect(changedFiles(repo, JSON.parse(stdout).commit)).toEqual(['more.txt']);
  expect(requests('implementer')[before]!.prompts).toHaveLength(2);
});
