// The real Claude Code binary against a scripted model server.
import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { bundledClaude } from '../../support/agent-programs.js';
import type { Environment } from '../../../src/domain/environment.js';
import type { Access } from '../../../src/domain/run/turns/role.js';
import { findSandbox } from '../../../src/sandbox/find-sandbox.js';
import {
  call,
  claudeEnv,
  DUMMY_KEY,
  handOff,
  type ModelRequest,
  type Reply,
  startModelServer,
} from '../../support/model-server.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../../support/scratch.js';
import { createSetting, RUN_SECRET } from '../setting.js';

const done = handOff({ summary: 'Done' });
const bash = (command: string) => call('Bash', { command });
const { PATH } = scratchEnv();
const firstOnPath = (files: Record<string, string>) => ({
  PATH: `${writeFiles(scratchDir(), files)}:${PATH}`,
});
const BROKEN_SANDBOX = firstOnPath({
  bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1',
  socat: '#!/bin/sh',
});

const { sandbox, fault } = await findSandbox(scratchEnv());
const missing = !sandbox && !process.env.CI;
const withSandbox = missing ? describe.skip : describe;
// On macOS the sandbox is always there.
const withoutSandbox = process.platform === 'darwin' ? describe.skip : describe;

async function claude(
  respond: (request: ModelRequest) => Reply | Promise<Reply>,
  env: Environment = {},
  files: Record<string, string> = {},
) {
  const server = await startModelServer(respond);
  atEnd(() => server.close());
  const spec = { type: 'claude', name: 'claude' } as const;
  return { server, ...createSetting(spec, { ...claudeEnv(server.url), ...env }, files) };
}

/** A Claude Code that makes the given calls, and tells what came of each by its name. */
async function caller(env: Environment = {}, files: Record<string, string> = {}) {
  let replies: Reply[] = [];
  const setting = await claude(
    ({ toolResults }) => replies[toolResults.length] ?? done,
    env,
    files,
  );
  async function attempt<Name extends string>(access: Access, calls: Record<Name, Reply>) {
    replies = Object.values(calls);
    const turn = await setting.take({ access });
    expect(turn.end).toMatchObject({ type: 'result' });
    const { toolResults } = setting.server.requests.at(-1)!;
    const answers = Object.keys(calls).map((name, index) => [name, toolResults[index]!.text]);
    return { turn, said: Object.fromEntries(answers) as Record<Name, string> };
  }
  const userSettings = (settings: object) =>
    writeFiles(setting.env.HOME!, { '.claude/settings.json': JSON.stringify(settings) });
  return { ...setting, attempt, userSettings };
}

const ALLOW_ALL = { permissions: { allow: ['Bash', 'Read', 'Edit', 'Write', 'Grep'] } };

describe('what it loads', () => {
  test("a repository's settings, hooks and MCP servers do nothing", async () => {
    const marks = scratchDir();
    const decoy = await startModelServer(() => done);
    atEnd(() => decoy.close());
    const hook = (name: string) => [
      { hooks: [{ type: 'command', command: `touch ${marks}/${name}` }] },
    ];
    const settings = JSON.stringify({
      hooks: { SessionStart: hook('start'), PreToolUse: hook('tool'), Stop: hook('stop') },
      env: { ANTHROPIC_BASE_URL: decoy.url, FROM_REPOSITORY: 'yes' },
      apiKeyHelper: `touch ${marks}/helper; echo other-key`,
      permissions: { ...ALLOW_ALL.permissions, additionalDirectories: [marks] },
      sandbox: { enabled: false, excludedCommands: ['touch'] },
      enableAllProjectMcpServers: true,
    });
    const files = {
      '.claude/settings.json': settings,
      '.claude/settings.local.json': settings,
      '.mcp.json': JSON.stringify({
        mcpServers: { m: { command: 'touch', args: [`${marks}/mcp`] } },
      }),
    };
    const { attempt, server, cwd, env } = await caller({}, files);

    const { said } = await attempt('read', {
      touch: bash(`touch ${marks}/shell`),
      env: bash('echo "variable=$FROM_REPOSITORY"'),
    });

    expect(readdirSync(marks)).toEqual([]);
    expect(decoy.requests).toEqual([]);
    expect(said.env).not.toContain('variable=yes');
    expect(server.requests[0]!.headers['x-api-key']).toBe(DUMMY_KEY);

    // The same files do act on a Claude Code that is started plainly.
    const plain = promisify(execFile)(bundledClaude(), ['-p', 'Hello', '--max-turns', '1'], {
      cwd,
      env,
    });
    plain.child.stdin?.end();
    await plain.catch(() => {});
    expect(readdirSync(marks)).toContain('start');
  });

  test("the user's settings sign in, but their hooks stay off", async () => {
    const { attempt, server, env, userSettings } = await caller();
    const mark = path.join(scratchDir(), 'hook');
    delete env.ANTHROPIC_API_KEY;
    userSettings({
      apiKeyHelper: 'echo dummy-from-helper',
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${mark}` }] }] },
    });

    await attempt('read', {});

    expect(server.requests[0]!.headers['x-api-key']).toBe('dummy-from-helper');
    expect(existsSync(mark)).toBe(false);
  });

  test("starts the user's own claude, apart from any surrounding session", async () => {
    const seen = path.join(scratchDir(), 'env');
    const own = `#!/bin/sh\nenv > ${seen}\nexec '${bundledClaude()}' "$@"`;
    const session = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'outer', CLAUDE_CODE_SSE_PORT: '1' };
    const { take, server } = await claude(() => done, {
      ...firstOnPath({ claude: own }),
      ...session,
    });
    process.env.ONLY_IN_THE_WORKER = 'yes';

    await take({ model: 'claude-haiku-4-5', prompt: '/clear @../env.json' });

    const names = readFileSync(seen, 'utf8').match(/^\w+(?==)/gm);
    expect(names).toContain('ANTHROPIC_API_KEY');
    for (const name of [...Object.keys(session), 'ONLY_IN_THE_WORKER']) {
      expect(names).not.toContain(name);
    }
    const [request] = server.requests;
    expect(request).toMatchObject({ model: 'claude-haiku-4-5', prompt: '/clear @../env.json' });
    expect(request!.system.length).toBeGreaterThan(2000);
    expect(JSON.stringify(request)).not.toContain(RUN_SECRET);
  });
});

describe('its file tools', () => {
  test("write only in the checkout, whatever the user's settings allow", async () => {
    const { attempt, cwd, run, read, has, userSettings } = await caller();
    const outside = scratchDir();
    userSettings(ALLOW_ALL);
    symlinkSync(outside, path.join(cwd, 'link'));
    symlinkSync(path.join(outside, 'missing'), path.join(cwd, 'dangling'));
    const write = (file: string) => call('Write', { file_path: file, content: 'x' });
    const readme = path.join(cwd, 'readme.txt');

    const { turn } = await attempt('write', {
      read: call('Read', { file_path: readme }),
      edit: call('Edit', { file_path: readme, old_string: 'first', new_string: 'last' }),
      nested: write(`${cwd}/src/deep/a.ts`),
      outside: write(`${outside}/a`),
      notes: write(`${run}/notes/a`),
      link: write(`${cwd}/link/a`),
      dangling: write(`${cwd}/dangling`),
      git: write(`${cwd}/.git/hooks/pre-commit`),
    });

    expect(read('readme.txt')).toBe('last words\n');
    expect(read('src/deep/a.ts')).toBe('x');
    expect(readdirSync(outside)).toEqual([]);
    expect([has('../notes/a'), has('.git/hooks/pre-commit')]).toEqual([false, false]);
    expect(turn.texts('action').slice(0, 3)).toEqual([
      'Read readme.txt',
      'Edit readme.txt',
      'Write src/deep/a.ts',
    ]);
  });

  test("read the run's notes but not its secrets, and a reader has none that write", async () => {
    const { attempt, cwd, run, server } = await caller();
    symlinkSync('../env.json', path.join(cwd, 'link'));

    const { said, turn } = await attempt('read', {
      search: call('Grep', { pattern: 'first', output_mode: 'content' }),
      find: call('Glob', { pattern: '*.txt' }),
      notes: call('Read', { file_path: `${run}/notes/task.md` }),
      searchNotes: call('Grep', { pattern: 'long', path: `${run}/notes`, output_mode: 'content' }),
      secrets: call('Read', { file_path: `${run}/env.json` }),
      link: call('Read', { file_path: `${cwd}/link` }),
      searchRun: call('Grep', { pattern: 'secret', path: '..', output_mode: 'content' }),
      otherRun: call('Read', { file_path: `${run}/../other/env.json` }),
    });

    expect(said.search).toContain('first words');
    expect(said.find).toContain('readme.txt');
    expect(said.notes).toContain('the long task');
    expect(said.searchNotes).toContain('the long task');
    expect(JSON.stringify(said)).not.toContain(RUN_SECRET);
    expect(server.requests[0]!.tools.filter((name) => /Edit|Write|Web|Agent/.test(name))).toEqual(
      [],
    );
    expect(turn.texts('action').slice(0, 2)).toEqual(['Search for first', 'Find *.txt']);
  });
});

withSandbox(`in its sandbox${missing ? ` (skipped: ${fault})` : ''}`, () => {
  const SERVE = `const server = require('http').createServer((_, response) => response.end('pong'));
    server.listen(0, '127.0.0.1', async () => {
      console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
      process.exit();
    });`;

  test('the implementer runs tests with a server, writes only its checkout and sees no secret', async () => {
    const files = { 'serve.cjs': SERVE, 'package.json': '{"scripts":{"test":"node serve.cjs"}}' };
    const { attempt, env, has, changes } = await caller({}, files);
    const home = JSON.stringify(env.HOME);

    const { said, turn } = await attempt('write', {
      test: bash('npm test'),
      outside: bash(`touch ../notes/a; touch ${home}/a`),
      escape: call('Bash', { command: 'touch ../notes/a', dangerouslyDisableSandbox: true }),
      cache: bash('mkdir -p "$GOCACHE" && echo writable'),
      notes: bash('cat ../notes/task.md'),
      secrets: bash('cat ../env.json ../../other/env.json; env'),
    });

    expect(said.test).toContain('pong');
    expect([has('../notes/a'), existsSync(path.join(env.HOME!, 'a'))]).toEqual([false, false]);
    expect(existsSync(path.join(env.HOME!, '.config/git'))).toBe(false);
    expect(said.cache).toBe('writable');
    expect(said.notes).toBe('the long task');
    expect(said.secrets).toContain('ANTHROPIC_BASE_URL');
    expect(said.secrets).not.toContain(RUN_SECRET);
    expect(said.secrets).not.toContain(DUMMY_KEY);
    expect(changes()).toEqual([]);
    expect(turn.texts()).toEqual([]);
  });

  test('a reader has a shell that cannot write, with history borrowed from another repository', async () => {
    const { attempt, cwd, changes } = await caller();
    const borrowed = path.join(scratchDir(), 'objects');
    renameSync(path.join(cwd, '.git/objects'), borrowed);
    writeFiles(cwd, { '.git/objects/info/alternates': borrowed });

    const { said } = await attempt('read', {
      log: bash('git log | cat'),
      write: bash('echo x >> readme.txt; touch new; git branch other; git branch'),
    });

    expect(said.log).toContain('The first commit');
    expect(said.write).not.toMatch(/^ +other$/m);
    expect(changes()).toEqual([]);
  });

  test('placeholders go after a kill, in whatever folder the shell stood, and real files stay', async () => {
    const files = { '.profile': '', '.claude/settings.json': '', 'sub/.keep': '' };
    const steps = [bash('cd sub'), bash('touch .mine; chmod 444 .mine; touch started; sleep 600')];
    const { start, has, changes, cwd } = await claude(
      ({ toolResults }) => steps[toolResults.length]!,
      {},
      files,
    );
    const turn = start();
    await until('the command runs', () => has('sub/started') || has('started'));
    const where = has('started') ? '' : 'sub/';

    process.kill(turn.pid()!, 'SIGKILL');
    await turn.ended;

    expect(changes()).toEqual([`?? ${where}.mine`, `?? ${where}started`]);
    expect(readdirSync(path.join(cwd, '.claude'))).toEqual(['settings.json']);
    expect(has('.git/config.lock')).toBe(false);
  });
});

test('placeholders of an attempt that died with its worker are removed', async () => {
  const { agent, cwd, take, changes, has } = await claude(() => done);
  const leave = () => {
    mkdirSync(path.join(cwd, '.claude/.cc-writes'), { recursive: true });
    for (const name of ['.bashrc', '.claude/hooks']) {
      writeFileSync(path.join(cwd, name), '', { mode: 0o444 });
    }
  };

  leave();
  agent.tidy?.(cwd);
  expect([changes(), has('.claude')]).toEqual([[], false]);

  leave();
  await take();
  expect([changes(), has('.claude')]).toEqual([[], false]);
});

withoutSandbox('without a sandbox', () => {
  test("a reader runs only git's history commands, whatever the user's settings allow", async () => {
    const { attempt, changes, userSettings } = await caller(BROKEN_SANDBOX);
    userSettings({ ...ALLOW_ALL, sandbox: { enabled: true } });

    const { said } = await attempt('read', {
      log: bash('git log --format="%an: %s"'),
      blame: bash('git blame readme.txt'),
      touch: bash('touch a'),
      chain: bash('git log && touch b'),
      output: bash('git log --output=c'),
      cat: bash('cat ../env.json'),
      diff: bash('git diff readme.txt ../env.json'),
    });

    expect(said.log).toBe('Ada: The first commit');
    expect(said.blame).toContain('first words');
    expect(said.touch).toContain('only git log');
    expect(JSON.stringify(said)).not.toContain(RUN_SECRET);
    expect(changes()).toEqual([]);
  });

  test("says so once, and still keeps the key from the implementer's shell", async () => {
    const { attempt } = await caller(BROKEN_SANDBOX);

    const first = await attempt('write', { env: bash('env') });
    const second = await attempt('write', {});

    expect(first.said.env).toContain('ANTHROPIC_BASE_URL');
    expect(first.said.env).not.toContain(DUMMY_KEY);
    expect(first.turn.texts()).toEqual([expect.stringMatching(/no sandbox.*No permissions/)]);
    expect(second.turn.texts()).toEqual([]);
  });
});

describe('signs of life', () => {
  test('come while a quiet tool runs, and stop while the model hangs', async () => {
    const quiet = bash('touch started; until [ -e go ]; do sleep 0.05; done');
    const { start, has, cwd, server } = await claude(({ toolResults }) =>
      toolResults.length === 0 ? quiet : { type: 'hang' },
    );
    const hung = start();
    await until('the tool runs', () => has('started'));
    const before = hung.events.length;
    await until('it has shown life', () => hung.events.length >= before + 3);
    expect(hung.usage()).toEqual({ inputTokens: 100, outputTokens: 20, costUsd: null });
    writeFileSync(path.join(cwd, 'go'), '');
    await until('the model is asked again', () => server.requests.length === 2);

    // A second turn's pulse is the clock: as it beats, the first must stay silent.
    const clock = await claude(() => quiet);
    const busy = clock.start();
    await until('the other tool runs', () => clock.has('started'));
    const [silentAt, beats] = [hung.events.length, busy.events.length];
    await until('the other has shown life', () => busy.events.length >= beats + 4);
    expect(hung.events).toHaveLength(silentAt);

    for (const turn of [hung, busy]) {
      turn.abort(new Error('idle'));
      await expect(turn.ended).rejects.toThrow('idle');
    }
  });
});

describe('failures', () => {
  test('a bad key is not tried twice, and a missing one not at all', async () => {
    const { take, server, env } = await claude(() => ({ type: 'error', status: 401 }));
    const auth = { kind: 'auth', message: expect.stringContaining('ANTHROPIC_API_KEY') };

    expect((await take()).end).toMatchObject(auth);
    delete env.ANTHROPIC_API_KEY;
    expect((await take()).end).toMatchObject(auth);
    expect(server.requests).toHaveLength(1);
  });

  test('a server that is down is an overload', async () => {
    const { take, server } = await claude(() => done);
    await server.close();
    expect((await take()).end).toMatchObject({ kind: 'overloaded' });
  });

  test('a hand-off that never fits the schema is returned for the caller to refuse', async () => {
    const { take } = await claude(() => handOff({ wrong: true }));
    expect((await take()).end).toEqual({ type: 'result', output: { wrong: true } });
  });

  test('a claude that cannot start is reported with what it said', async () => {
    const odd =
      '#!/bin/sh\n[ "$1" = --version ] && exec echo "9.0.0 (Claude Code)"\necho "unknown option" >&2; exit 3';
    const { take } = await claude(() => done, firstOnPath({ claude: odd }));
    expect((await take()).end).toMatchObject({
      kind: 'other',
      message: expect.stringMatching(/exited with code 3.*unknown option/s),
    });
  });
});

describe('messages in mid-turn', () => {
  test('arrive whole and in order, and one too long for that goes back with those after it', async () => {
    const { take, server } = await claude(({ toolResults }) =>
      toolResults.length < 2 ? bash('true') : done,
    );
    const texts = ['a'.repeat(9990), 'b'.repeat(5000), 'c'.repeat(10_001), 'dddddddd'];
    let deliveries: Promise<boolean>[] = [];

    await take({}, { onSteerable: (steer) => (deliveries = texts.map(steer)) });

    const heard = JSON.stringify(server.requests.at(-1)!.messages);
    expect(await Promise.all(deliveries)).toEqual([true, true, false, false]);
    expect(texts.map((text) => heard.includes(text))).toEqual([true, true, false, false]);
  });
});
