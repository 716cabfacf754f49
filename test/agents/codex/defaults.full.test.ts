// The real Codex as it is installed: its default provider and model, and a key in the environment.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Environment } from '../../../src/domain/environment.js';
import { codexEnv, defaultCodexEnv } from '../../support/agent-programs.js';
import { call, DUMMY_KEY, type Reply, say, startModelServer } from '../../support/model-server.js';
import { atEnd, until, writeFiles } from '../../support/scratch.js';
import { createSetting } from '../setting.js';

const KEY = 'sk-dummy-from-the-environment';
const done = say('{"summary":"Done"}');
/** The default model calls its tools from a script. */
const script = (code: string) => call('exec', `text(await tools.${code})`);
const shell = (cmd: string) =>
  script(`exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })})`);

async function codex(replies: Reply[], env: Environment, envFor = defaultCodexEnv) {
  const server = await startModelServer(() => replies.shift() ?? done);
  atEnd(() => server.close());
  const setting = createSetting(
    { type: 'codex', name: 'codex' },
    { ...envFor(server.url), ...env },
  );
  const keysSent = () => [...new Set(server.requests.map(({ headers }) => headers.authorization))];
  const filesWithKey = () =>
    spawnSync('grep', ['-rl', KEY, setting.env.CODEX_HOME!, setting.env.HOME!, setting.run], {
      encoding: 'utf8',
    }).stdout;
  return { ...setting, server, keysSent, filesWithKey };
}

test.each(['OPENAI_API_KEY', 'CODEX_API_KEY'])(
  '%s alone signs in, and is on no disk or command line',
  async (name) => {
    const { start, take, has, cwd, server, keysSent, filesWithKey } = await codex(
      [shell('touch started; until [ -e go ]; do sleep 0.05; done')],
      { [name]: `${KEY}\r` },
    );

    const turn = start();
    await until('the command runs', () => has('started'));
    const command = execFileSync('ps', ['-ww', '-o', 'command=', '-p', String(turn.pid())]);
    const whileRunning = filesWithKey();
    writeFiles(cwd, { go: '' });

    expect(await turn.ended).toEqual({ type: 'result', output: { summary: 'Done' } });
    expect((await take({ conversation: turn.conversation() })).end.type).toBe('result');
    expect(keysSent()).toEqual([`Bearer ${KEY}`]);
    expect(String(command)).toContain('app-server');
    expect(String(command)).not.toContain(KEY);
    expect([whileRunning, filesWithKey()]).toEqual(['', '']);
    expect(server.outsideHosts).toEqual([]);
  },
);

test.each([
  ['OPENAI_API_KEY', 'sk-dummy-login'],
  ['CODEX_API_KEY', KEY],
])("with %s, the person's login stays as it is, and %s is sent", async (name, sent) => {
  const { take, env, keysSent } = await codex([], { [name]: KEY });
  const login = JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: 'sk-dummy-login' });
  writeFiles(env.CODEX_HOME!, { 'auth.json': login });

  await take();

  expect(keysSent()).toEqual([`Bearer ${sent}`]);
  expect(readFileSync(path.join(env.CODEX_HOME!, 'auth.json'), 'utf8')).toBe(login);
});

test("a provider of the user's keeps its own key", async () => {
  const { take, keysSent } = await codex([], { OPENAI_API_KEY: KEY }, codexEnv);
  await take();
  expect(keysSent()).toEqual([`Bearer ${DUMMY_KEY}`]);
});

test('a key goes to the gateway that OPENAI_BASE_URL names', async () => {
  const { take, keysSent, server } = await codex([], { OPENAI_API_KEY: KEY }, (url) => ({
    ...defaultCodexEnv(url, { openai_base_url: `${url}/elsewhere` }),
    OPENAI_BASE_URL: `${url}/v1`,
  }));
  await take();
  expect([keysSent(), server.outsideHosts]).toEqual([[`Bearer ${KEY}`], []]);
});

test('a key that the configuration forbids needs a person', async () => {
  const { take, server } = await codex([], { OPENAI_API_KEY: KEY }, (url) =>
    defaultCodexEnv(url, { forced_login_method: 'chatgpt' }),
  );
  const message = expect.stringContaining('cannot use OPENAI_API_KEY');
  expect((await take()).end).toMatchObject({ kind: 'auth', message });
  expect(server.requests).toEqual([]);
});

test('the default model has team tools and no sub-agents, also when resumed', async () => {
  const { take, server } = await codex([script('work_list({})')], { OPENAI_API_KEY: KEY }, (url) =>
    defaultCodexEnv(url, { agents: { enabled: true }, features: { multi_agent_v2: true } }),
  );
  const inputSchema = { type: 'object', properties: {} };
  const tools = [
    { name: 'work_list', description: 'Lists', inputSchema, call: async () => 'three' },
  ];

  const first = await take({}, { tools });
  expect(server.requests[1]!.toolResults[0]!.text).toContain('three');
  await take({ conversation: first.conversation() }, { tools });

  const offered = server.requests.flatMap((request) => request.tools);
  expect(offered).toContain('exec');
  expect(offered.filter((name) => /agent/.test(name))).toEqual([]);
});

test("a compaction on OpenAI's side is counted once", async () => {
  const compacting = (): Reply[] => [
    { ...call('exec', '1'), usage: { inputTokens: 60_000, outputTokens: 20 } },
    {
      type: 'text',
      text: 'In short',
      compacts: true,
      usage: { inputTokens: 7000, outputTokens: 300 },
    },
    done,
  ];
  const { take } = await codex([...compacting(), ...compacting()], { OPENAI_API_KEY: KEY }, (url) =>
    defaultCodexEnv(url, { model_auto_compact_token_limit: 50_000 }),
  );

  const first = await take();
  const second = await take({ conversation: first.conversation() });

  const used = { inputTokens: 67_100, outputTokens: 340, costUsd: null };
  expect([first.usage(), second.usage()]).toEqual([used, used]);
});
